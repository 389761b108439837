from itertools import permutations

import numpy as np
import pytest

from euchre_env import Action, EuchreError, Game, GameBatch, solve
from euchre_env.agents import make_agent, play_out
from euchre_env.agents.search.belief_search import KNOWN_EPSILON, LONG_SHOT, Trial
from euchre_env.agents.search.inference import EPSILON
from euchre_env.agents.search.thrifty import play_then_solve

from helpers import PRESETS, never_seen, play, positions, relabel, with_tricks_left

HANDS = ["JH JD AH KH AS", "KS QS JS TS 9C", "TH 9S KC QC JC", "QH AD KD TD TC"]


@pytest.mark.parametrize("preset", PRESETS)
def test_beliefs_add_up_to_the_cards_held(preset):
    agent = make_agent("search:samples=10", preset, seed=0)
    for game in list(map(Game.copy, positions(preset, 2)))[::4]:
        view = game.view(game.seat)
        beliefs = agent.beliefs(view)
        assert tuple(beliefs) == view.unseen
        everything = game.view(game.seat, all_cards=True)
        for seat, hand in enumerate(everything.hands):
            lying = [*hand, *(pile.below for pile in everything.piles[seat])]
            held = sum(card in beliefs for card in lying)
            assert sum(chances[seat] for chances in beliefs.values()) == pytest.approx(held)


@pytest.mark.parametrize("told", [None, "heuristic"])
def test_beliefs_are_the_exact_posterior_on_a_small_ending(told):
    rules = "standard:go_alone=false"
    game = with_tricks_left(rules, 1, 1, extra_cards=1)
    me, unseen = game.seat, never_seen(game, game.seat)
    others, epsilon = make_agent(told or "pretrained", rules), KNOWN_EPSILON if told else EPSILON
    fitting = (
        relabel(game, dict(zip(unseen, order, strict=True))) for order in permutations(unseen)
    )
    weights = {}
    for end in {other.view(0, all_cards=True): other for other in fitting if other}.values():
        replay, weight = Game.from_deal(rules, **end.deal), 1.0
        for seat, move in end.history:
            if seat != me:
                opinions = others.analyse(replay.view(seat))
                weight *= (1 - epsilon) * opinions[move].probability + epsilon / len(opinions)
            replay.play(move)
        weights[end.view(0, all_cards=True)] = weight

    agent = make_agent("search", rules, 0, samples=20_000, opponents=told, partner=told)
    beliefs, uniform = agent.beliefs(game.view(me)), make_agent("simple").beliefs(game.view(me))
    for card, by_seat in beliefs.items():
        held = [sum(w for v, w in weights.items() if card in v.hands[seat]) for seat in range(4)]
        assert by_seat == pytest.approx(np.divide(held, sum(weights.values())), abs=0.03)
    assert max(np.abs(np.subtract(beliefs[card], uniform[card])).max() for card in beliefs) > 0.1


def test_a_sure_thing_has_its_exact_value():
    hands = ["JH JD AH KH QH", *HANDS[1:3], "AS AD KD TD TC"]
    game = play(Game.from_deal("standard", dealer=3, hands=hands, upcard="9H"), "hearts")
    opinions = make_agent("search:samples=20", "standard", 0).analyse(game.view(0))
    assert opinions[Action.ALONE].value == pytest.approx(solve(game)[Action.ALONE]) == 4


def test_it_ignores_cards_that_a_spectator_sees():
    game = play(Game("standard", 3), "pass pass")
    fair, shown = (
        make_agent("search:samples=20", "standard", 0).analyse(
            game.view(game.seat, all_cards=shown)
        )
        for shown in (False, True)
    )
    assert fair == shown


@pytest.mark.parametrize(("deals", "chosen"), [(4, "pass"), (4000, "hearts")])
def test_the_network_is_overruled_only_by_enough_evidence(deals, chosen):
    results = np.array([np.zeros(deals), np.resize([2.0, -1.6], deals)])
    moves, weights = [Action.PASS, Action.HEARTS], np.full(deals, 1 / deals)
    trial = Trial(moves, np.array([0.99, 0.01]), weights, results, results, None)
    assert str(trial.best_move()) == chosen


def test_with_two_players_it_finds_a_sure_euchre_that_the_network_has_ruled_out():
    game, network = Game("two_player", 3110011), "pretrained:version=3"
    play(game, "pass clubs KD TC AC JC 9D QC AH TH JS 9C KH JH 9H QS 9S")
    view, ace = game.view(game.seat), Action.parse("AS")
    search = make_agent("search", "two_player", 0, policy=network)
    assert make_agent(network, "two_player").analyse(view)[ace].probability < LONG_SHOT
    assert search.analyse(view)[ace].value == pytest.approx(12)
    assert search.act(view) == ace


def test_a_race_drops_moves_that_are_worse_or_no_different_and_pools_by_effective_size():
    even, swings = np.zeros(100), np.resize([2.0, -2.0], 100)
    results, weights = np.array([even, even, swings, swings - 1]), np.full(100, 0.01)
    moves = [Action.PASS, Action.CLUBS, Action.HEARTS, Action.SPADES]
    first = Trial(moves, np.array([0.4, 0.2, 0.2, 0.2]), weights, results, results, None)
    assert first.contenders() == [Action.PASS, Action.HEARTS]
    later = np.array([np.zeros(300), np.ones(300)])
    second = Trial(moves[::2], np.array([0.4, 0.2]), np.full(300, 1 / 300), later, later, None)
    pooled = second.pooled(first)
    assert pooled.points[1] @ pooled.weights == pytest.approx(0.75)


@pytest.mark.parametrize(
    ("partner", "opponents", "places"),
    [("pretrained", "heuristic", [0, 1]), ("simple", "pretrained", [2, 0])],
)
def test_adaptive_works_out_who_its_partner_and_its_opponents_are(partner, opponents, places):
    agent, games = (
        make_agent("adaptive:models=(heuristic,simple)", "standard", 0),
        GameBatch.deal("standard", 15, seed=0),
    )
    play_out(games, ["pretrained", opponents, partner, opponents])
    for view in games.views(0):
        agent.end_hand(view)
    found = agent.weights["partner"][places[0]], agent.weights["opponents"][places[1]]
    assert min(found) > 0.95


@pytest.mark.parametrize(
    ("spec", "message"),
    [("search:samples=0", "from 1 to 20,000"), ("search:policy=heuristic", "needs a network")],
)
def test_bad_options(spec, message):
    with pytest.raises(EuchreError, match=message):
        make_agent(spec, "standard")


def test_it_searches_with_any_trained_network(trained):
    game = Game("standard", 0)
    agent = make_agent("search", "standard", 0, samples=5, policy=trained["run_dir"])
    alone = make_agent(trained["run_dir"], "standard").analyse(game.view(game.seat))
    priors = agent.trial(game.view(game.seat), list(alone)).priors
    assert priors.tolist() == [opinion.probability for opinion in alone.values()]


def test_the_highest_probability_is_the_move_that_the_search_found(trained):
    views = [g.view(g.seat) for seed in range(4) for g in positions("standard", seed)]
    network, overruled = make_agent(trained["run_dir"]), 0
    for view in views:
        first, second = (make_agent("search", seed=0, samples=30, policy=network) for _ in "ab")
        probs = {move: each.probability for move, each in first.analyse(view).items()}
        found = second.act(view)
        assert max(probs, key=probs.get) == found
        assert sum(probs.values()) == pytest.approx(1)
        overruled += found != network.act(view)
    assert overruled > 5


@pytest.mark.parametrize("rules", ["standard:super_euchre_points=4", "two_player", "cutthroat"])
def test_asking_the_network_less_often_changes_no_result(rules, monkeypatch):
    monkeypatch.setattr("euchre_env.agents.search.thrifty._KEPT", 300)  # so that it fills
    monkeypatch.setattr("euchre_env.agents.search.thrifty.SOLVED_TRICKS", 0)  # which is inexact
    thrifty, plain = (make_agent("search:samples=20", rules, 0) for _ in range(2))
    plain._policy = plain._opponents = plain._partner = make_agent("pretrained", rules)
    for game in positions(rules, 1):
        view = game.view(game.seat)
        ours, theirs = (agent.trial(view, view.legal_actions) for agent in (thrifty, plain))
        assert all(map(np.array_equal, ours, theirs))


@pytest.mark.parametrize("rules", ["two_player", "two_player:scoring=hand"])
def test_two_players_solved_endings_are_nearly_always_the_networks_own(rules):
    network, played = make_agent("pretrained", rules), GameBatch.deal(rules, 500, seed=0)
    play_then_solve(solved := played[:], network)
    play_out(played, [network] * 2)
    assert solved.hand_over.all() and 0.97 < (solved.score == played.score).all(1).mean() < 1
