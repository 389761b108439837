"""Mixes of agents, and what a run hands to a population."""

import json
from collections import Counter
from pathlib import Path

import pytest

from euchre_env import EuchreError
from euchre_env.agents import make_agent
from euchre_env.arena import evaluate, exploitability, run_league
from euchre_env.records import read_games, replay

from helpers import small_run

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


class Lowest:
    def act(self, view):
        return view.legal_actions[0]


class Highest:
    def act(self, view):
        return view.legal_actions[-1]


def kinds_by_seat(record):
    """For each seat, whether each of its choices in a game was the lowest."""
    kinds = [set() for _ in range(record.rules.seats)]
    for view, move in (each for hand in replay(record).hands for each in hand.decisions()):
        if len(view.legal_actions) > 1:
            kinds[view.seat].add(move == view.legal_actions[0])
    return kinds


def test_a_mix_is_drawn_once_for_each_team_and_episode():
    mix = {Lowest: 3, Highest: 1, "random": 0}
    evaluate("simple", mix, "six_player:target=2", matches=50, save="games.jsonl", lifetime=25)
    drawn = Counter()
    for record in read_games("games.jsonl"):
        kinds, teams = kinds_by_seat(record), record.rules.teams
        for team in (t for t in range(teams) if record.players[t] != "simple"):
            (is_lowest,) = set().union(*kinds[team::teams])
            drawn[is_lowest] += 1
    assert 0.6 < drawn[True] / drawn.total() < 0.9


def test_a_mix_may_be_text_and_one_of_a_single_agent_is_that_agent(cli):
    as_dict = evaluate("heuristic", {"simple": 1, "pretrained": 3}, "standard", deals=40)
    text = "{simple: 1, pretrained: 3}"
    _, printed = cli("eval", "heuristic", text, "--rules", "standard", "--deals", 40, "--json")
    assert json.loads(printed)["points_per_hand"] == as_dict.points_per_hand
    alone, mixed = (
        evaluate("heuristic", partner=partner, deals=40).by_deal.tolist()
        for partner in ("simple", {"simple": 2, "random": 0})
    )
    assert alone == mixed


def test_a_mix_sits_in_a_league_and_declares_an_oracle():
    mix = {"simple": 1, "oracle": 1}
    assert evaluate(mix, deals=2).agents[0].sees_all_cards
    assert "{simple: 1, oracle: 1}" in json.dumps(run_league([mix, "random"], deals=2))


@pytest.mark.parametrize(
    "mix", [{}, {"simple": 0}, {"simple": -1}, {"simple": "a"}, {"simple": float("nan")}, "{a:1}"]
)
def test_a_bad_mix_is_refused(mix):
    with pytest.raises(EuchreError, match="mix"):
        evaluate("simple", mix, deals=2)


@pytest.mark.slow
def test_a_mix_is_no_more_exploitable_than_its_agents_are_on_average():
    simple, heuristic = exploitability("simple"), exploitability("heuristic")
    assert exploitability({"simple": 1, "heuristic": 0}) == pytest.approx(simple)
    assert heuristic / 2 < exploitability({"simple": 1, "heuristic": 1}) < (simple + heuristic) / 2


def test_training_takes_weights_of_zero_and_a_mix_as_a_baseline():
    mixes = {"opponents": {"simple": 1, "random": 0}, "baselines": [{"simple": 1, "random": 1}]}
    assert [*small_run(**mixes)["results"]] == ["{simple: 1, random: 1}"]


def test_snapshots_and_callbacks_give_the_policy_as_it_was():
    agents, logged = {}, {}

    def keep(news):
        agents[news["hands"]] = news["agent"]
        logged.update(news["logged"])

    report = small_run(snapshots=4, callback=keep)
    files = sorted(Path(report["run_dir"], "snapshots").iterdir())
    assert [int(file.stem) for file in files] == [64, 128, 192, 256]
    scores = [
        [evaluate(each, "simple", "standard", deals=50).points_per_hand for each in pair]
        for pair in ((make_agent(file, "standard"), agents[int(file.stem)]) for file in files)
    ]
    assert all(saved == handed for saved, handed in scores) and scores[0] != scores[-1]
    assert {"losses/entropy", "speed/hands_per_second"} < logged.keys()


def test_a_report_beside_a_large_population_plays_each_deal_once_from_each_seat():
    partners = ["self", "past", "simple", "random", "heuristic"]
    (result,) = small_run(partner=partners, final_deals=40)["results"].values()
    assert result["hands"] == 4 * 40
