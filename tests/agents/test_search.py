import numpy as np
import pytest

from euchre_env import Action, EuchreError, Game, solve
from euchre_env.agents import make_agent
from euchre_env.agents.search import Trial

from helpers import PRESETS, play, positions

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


def test_a_call_tells_it_where_the_bowers_are():
    game = play(
        Game.from_deal("standard", dealer=3, hands=HANDS, upcard="9H"), "hearts alone TC AS"
    )
    view = game.view(1)
    inferred, uniform = (
        make_agent(name, "standard", 0).beliefs(view) for name in ("search", "simple")
    )
    assert inferred[Action.JH][0] > 0.55 and uniform[Action.JH][0] < 0.35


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
    searched = agent.analyse(game.view(game.seat))
    assert [o.probability for o in searched.values()] == [o.probability for o in alone.values()]
