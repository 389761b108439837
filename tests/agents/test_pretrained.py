import pytest

from euchre_env import EuchreError, Game, GameBatch, Rules
from euchre_env.agents import make_agent, play_out
from euchre_env.agents.neural.pretrained import FOLDER, shipped_files
from euchre_env.agents.neural.weights import read_policy
from euchre_env.arena import evaluate
from euchre_env.learn.learner import Learner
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
    encoder = config.trainer.encoder.rpartition(":")[2]  # a file has only a plug-in's class name
    asked = config.trainer.hands, config.trainer.hidden, encoder, str(config.rules)
    assert (card.hands, card.hidden, card.encoder, card.rules) == asked


@pytest.mark.parametrize("preset", PRESETS)
def test_version_1_stays_and_a_later_network_takes_its_place_by_default(preset):
    first, latest = (
        evaluate(spec, str(FOLDER / f"{preset}.safetensors"), preset, deals=100).by_deal
        for spec in ("pretrained:version=1", "pretrained")
    )
    assert not first.any() and latest.any() == any(FOLDER.glob(f"v*/{preset}.safetensors"))


def test_the_files_are_small():
    assert 0 < sum(path.stat().st_size for path in FOLDER.rglob("*.safetensors")) < 15e6


@pytest.mark.parametrize(
    ("spec", "rules", "message"),
    [
        (
            "pretrained:version=2",
            "standard:target=5",
            "for standard, and is playing standard:target=5",
        ),
        ("pretrained", "cutthroat:target=5", "for cutthroat, and is playing cutthroat:target=5"),
        ("pretrained", "standard:target=16", "not trained for target=16"),
        ("search", "standard:march_points=9", "not trained for march_points=9"),
        ("pretrained", "standard:deck=AKQJ98", "not trained for deck=AKQJ98"),
    ],
)
def test_it_says_when_the_rules_are_beyond_its_own(spec, rules, message):
    with pytest.warns(UserWarning, match=message):
        make_agent(spec, rules)


@pytest.mark.parametrize("rule", ["canadian_loner=true", "bidding=open", "deck=AKQJT987"])
def test_under_house_rules_it_plays_the_network_for_them_with_no_warning(rule, recwarn):
    result = evaluate("pretrained", "heuristic", f"standard:{rule}", deals=6000)
    assert result.points_per_hand > 0.11 and not recwarn.list  # version 2 has 0.08 at most


def test_version_2_keeps_its_choice_of_network():
    assert [path.parent.name for path in shipped_files(Rules.parse("two_player"))[:2]] == [
        "v3",
        "v2",
    ]
    assert shipped_files(Rules.parse("two_player"), 2)[0].parent.name == "v2"
    rules = Rules.parse("standard:canadian_loner=true")
    assert shipped_files(rules, 2) == [FOLDER / "standard.safetensors"]
    later = [FOLDER / "v3/house.safetensors", FOLDER / "v3/standard.safetensors"]
    assert shipped_files(rules) == later + shipped_files(rules, 2)


@pytest.mark.parametrize(
    ("config", "encoder"),
    [
        ({"rules": "standard:bidding=open"}, "rules"),
        ({"rules": "standard:bidding=open", "encoder": "history"}, "history"),
        ({"rules": "two_player", "hidden": [256, 256]}, "scored"),
        ({"rules": "two_player", "encoder": "scored"}, "scored"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*was trained for")
def test_a_config_that_names_part_of_a_network_starts_from_one_that_fits(config, encoder):
    learner = Learner(resolve(config | {"start_from": "pretrained"}))
    assert learner.config.trainer.encoder == encoder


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
        make_agent("pretrained:version=2", "standard:deck=AKQJT98")
    with pytest.raises(EuchreError, match="euchre train --set rules=cutthroat:deck=akqjt98"):
        make_agent("pretrained", "cutthroat:deck=AKQJT98")


def test_a_view_of_another_game_is_refused_by_both_names():
    game = Game("six_player", 0)
    for name in "pretrained", "search":
        with pytest.raises(EuchreError, match=r"made for standard.* view of six_player"):
            make_agent(name, "standard").act(game.view(game.seat))
