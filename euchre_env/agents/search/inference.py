"""Which deals explain the other seats' moves, given a model of how each of them plays."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from euchre_env.engine.batch import GameBatch, try_moves
from euchre_env.engine.core.cards import NUM_CARDS
from euchre_env.engine.core.rewind import rewound
from euchre_env.engine.core.rng import MAX_SEED
from euchre_env.engine.core.state import Array
from euchre_env.engine.rules import record_of
from euchre_env.engine.view import View
from euchre_env.engine.view_batch import ViewBatch, views_of

EPSILON = 0.05  # how often a player is taken to move at random, so that no move rules a deal out
CANDIDATES = 6  # uniform deals drawn for each that is kept
_LIGHT = 1 / 8  # of the heaviest deal's weight


class Model(NamedTuple):
    """How a seat is supposed to play."""

    probabilities: Callable[[ViewBatch], Array]  # [views, 39]
    epsilon: float = EPSILON


class Deals(NamedTuple):
    games: GameBatch
    weights: Array  # they sum to 1


def likely_deals(
    view: View,
    models: Sequence[Model],
    count: int,
    rng: np.random.Generator,
    candidates: int = CANDIDATES,
) -> Deals:
    """At most `count` deals that fit the view, weighted by the chance of the others' moves.

    This is a particle filter. Uniform deals are played again from the first bid, and each move by
    another seat multiplies a deal's weight by the chance that the seat would have made it there.
    """
    first_to_act = all(seat == view.seat for seat, _ in view.history)
    size = count if first_to_act else candidates * count
    games = GameBatch.fitting(view, size, int(rng.integers(MAX_SEED)))
    states = games.states
    replay = GameBatch(view.rules, rewound(record_of(view.rules), states))
    kept, weights = np.arange(size), np.ones(size)
    for turn, mover in enumerate(states["movers"][0, : states["move_count"][0]]):
        moves = states["moves"][kept, turn]  # an unseen discard differs from deal to deal
        if mover != view.seat:
            weights *= _likelihoods(models[mover], replay, kept, moves)
            # Light deals cost as much as any. Rejection control drops most, and lifts the rest.
            floor = _LIGHT * weights.max()
            lucky = rng.random(len(kept)) * floor < weights
            kept, moves, weights = kept[lucky], moves[lucky], np.maximum(weights[lucky], floor)
        try_moves(replay, kept, moves)
    if len(kept) > count:  # systematic resampling
        marks = (np.arange(count) + rng.random()) / count * weights.sum()
        drawn = np.searchsorted(weights.cumsum()[:-1], marks)
        kept, copies = np.unique(kept[drawn], return_counts=True)
        return Deals(games[kept], copies / count)
    return Deals(games[kept], weights / weights.sum())


def _likelihoods(model: Model, replay: GameBatch, rows: Array, moves: Array) -> Array:
    """The chance of each game's move. In all of them, one seat is to move after the same play."""
    states, mover = replay.states, replay.states["seat"][rows[0]]
    secrets = states["hands"][rows, mover]
    if mover == states["dealer"][0]:
        secrets = secrets | states["discard"][rows].astype(np.int64) << NUM_CARDS
    # Late in a hand, thousands of deals give the mover only a few dozen views between them.
    _, examples, kinds = np.unique(secrets, return_index=True, return_inverse=True)
    views = views_of(replay.rules, states, rows[examples], np.full(len(examples), int(mover)))
    chances, choices = model.probabilities(views), views.action_mask().sum(1)
    return (1 - model.epsilon) * chances[kinds, moves] + model.epsilon / choices[kinds]
