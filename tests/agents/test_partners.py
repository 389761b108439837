"""Partners with habits, their suite, and the agent that adapts to them."""

import json

import numpy as np
import pytest

from euchre_env import Action, EuchreError, GameBatch, Rules
from euchre_env.agents import Agent, make_agent, play_out
from euchre_env.agents.neural.weights import read_policy
from euchre_env.agents.partners import teammate
from euchre_env.agents.partners.strangers import RUNS, STRANGERS
from euchre_env.arena import evaluate, run_suite
from euchre_env.arena.suites import SUITES
from euchre_env.engine.batch import decisions_in

STANDARD, PLAIN = Rules.parse("standard"), "pretrained:version=2"
NEXT = {"clubs": "spades", "spades": "clubs", "hearts": "diamonds", "diamonds": "hearts"}


def trumps(view, cards, trump=None):
    trump = trump or view.trump
    return [card for card in cards if card.suit(trump) == trump]


def leads(view):
    return view.phase == "play" and not view.trick


def signal(view):
    """The spare card that it should throw, if it is throwing one off."""
    plain = [card for card in view.hand if card not in trumps(view, view.hand)]
    spare = sorted((card for card in plain if card.rank != "A"), key=int)
    return spare[0 if len(spare) < len(plain) else -1]


def throws_off(view, move):
    if view.phase != "play" or not view.trick or move.rank == "A":
        return False
    return move.suit(view.trump) not in (view.trump, view.trick[0].action.suit(view.trump))


def against_dealer(view):
    return (view.seat - view.dealer) % 2


# For each habit: when it applies, and what must then be true of the move.
PROMISES = {
    "calls_next": (
        lambda view, move: view.phase == "name_trump" and against_dealer(view),
        lambda view, move: str(move) == NEXT[str(view.upcard.suit())],
    ),
    "traps": (
        lambda view, move: (
            view.phase == "order_up"
            and against_dealer(view)
            and len(trumps(view, view.hand, view.upcard.suit())) >= 3
        ),
        lambda view, move: move == Action.PASS,
    ),
    "timid": (lambda v, move: Action.PASS in v.legal_actions, lambda v, move: move == Action.PASS),
    "bold": (lambda v, move: Action.PASS in v.legal_actions, lambda v, move: move != Action.PASS),
    "seldom_alone": (lambda v, move: v.phase == "go_alone", lambda v, move: move != Action.ALONE),
    "often_alone": (lambda v, move: v.phase == "go_alone", lambda v, move: move == Action.ALONE),
    "leads_trump": (
        lambda view, move: leads(view) and trumps(view, view.hand),
        lambda view, move: bool(trumps(view, [move])),
    ),
    "hoards_trump": (
        lambda view, move: leads(view) and len(trumps(view, view.hand)) < len(view.hand),
        lambda view, move: not trumps(view, [move]),
    ),
    "saves_aces": (
        lambda view, move: leads(view) and any(card.rank != "A" for card in view.hand),
        lambda view, move: move.rank != "A" or bool(trumps(view, [move])),
    ),
    "signals": (throws_off, lambda view, move: move == signal(view)),
}


def watched(agent, hands):
    play_out(games := GameBatch.deal(STANDARD, hands, 0), [agent] * 4)
    views, moves = decisions_in(STANDARD, games.states)
    is_choice = views.action_mask().sum(1) > 1
    return views[is_choice], moves[is_choice]


def share_kept(agent, applies, holds):
    views, moves = watched(agent, 150)
    choices = [pair for pair in zip(views, map(Action, moves), strict=True) if applies(*pair)]
    assert len(choices) > 10
    return np.mean([holds(*pair) for pair in choices])


@pytest.mark.parametrize("habit", PROMISES)
def test_a_habit_is_what_its_line_says(habit):
    usual, kept = (share_kept(agent, *PROMISES[habit]) for agent in (PLAIN, f"habits:{habit}=5"))
    assert kept >= 0.9 and 1 - kept < (1 - usual) / 3


def test_no_habit_is_the_shipped_network_and_a_careless_one_slips_only_in_the_play():
    assert not evaluate("habits", PLAIN, STANDARD, deals=100).by_deal.any()
    views, moves = watched("habits:careless=2", 300)
    slips, choices = (
        moves != make_agent(PLAIN, STANDARD).act_batch(views),
        views.action_mask().sum(1),
    )
    plays = np.array([view.phase == "play" for view in views])
    assert not slips[~plays].any()
    assert slips[plays].mean() == pytest.approx(0.4 * (1 - 1 / choices[plays]).mean(), abs=0.02)


@pytest.mark.parametrize(
    ("spec", "rules", "words"),
    [
        ("habits:timmid=1", "standard", "Did you mean 'timid'"),
        ("habits:timid=6", "standard", "from 0 to 5"),
        ("habits:timid=1", "two_player", "needs partners"),
        ("strangers:version=3", "standard", "version"),
        ("stranger:run=ppo_9", "standard", "Unknown run"),
        ("stranger:run=ppo_1", "six_player", "four players and 24 cards"),
        ("teammate", "six_player", "Use pretrained"),
    ],
)
def test_bad_partners_are_refused(spec, rules, words):
    with pytest.raises(EuchreError, match=words):
        make_agent(spec, rules)


def test_the_suites_partners_are_held_out_of_training():
    held_out = {h for leg in SUITES["partners-v1"][1] for h in leg.partner[7:].split(",")}
    assert len(held_out) > 8 and not held_out & {
        h for each in STRANGERS[1] for h in each[7:].split(",")
    }
    strangers = {leg.partner for leg in SUITES["partners-v2"][1]}
    assert len(strangers) == 8 and not strangers & {*STRANGERS[1], *STRANGERS[2]}


def test_each_stranger_has_a_run_of_its_own_and_the_suites_each_an_algorithm():
    policies = {run: read_policy(path) for run, path in RUNS.items()}
    assert len({tensors["0.bias"].tobytes() for _, tensors in policies.values()}) == len(RUNS)
    runs = [leg.partner.partition("run=")[2] for leg in SUITES["partners-v2"][1]]
    assert len({policies[run][0].algorithm for run in runs if run}) == 6


@pytest.mark.slow
def test_the_suite_reports_each_partner_and_their_mean(cli, monkeypatch):
    monkeypatch.setitem(SUITES, "partners-v1", ("standard", SUITES["partners-v1"][1][:2]))
    options = "suite", "heuristic", "--suite", "partners-v1", "--share", 0.004, "--workers", 1
    report = json.loads(cli(*options, "--json")[1])
    points, widths = np.transpose([(r["points_per_hand"], r["ci95"]) for r in report["results"]])
    assert [result["matches"] for result in report["results"]] == [10] * 2
    assert report["overall"]["points_per_hand"] == pytest.approx(points.mean())
    assert report["overall"]["ci95"] == pytest.approx(np.sqrt((widths**2).sum()) / 2)
    out = cli(*options)[1]
    assert "the first 0.40% of partners-v1" in out and f"{points.mean():+.3f}" in out
    with pytest.raises(EuchreError, match="share must be"):
        run_suite("heuristic", share=0)


def test_in_the_suite_one_match_teaches_an_agent_nothing_about_the_next():
    starts = []

    class Counting:
        hands = 0

        def act(self, view):
            starts.append(self.hands - view.hands_played)
            return view.legal_actions[-1]

        def end_hand(self, view):
            self.hands += 1

    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(SUITES, "one", ("standard:target=2", SUITES["partners-v1"][1][:1]))
        run_suite(Counting, "one", share=0.024)
    assert set(starts) == {0}


@pytest.mark.parametrize(
    ("habit", "kind"),
    [
        ("timid", teammate.WOULD_CALL),
        ("bold", teammate.WOULD_PASS),
        ("often_alone", teammate.WOULD_STAY),
        ("seldom_alone", teammate.WOULD_GO_ALONE),
        ("careless", teammate.WOULD_PLAY),
    ],
)
def test_a_habit_shows_in_its_own_tally(habit, kind):
    def departures(partner):
        games = GameBatch.deal(STANDARD, 400, 0)
        play_out(games, [PLAIN, PLAIN, partner, PLAIN])
        totals = teammate.tally(make_agent("pretrained", STANDARD), games.views(0)).sum(0)
        return totals[:, 1] / (totals[:, 0] + 1)

    assert (departures(f"habits:{habit}=5") - departures(PLAIN)).argmax() == kind


@pytest.mark.parametrize(
    ("rules", "more"),
    [
        ("standard", 0.01),
        ("four_player", 0.01),
        ("standard:deck=akqjt987", 0.01),
        ("standard:bidding=open", 0),  # the first seat already calls on over 90% of hands
    ],
)
@pytest.mark.slow
def test_teammate_calls_more_beside_a_timid_partner_under_any_rules_for_four(rules, more):
    class NeverCalls(Agent):
        keeps_memory = False

        def act_batch(self, views):
            return views.action_mask().argmax(1)  # `pass` comes before every call

    ours, plain = (
        evaluate(agent, "heuristic", rules, partner=NeverCalls, matches=40).agents[0].by_position
        for agent in ("teammate", "pretrained")
    )
    assert ours["all"]["call_rate"] > plain["all"]["call_rate"] + more


def test_teammate_starts_each_match_afresh_and_then_adapts():
    def calls(agent, hands):
        games, seat = GameBatch.deal("standard", 300, 0), make_agent(agent, STANDARD)
        for _ in range(hands):
            games.states["score"] = 0
            play_out(games, [seat, PLAIN, "habits:timid=4", PLAIN])
            made = (games.states["maker"] == 0).sum()
            games.next_hand()
        return made

    assert calls("teammate", 1) == calls("teammate:memory=false", 1)
    assert calls("teammate", 8) > calls("teammate:memory=false", 8) + 3
