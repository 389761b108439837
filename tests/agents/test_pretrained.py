import pytest

from euchre_env import EuchreError, Game, GameBatch, Rules
from euchre_env.agents import make_agent, play_out
from euchre_env.agents.neural.pretrained import FOLDER, shipped_files
from euchre_env.agents.neural.weights import read_policy
from euchre_env.arena import evaluate
from euchre_env.learn.run.config import resolve
from euchre_env.learn.run.config_file import read_config

from helpers import PRESETS, ROOT

SHIPPED = sorted(path.relative_to(FOLDER) for path in FOLDER.rglob("*.safetensors"))


@pytest.mark.parametrize("preset", PRESETS)
def test_it_beats_heuristic(preset):
    result = evaluate("pretrained", "heuristic", preset, deals=3000)
    assert result.points_per_hand > 2 * result.ci95


@pytest.mark.parametrize("name", SHIPPED, ids=str)
def test_each_file_is_what_its_config_trains(name):
    card, _ = read_policy(FOLDER / name)
    config = resolve(read_config(ROOT / "configs/pretrained" / name.with_suffix(".yaml")))
    asked = config.trainer.hands, config.trainer.hidden, config.trainer.encoder, str(config.rules)
    assert (card.hands, card.hidden, card.encoder, card.rules) == asked


@pytest.mark.parametrize("preset", PRESETS)
def test_version_1_stays_and_a_later_network_takes_its_place_by_default(preset):
    first, latest = (
        evaluate(spec, str(FOLDER / f"{preset}.safetensors"), preset, deals=100).by_deal
        for spec in ("pretrained:version=1", "pretrained")
    )
    assert not first.any() and latest.any() == (FOLDER / f"v2/{preset}.safetensors").exists()


def test_the_files_are_small():
    assert 0 < sum(path.stat().st_size for path in FOLDER.rglob("*.safetensors")) < 15e6


def test_it_says_when_the_rules_are_not_its_own():
    with pytest.warns(UserWarning, match="trained for standard, and is playing standard:target=5"):
        make_agent("pretrained", "standard:target=5")


def test_house_rules_that_make_another_preset_get_its_network():
    rules = Rules.preset("four_player", euchre_points=2, stick_the_dealer=True)
    assert shipped_files(rules)[0].stem == "standard"


def test_it_risks_fewer_loners_when_a_march_would_win_and_only_if_it_sees_the_score():
    def loners(spec, score):
        deals = [Game.from_deal("standard", score=score, seed=seed) for seed in range(3000)]
        games = GameBatch.of(deals)
        play_out(games, [spec] * 4)
        return sum(view.alone for view in games.views())

    at_nil = loners("pretrained", [0, 0])
    assert loners("pretrained", [8, 8]) < at_nil - 3 * (2 * at_nil) ** 0.5
    assert loners("pretrained:see_score=false", [8, 8]) == at_nil


def test_a_deck_that_it_cannot_read_is_refused_with_the_command_that_trains_one():
    with pytest.raises(EuchreError, match="euchre train --set rules=standard:deck=akqjt98"):
        make_agent("pretrained", "standard:deck=AKQJT98")


def test_a_view_of_another_game_is_refused_by_both_names():
    game = Game("six_player", 0)
    for name in "pretrained", "search":
        with pytest.raises(EuchreError, match=r"made for standard.* view of six_player"):
            make_agent(name, "standard").act(game.view(game.seat))
