"""Which deals explain the other seats' moves, if they play like a given network."""

from typing import NamedTuple

import numpy as np

from euchre_env.agents.policy import PolicyAgent
from euchre_env.engine.batch import GameBatch
from euchre_env.engine.cards import NONE, NUM_CARDS
from euchre_env.engine.chance import MAX_SEED
from euchre_env.engine.rules import record_of
from euchre_env.engine.sampler import sample_states
from euchre_env.engine.state import Array
from euchre_env.engine.view import View, records_of

WHIM = 0.05  # how often a player is taken to move at random, so that no move rules a deal out
CANDIDATES = 6  # uniform deals drawn for each that is kept
_LIGHT = 1 / 8  # of the heaviest deal's weight


class Deals(NamedTuple):
    states: Array
    weights: Array  # they sum to 1


def likely_deals(view: View, policy: PolicyAgent, count: int, rng: np.random.Generator) -> Deals:
    """At most `count` deals that fit the view, weighted by the chance of the others' moves.

    This is a particle filter. Uniform deals are played again from the first bid, and each move by
    another seat multiplies a deal's weight by the chance that the seat would have made it there.
    """
    first_to_act = all(seat == view.seat for seat, _ in view.history)
    candidates = count if first_to_act else CANDIDATES * count
    states = sample_states(
        record_of(view.rules), records_of(view), candidates, int(rng.integers(MAX_SEED))
    )
    replay = GameBatch.of(view.rules, states).rewound()
    kept, weights = np.arange(candidates), np.ones(candidates)
    for turn, mover in enumerate(states["movers"][0, : states["move_count"][0]]):
        moves = states["moves"][kept, turn]  # an unseen discard differs from deal to deal
        if mover != view.seat:
            weights *= _likelihoods(policy, replay, kept, moves)
            # Light deals cost as much as any. A fair lottery drops most, and lifts the rest.
            floor = _LIGHT * weights.max()
            lucky = rng.random(len(kept)) * floor < weights
            kept, moves, weights = kept[lucky], moves[lucky], np.maximum(weights[lucky], floor)
        replay.play(kept, moves)
    if len(kept) > count:
        marks = (np.arange(count) + rng.random()) / count * weights.sum()
        drawn = np.searchsorted(weights.cumsum()[:-1], marks)
        kept, copies = np.unique(kept[drawn], return_counts=True)
        return Deals(states[kept], copies / count)
    return Deals(states[kept], weights / weights.sum())


def _likelihoods(policy: PolicyAgent, replay: GameBatch, games: Array, moves: Array) -> Array:
    """The chance of each game's move. In all of them, one seat is to move after the same play."""
    states, mover = replay.states, replay.states["seat"][games[0]]
    secrets = states["hands"][games, mover]
    if mover == states["dealer"][0]:
        secrets = secrets | states["discard"][games].astype(np.int64) << NUM_CARDS
    # Late in a hand, thousands of deals give the mover only a few dozen views between them.
    _, examples, kinds = np.unique(secrets, return_index=True, return_inverse=True)
    actions, chances = (by_kind[kinds] for by_kind in policy.chances(replay.views(games[examples])))
    return (1 - WHIM) * chances[actions == moves[:, None]] + WHIM / (actions != NONE).sum(1)
