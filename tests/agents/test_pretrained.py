import pytest
from hypothesis import assume, given, settings

from euchre_env import EuchreError, Game, GameBatch, Rules
from euchre_env.agents import make_agent, play_out
from euchre_env.agents.neural.shipped import FOLDER, has_shipped, shipped_file
from euchre_env.agents.neural.weights import read_policy
from euchre_env.arena import evaluate
from euchre_env.learn.learner import Learner
from euchre_env.learn.run.config import resolve
from euchre_env.learn.run.config_file import read_config

from helpers import PRESETS, ROOT, any_rules

LATEST = [*sorted(FOLDER.glob("v4/*")), FOLDER / "tiny.safetensors"]


@pytest.mark.parametrize("preset", PRESETS)
def test_it_beats_heuristic(preset):
    result = evaluate("pretrained", "heuristic", preset, deals=3000)
    assert result.points_per_hand > 2 * result.ci95


@pytest.mark.parametrize("path", LATEST, ids=lambda path: path.stem)
def test_each_file_is_what_its_config_trains(path):
    card, _ = read_policy(path)
    config = resolve(read_config(ROOT / f"configs/pretrained/{path.stem}.yaml"))
    assert set(card.rule_sets) == set(config.rule_sets)
    asked = config.trainer.hands, config.trainer.hidden, config.trainer.encoder, str(config.rules)
    assert (card.hands, card.hidden, card.encoder, card.rules) == asked


@pytest.mark.parametrize("preset", PRESETS)
def test_version_1_stays_and_a_later_network_takes_its_place_by_default(preset):
    first, latest = (
        evaluate(spec, str(FOLDER / f"{preset}.safetensors"), preset, deals=100).by_deal
        for spec in ("pretrained:version=1", "pretrained")
    )
    assert not first.any() and latest.any() == any(FOLDER.glob(f"v*/{preset}.safetensors"))


def test_the_files_are_small():
    assert 0 < sum(path.stat().st_size for path in FOLDER.rglob("*.safetensors")) < 25e6


@pytest.mark.parametrize(
    ("spec", "rules", "message"),
    [
        ("pretrained", "six_player:euchre_points=1", "euchre_points=1"),
        ("search", "standard:march_points=9", "march_points=9"),
        ("adaptive", "three_player:euchre_points=4", "euchre_points=4"),
        ("pretrained", "standard:deck=AKQJ98", "deck=akqj98"),
    ],
)
def test_it_refuses_rules_that_it_may_play_badly_and_names_what_to_use(spec, rules, message):
    with pytest.raises(EuchreError, match=f"badly with {message}. Use heuristic, or train"):
        make_agent(spec, rules)
    start = Learner(resolve({"rules": rules, "start_from": "pretrained"})).setup.start_from
    assert start.parent.name == "v4"


@pytest.mark.parametrize(
    ("rules", "network", "least"),
    [
        ("standard:target=4", "standard", 0.11),
        ("four_player:euchre_points=2,stick_the_dealer=true", "standard", 0.11),
        ("standard:canadian_loner=true", "house", 0.11),  # version 2 has 0.08 at most in these
        ("standard:bidding=open", "house", 0.11),
        ("standard:deck=AKQJT987", "house", 0.11),
        ("four_player:stick_the_dealer=true", "house", 0.11),
        ("six_player:canadian_loner=true", "six_house", 0.11),
        ("six_player:euchre_points=2", "six_house", 0.11),
        ("three_player:bidding=upcard", "cutthroat", 0.05),
        ("three_player:euchre_points=3", "three_player", 0.03),
        ("cutthroat:deck=AKQJT987", "three_house", 0.03),
        ("two_player:scoring=hand", "two_player", 0.11),
    ],
)
@pytest.mark.slow
def test_the_usual_house_rules_get_a_network_that_plays_them_well(rules, network, least, recwarn):
    assert shipped_file(Rules.parse(rules)) == FOLDER / f"v4/{network}.safetensors"
    assert evaluate("pretrained", "heuristic", rules, deals=6000).points_per_hand > least
    assert not recwarn.list


@pytest.mark.parametrize(
    "rules", ["four_player:target=1", "cutthroat:target=1", "cutthroat:target=3"]
)
@pytest.mark.slow
def test_in_a_very_short_match_it_leads_in_points_and_in_wins(rules):
    result, teams = (
        evaluate("pretrained", "heuristic", rules, matches=3000),
        Rules.parse(rules).teams,
    )
    assert evaluate("pretrained", "heuristic", rules, deals=3000).points_per_hand > 0.05
    assert result.match_win_rate - result.match_ci95 > 1 / teams


@pytest.mark.slow
@given(any_rules)
@settings(max_examples=60)
@pytest.mark.filterwarnings("ignore:.* is never paid")
def test_it_is_no_weaker_than_heuristic_under_any_rules_that_it_accepts(rules):
    assume(has_shipped(rules))
    result = evaluate("pretrained", "heuristic", rules, deals=1500)
    assert result.points_per_hand > 0


@pytest.mark.parametrize(
    ("rules", "files"),
    [
        ("two_player", ["two_player", "v2/two_player", "v3/two_player"]),
        ("six_player:canadian_loner=true", ["six_player", "v2/six_player", "v2/six_player"]),
        ("standard:canadian_loner=true", ["standard", "standard", "v3/house"]),
        ("four_player:stick_the_dealer=true", ["four_player", "v2/four_player", "v3/four_player"]),
    ],
)
def test_the_earlier_versions_keep_their_choice_of_network(rules, files):
    chosen = [shipped_file(Rules.parse(rules), version) for version in (1, 2, 3)]
    assert chosen == [FOLDER / f"{name}.safetensors" for name in files]


def test_an_earlier_version_says_when_the_rules_are_not_its_own():
    with pytest.warns(UserWarning, match="version=2 was not trained for standard:target=5"):
        make_agent("pretrained:version=2", "standard:target=5")


@pytest.mark.parametrize(
    ("config", "encoder"),
    [
        ({"rules": "standard:bidding=open"}, "rules"),
        ({"rules": "standard:bidding=open", "encoder": "history"}, "history"),
        ({"rules": "standard", "encoder": "rules"}, "rules"),
    ],
)
def test_a_config_that_names_part_of_a_network_starts_from_one_that_fits(config, encoder):
    learner = Learner(resolve(config | {"start_from": "pretrained"}))
    assert learner.config.trainer.encoder == encoder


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
    with pytest.raises(EuchreError, match="euchre train --set rules=tiny:deck=aj"):
        make_agent("pretrained", "tiny:deck=AJ")


def test_a_view_of_another_game_is_refused_by_both_names():
    game = Game("six_player", 0)
    for name in "pretrained", "search":
        with pytest.raises(EuchreError, match=r"made for standard.* view of six_player"):
            make_agent(name, "standard").act(game.view(game.seat))
