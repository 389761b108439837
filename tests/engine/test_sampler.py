from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given, settings
from scipy.stats import chisquare

from euchre_env import sample_deals

from helpers import any_rules, never_seen, play, positions, relabel, seeds, with_tricks_left


def whereabouts(game):
    view = game.view(0, all_cards=True)
    return view.hands, view.piles, view.discard


@settings(max_examples=60)
@given(any_rules, seeds)
def test_every_sample_is_a_legal_hand_that_gives_the_same_view(rules, seed):
    for game in positions(rules, seed):
        view = game.view((game.seat + seed % 2) % rules.seats)
        for sample in sample_deals(view, 2, seed):
            replayed = play(
                type(game).from_deal(rules, **sample.deal), [m.action for m in sample.history]
            )
            assert sample.view(view.seat) == replayed.view(view.seat) == view


@pytest.mark.parametrize(
    ("rules", "seed", "tricks"),
    [
        ("standard:go_alone=false", 1, 1),
        ("standard", 4, 1),
        ("standard", 9, 1),
        ("six_player", 3, 1),
        ("two_player", 0, 5),
    ],
)
def test_samples_are_uniform_over_every_deal_that_fits(rules, seed, tricks):
    game = with_tricks_left(rules, seed, tricks, extra_cards=1)
    unseen = never_seen(game, game.seat)
    assert len(unseen) <= 7, "too many orders to try"
    fitting = (
        relabel(game, dict(zip(unseen, order, strict=True))) for order in permutations(unseen)
    )
    expected = {whereabouts(other) for other in fitting if other is not None}
    samples = sample_deals(game.view(game.seat), 40 * len(expected), seed=0)
    counts = Counter(map(whereabouts, samples))
    assert set(counts) == expected and len(expected) > 5
    assert chisquare(list(counts.values())).pvalue > 0.001


def test_samples_depend_on_the_view_alone():
    game = with_tricks_left("standard", 2, 5)
    unseen = never_seen(game, game.seat)
    other = relabel(game, dict(zip(unseen, unseen[::-1], strict=True)))
    deals = [[s.deal for s in sample_deals(g.view(g.seat), 20, seed=1)] for g in (game, other)]
    assert game.deal != other.deal and deals[0] == deals[1]
