import random

import numpy as np
import pytest
from hypothesis import given, settings

from euchre_env import Action, Game, Rules
from euchre_env.agents.neural.encoder import RelativeEncoder
from euchre_env.engine.core.observation import observation_layout
from euchre_env.engine.view_batch import ViewBatch
from euchre_env.envs.rendering.text import table_text

from helpers import PRESETS, any_rules, never_seen, play, positions, relabel, seeds


@settings(max_examples=120)
@given(any_rules, seeds)
def test_moving_unseen_cards_changes_nothing_that_a_seat_is_given(rules, seed):
    rng, compared = random.Random(seed), 0
    for game in positions(rules, seed):
        seat = rng.choice([game.seat, rng.randrange(rules.seats)])
        unseen = never_seen(game, seat)
        moved = rng.sample(unseen, min(len(unseen), rng.choice([2, 3, 30])))
        other = relabel(game, dict(zip(moved, moved[1:] + moved[:1], strict=True)))
        if other is None:
            continue
        view, other_view, compared = game.view(seat), other.view(seat), compared + 1
        assert view == other_view and hash(view) == hash(other_view)
        assert table_text(view) == table_text(other_view)
        both = ViewBatch.of([view, other_view])
        arrays = [both.observation(), both.action_mask()]
        arrays += RelativeEncoder(rules).encode(both) if seat == game.seat else []
        assert all(np.array_equal(*rows) for rows in arrays)
    assert compared


@pytest.mark.parametrize("preset", PRESETS)
def test_an_observation_forgets_nothing(preset):
    """Hands played from one deal differ only in their histories, so each must look different."""
    seen, rng = {}, random.Random(0)
    for _ in range(150):
        game = Game(Rules.preset(preset), 3)
        while not game.hand_over:
            view = game.view(0)
            assert seen.setdefault(view.observation().tobytes(), view) == view
            game.play(rng.choice(game.legal_actions()))
    assert len(seen) > 1000


@given(seeds)
def test_an_observation_is_relative_to_the_seat(seed):
    for game in positions("standard", seed):
        deal = game.deal
        turned = {
            "dealer": (deal["dealer"] + 1) % 4,
            "hands": deal["hands"][-1:] + deal["hands"][:-1],
        }
        ours = Game.from_deal("standard", **deal | {"score": [3, 7]})
        theirs = Game.from_deal("standard", **deal | turned | {"score": [7, 3]})
        moves = [move.action for move in game.history]
        assert np.array_equal(
            play(ours, moves).view(1).observation(), play(theirs, moves).view(2).observation()
        )


def test_sections_hold_what_the_layout_says():
    hands = ["JH JD AH KH QH", "AS KS QS JS TS", "AC KC QC JC TC", "AD KD QD TD 9D"]
    game = Game.from_deal("standard", dealer=3, hands=hands, upcard="TH", score=[9, 6])
    play(game, "hearts partner 9D JH")
    layout = observation_layout(game.rules)

    def marked(seat, name):
        return np.flatnonzero(game.view(seat).observation()[layout[name]]).tolist()

    assert marked(1, "hand") == [Action.parse(card) for card in hands[1].split()]
    assert (marked(3, "discard"), marked(1, "discard")) == ([Action.parse("9D")], [])
    assert (marked(1, "maker"), marked(1, "trump"), marked(1, "needed")) == ([3], [2], [3, 10])
    assert marked(1, "played_by") == [3 * 24 + Action.JH]
    assert len(game.view(3).history) == len(game.view(1).history) + 1
    assert game.view(0).legal_actions == () and not game.view(0).action_mask().any()
