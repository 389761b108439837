import runpy
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from euchre_env import EuchreError, Game
from euchre_env.agents import make_agent
from euchre_env.arena import evaluate

from helpers import ROOT

SOURCE = "class Mine:\n    def act(self, view):\n        return view.legal_actions[0]\n"


def test_an_agent_loads_from_a_file_a_module_and_an_entry_point(tmp_path, monkeypatch):
    (tmp_path / "my_euchre_agent.py").write_text(SOURCE, encoding="utf-8-sig", newline="\r\n")
    installed = tmp_path / "mine-1.0.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: mine\nVersion: 1.0\n")
    (installed / "entry_points.txt").write_text(
        "[euchre_env.agents]\nmine = my_euchre_agent:Mine\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    game = Game(seed=0)
    for spec in f"{tmp_path}/my_euchre_agent.py:Mine", "my_euchre_agent:Mine", "mine":
        assert str(make_agent(spec).act(game.view(game.seat))) == "pass"


@pytest.mark.parametrize(
    ("spec", "source", "message"),
    [
        ("heuristc", "", "Did you mean 'heuristic'"),
        ("runs/ppo1", "", "no run in runs/ppo1"),
        ("pimc:deal=5", "", "Did you mean 'deals'"),
        ("pimc:deals=0", "", "deals must be a whole number"),
        ("pimc:200", "", "name:key=value"),
        ("missing.py:Mine", "", "does not exist"),
        ("a.py", SOURCE, "Name the class too"),
        ("a.py:Mien", SOURCE, "a.py: Unknown class 'Mien'. Did you mean 'Mine'"),
        ("a.py:Mine", "import no_such_module", r"ModuleNotFoundError.*a.py, line 1"),
        ("a.py:Mine", "class Mine: pass", r"a.py:Mine needs a method act"),
    ],
)
def test_a_bad_name_is_explained(spec, source, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.py").write_text(source)
    with pytest.raises(EuchreError, match=message):
        make_agent(spec)


def test_bad_weights_are_explained(trained, tmp_path):
    whole, path = Path(trained["policy"]).read_bytes(), tmp_path / "bad.safetensors"
    for size in 0, 50, len(whole) - 1:
        path.write_bytes(whole[:size])
        with pytest.raises(EuchreError, match="truncated"):
            make_agent(path, "standard")
    path.write_bytes(whole.replace(b'format\\": 2', b'format\\": 3'))
    with pytest.raises(EuchreError, match="Upgrade"):
        make_agent(path, "standard")
    save_file({"x": np.zeros(1)}, path)
    with pytest.raises(EuchreError, match="does not say which Euchre game"):
        make_agent(path, "standard")
    with pytest.raises(EuchreError, match=r"trained for standard .* cannot play two_player"):
        make_agent(trained["policy"], "two_player")


def test_weights_play_other_house_rules_with_a_warning(trained):
    with pytest.warns(UserWarning, match="trained for standard"):
        result = evaluate(
            trained["run_dir"], "random", "four_player:defend_alone=always", deals=200
        )
    assert result.points_per_hand > 0


def test_results_record_whether_a_network_samples(trained):
    result = evaluate(f"{trained['policy']}:sample=true", trained["policy"], "standard", deals=300)
    assert [agent.samples_moves for agent in result.agents] == [True, False] and result.ci95 > 0


@pytest.mark.parametrize(
    ("spec", "opponent", "preset"),
    [
        ("ten_lines.py:TenLines", "random", "standard"),
        ("rule_based.py:RuleBased", "simple", "standard"),
        ("rule_based.py:RuleBased", "random", "two_player"),
        ("playout.py:PlayOut:deals=30", "simple", "standard"),
    ],
)
@pytest.mark.slow
def test_the_agents_to_copy_win(spec, opponent, preset):
    result = evaluate(
        f"{ROOT}/agents/{spec}", opponent, preset, deals=150 if "playout" in spec else 400
    )
    assert result.points_per_hand > result.ci95


@pytest.mark.slow
def test_the_torch_agent_to_copy_learns_and_wins(tmp_path):
    script, weights = ROOT / "agents/batched_torch.py", tmp_path / "weights.pt"
    runpy.run_path(str(script))["imitate"](weights, steps=200)
    trained = f"{script}:BatchedTorch:weights={weights}"
    result = evaluate(trained, f"{script}:BatchedTorch", deals=500)
    assert result.points_per_hand > result.ci95


BOT = """
import helper
class Bot:
    def act(self, view):
        import late
        assert helper.SIDE == helper.deeper() == late.SIDE == {side}
        return view.legal_actions[-1 if view.trump is None and helper.SIDE else 0]
"""


def test_each_file_gets_its_own_neighbours(tmp_path):
    for side in 0, 1:
        (folder := tmp_path / str(side)).mkdir()
        (folder / "bot.py").write_text(BOT.format(side=side))
        (folder / "late.py").write_text(f"SIDE = {side}")
        (folder / "helper.py").write_text(
            "from parts.side import SIDE\ndef deeper():\n    import late\n    return late.SIDE"
        )
        (folder / "parts").mkdir()
        (folder / "parts/side.py").write_text(f"SIDE = {side}")
    result = evaluate(f"{tmp_path}/0/bot.py:Bot", f"{tmp_path}/1/bot.py:Bot", deals=30)
    assert result.points_per_hand > result.ci95


def test_an_instance_made_for_another_game_is_refused():
    with pytest.raises(EuchreError, match="made for four_player, and cannot be seated at standard"):
        evaluate(make_agent("pretrained"), "heuristic", "standard", deals=2)
