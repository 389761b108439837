"""Which deals explain the other seats' moves, given a model of how each of them plays."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from euchre_env.engine import Array, GameBatch, View, ViewBatch
from euchre_env.engine.batch import MAX_GAMES, replayed
from euchre_env.engine.core.cards import NUM_CARDS, PASS
from euchre_env.engine.core.rng import MAX_SEED
from euchre_env.engine.view_batch import views_of

EPSILON = 0.05  # how often a player is taken to move at random, so that no move rules a deal out
CANDIDATES = 6  # uniform deals drawn for each that is kept
_REJECTION_THRESHOLD = 1 / 8  # of the heaviest particle's weight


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
) -> Deals:
    """At most `count` deals that fit the view, weighted by the chance of the others' moves.

    This is a particle filter. Each move by another seat multiplies a uniform deal's weight by the
    chance that the seat would have made it there.
    """
    first_to_act = all(seat == view.seat for seat, _ in view.history)
    size = count if first_to_act else CANDIDATES * count
    games = GameBatch.fitting(view, size, int(rng.integers(MAX_SEED)))
    kept, weights = np.arange(size), np.ones(size)
    # The most telling moves go first, so that fewer deals are left to weigh by the others.
    for turn in sorted(_turns_of_others(view, games), key=lambda turn: turn.information_order):
        weights *= likelihoods(models[turn.mover], turn.before, turn.moves, kept)
        # Drop low-weight particles (rejection control), and raise the survivors' weights.
        floor = _REJECTION_THRESHOLD * weights.max()
        survived = rng.random(len(kept)) * floor < weights
        kept, weights = kept[survived], np.maximum(weights[survived], floor)
    if len(kept) > count:  # systematic resampling
        marks = (np.arange(count) + rng.random()) / count * weights.sum()
        drawn = np.searchsorted(weights.cumsum()[:-1], marks)
        kept, copies = np.unique(kept[drawn], return_counts=True)
        return Deals(games[kept], copies / count)
    return Deals(games[kept], weights / weights.sum())


def log_evidence(
    view: View, models: Sequence[Model], count: int, rng: np.random.Generator
) -> Array:
    """`[seats, models]`: the log of the chance that a model would have made a seat's moves."""
    games = GameBatch.fitting(view, count, int(rng.integers(MAX_SEED)))
    probs, rows = np.ones((view.rules.seats, len(models), count)), np.arange(count)
    for turn in _turns_of_others(view, games):
        probs[turn.mover] *= [likelihoods(each, turn.before, turn.moves, rows) for each in models]
    return np.log(probs.mean(2))


class _Turn(NamedTuple):
    """One move of the hand so far, in each of some deals."""

    before: GameBatch
    mover: int
    moves: Array  # an unseen discard differs from deal to deal

    @property
    def information_order(self) -> int:
        """0 for a call or a choice about going alone, 1 for a card, and 2 for a pass."""
        return 2 if self.moves[0] == PASS else int(self.moves[0] < PASS)


def _turns_of_others(view: View, games: GameBatch) -> Iterator[_Turn]:
    """Play the deals again from the first bid."""
    for replay, _, moves in replayed(view.rules, games.states):
        if (mover := int(replay.states["seat"][0])) != view.seat:
            yield _Turn(replay[:], mover, moves)


def likelihoods(
    model: Model, games: GameBatch, moves: Array, rows: Array, alike: int = MAX_GAMES
) -> Array:
    """The chance of each game's move, in some rows. Runs of `alike` differ only in hidden cards."""
    states, movers = games.states, games.states["seat"][rows].astype(np.int64)
    discards = np.where(movers == states["dealer"][rows], states["discard"][rows] + 1, 0)
    # One number for all that a mover knows: which run it is in, its discard, and its hand.
    knowledge = 64 * (rows // alike) + discards
    knowledge = 2**NUM_CARDS * knowledge + states["hands"][rows, movers]
    # Late in a hand, thousands of deals give the mover only a few dozen views between them.
    _, examples, kinds = np.unique(knowledge, return_index=True, return_inverse=True)
    views = views_of(games.rules, states, rows[examples], movers[examples])
    probs, choices = model.probabilities(views), views.action_mask().sum(1)
    return (1 - model.epsilon) * probs[kinds, moves[rows]] + model.epsilon / choices[kinds]
