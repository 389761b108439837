"""One hand of a small two-player game, in sequence form (von Stengel, 1996).

A sequence is a seat's own choices so far, and is named by the last of them. Sequence 0 is the empty
one. A strategy's payoff is then linear in the chance that it makes each sequence. Forced moves are
left out. Tuples go by role: the seat that does not deal, and then the dealer.
"""

from collections import defaultdict
from functools import cached_property, lru_cache
from itertools import combinations, pairwise
from math import comb
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from euchre_env.engine.batch import GameBatch, try_moves
from euchre_env.engine.core.bits import mask_of
from euchre_env.engine.core.cards import NONE, NUM_ACTIONS
from euchre_env.engine.core.jit import kernel
from euchre_env.engine.core.kernels import play_forced_moves
from euchre_env.engine.core.rng import fork
from euchre_env.engine.core.state import MAX_MOVES, Array
from euchre_env.engine.rules import Rules, boxed
from euchre_env.engine.view_batch import ViewBatch, records_of
from euchre_env.errors import EuchreError

MAX_DEALS = 200_000
_DEALS_AT_ONCE = 500
_LONGEST_HAND = 12  # moves: four bids, a discard and six cards
_ACTION_BITS = 63  # a sequence's key is its information set's, with the action in these


def count_deals(rules: Rules) -> int:
    """For one dealer, and taking the cards on a player's table as part of its hand."""
    deals, left = 1, rules.deck_size
    for _ in range(rules.seats):
        deals, left = deals * comb(left, rules.tricks), left - rules.tricks
    return deals * (left if rules.bidding == "upcard" else 1)


def is_small(rules: Rules) -> bool:
    return count_deals(rules) <= MAX_DEALS


def require_small(rules: Rules) -> None:
    if not is_small(rules):
        raise EuchreError(
            f"{rules} is too large to solve exactly: it has at least {count_deals(rules):,} deals, "
            f"and the limit is {MAX_DEALS:,}. Use tiny, or probe it with `euchre exploit`."
        )


class InfoSets:
    """One role's information sets, in order of how many choices it has made before."""

    def __init__(self, found: dict[str, Array]) -> None:
        keys, examples = np.unique(found["key"], return_index=True)
        order = found["depth"][examples].argsort(kind="stable")
        self._sorted_keys, self._places = keys, order.argsort()
        self.deal, self.moves, self._legal, depth, parent = (
            found[name][examples[order]] for name in ("deal", "moves", "legal", "depth", "parent")
        )
        sizes = np.bitwise_count(self._legal).astype(np.int64)
        self.starts = np.concatenate([[1], 1 + sizes.cumsum()])  # of each set's sequences
        self.owner = np.repeat(np.arange(-1, len(keys)), np.concatenate([[1], sizes]))
        self.parent = self.sequences(parent)  # by set, the sequence that leads to it
        bounds = np.searchsorted(depth, np.arange(depth.max(initial=-1) + 2))
        self.levels = [slice(*pair) for pair in pairwise(bounds.tolist())]

    def __len__(self) -> int:
        return len(self.deal)

    def find(self, keys: Array) -> Array:
        """The numbers of the sets with these keys."""
        order = keys.argsort()  # sorted look-ups stay in the cache
        sets = np.empty(len(keys), np.int64)
        sets[order] = self._places[np.searchsorted(self._sorted_keys, keys[order])]
        return sets

    def sequences(self, keys: Array) -> Array:
        sets, earlier = self.find(keys & ~_ACTION_BITS), (1 << (keys & _ACTION_BITS)) - 1
        numbers = self.starts[sets] + np.bitwise_count(self._legal[sets] & earlier)
        return np.where(keys == _EMPTY, 0, numbers).astype(np.int32)

    def cells(self, sets: Array) -> tuple[Array, Array]:
        """Some sets' legal actions as `bool [sets, 39]`, and the sequence of each true entry."""
        legal = (self._legal[sets, None] >> np.arange(NUM_ACTIONS) & 1).astype(np.bool_)
        return legal, (self.starts[sets, None] + legal.cumsum(1) - 1)[legal]

    def span(self, level: slice) -> slice:
        """The sequences that end at a level."""
        return slice(self.starts[level.start], self.starts[level.stop])

    def realization_plan(self, policy: Array) -> Array:
        """From each action's probability to each sequence's: a realization plan."""
        plan = policy.copy()
        plan[0] = 1
        for span in map(self.span, self.levels):
            plan[span] *= plan[self._before[span]]
        return plan

    def by_set(self, reduction: np.ufunc, values: Array, level: slice) -> Array:
        """Reduce each set's sequences to one number."""
        span = self.span(level)
        return reduction.reduceat(values[span], self.starts[level] - span.start)

    def normalised(self, weights: Array) -> Array:
        """The policy in proportion to some weights by sequence. Where all are 0, it is uniform."""
        weights = weights + 1e-100
        return weights / np.bincount(self.owner + 1, weights)[self.owner + 1]

    @cached_property
    def _before(self) -> Array:
        return self.parent[self.owner]


class Tree(NamedTuple):
    rules: Rules
    deals: Array  # [deals, 3]: each role's hand as a mask, and the up card
    info_sets: tuple[InfoSets, InfoSets]
    payoffs: Any  # sparse [sequences, dealer's sequences]: the first role's points, times chance

    def gains(self, role: int, other_plan: Array) -> Array:
        """By sequence, the role's points from the hands that end with it."""
        return -(other_plan @ self.payoffs) if role else self.payoffs @ other_plan

    def views(self, role: int, sets: Array, dealer: int) -> ViewBatch:
        """What an agent would be shown at some information sets."""
        info_sets = self.info_sets[role]
        games = _dealt(self.rules, self.deals[info_sets.deal[sets]], dealer)
        for moves in info_sets.moves[sets].T:
            rows = np.flatnonzero(moves != NONE)
            try_moves(games, rows, moves[rows])
        return games.views()


_EMPTY = np.iinfo(np.int64).min  # the key of sequence 0


@lru_cache(maxsize=2)
def tree_of(rules: Rules) -> Tree:
    require_small(rules)
    deals = _all_deals(rules)
    found: list[dict[str, list[Array]]] = [defaultdict(list), defaultdict(list)]
    terminals = [
        _walk(rules, deals, np.arange(start, min(start + _DEALS_AT_ONCE, len(deals))), found)
        for start in range(0, len(deals), _DEALS_AT_ONCE)
    ]
    first, second = (
        InfoSets({k: np.concatenate(each.pop(k)) for k in list(each)}) for each in found
    )
    for place, (last, points) in enumerate(terminals):
        sequences = first.sequences(last[:, 0]), second.sequences(last[:, 1])
        terminals[place] = np.stack(sequences), points
    cells, points = (np.concatenate(column, axis=-1) for column in zip(*terminals, strict=True))
    shape = first.starts[-1], second.starts[-1]
    payoffs = csr_array((points.astype(np.float64) / len(deals), tuple(cells)), shape)
    return Tree(rules, deals, (first, second), payoffs)


def keys_of(views: ViewBatch) -> Array:
    """A hash of each view's information set, whichever seat deals and whatever the score."""
    keys = np.empty(len(views), np.int64)
    _hash_views(records_of(views), keys)
    return keys & ~_ACTION_BITS


def _walk(
    rules: Rules, deals: Array, deal: Array, found: list[dict[str, list[Array]]]
) -> tuple[Array, Array]:
    """Branch every choice, noting each in `found`. Return each leaf's sequences and points."""
    games = _dealt(rules, deals[deal], dealer=1)  # so a seat's number is its role
    last, depth = np.full((len(deal), 2), _EMPTY), np.zeros((len(deal), 2), np.int8)
    sequences, points = [], []
    while len(games):
        play_forced_moves(boxed(rules), games.states, np.arange(len(games)), MAX_MOVES)
        over, seat, views = games.hand_over, games.seat, games.views()
        sequences.append(last[over])
        points.append(games.rewards()[over, 0].astype(np.int8))
        keys, legal = keys_of(views), views.action_mask()
        for role, notes in enumerate(found):
            rows = np.flatnonzero(seat == role)
            rows = rows[np.unique(keys[rows], return_index=True)[1]]
            notes["key"].append(keys[rows])
            notes["parent"].append(last[rows, role])
            notes["depth"].append(depth[rows, role])
            notes["legal"].append(legal[rows] @ (1 << np.arange(NUM_ACTIONS)))
            notes["deal"].append(deal[rows].astype(np.int32))
            notes["moves"].append(games.states["moves"][rows, :_LONGEST_HAND])
        rows, actions = np.nonzero(legal)
        games, deal, last, depth = games[rows], deal[rows], last[rows], depth[rows]
        movers = np.arange(len(rows)), seat[rows]
        last[movers] = keys[rows] | actions
        depth[movers] += 1
        games.step(actions)
    return np.concatenate(sequences), np.concatenate(points)


def _all_deals(rules: Rules) -> Array:
    hands = np.array([mask_of(hand) for hand in combinations(rules.cards, rules.hand_size)])
    deals = hands[np.argwhere(hands[:, None] & hands == 0)]
    if rules.bidding == "open":
        return np.column_stack([deals, np.full(len(deals), NONE)])
    cards = np.array(rules.cards)
    rows, spare = np.nonzero(deals.sum(1)[:, None] >> cards & 1 == 0)
    return np.column_stack([deals[rows], cards[spare]])


def _dealt(rules: Rules, deals: Array, dealer: int) -> GameBatch:
    games = GameBatch.deal(rules, 1, seed=0)[np.zeros(len(deals), np.int64)]
    states = games.states
    states["dealer"], states["seat"] = dealer, 1 - dealer
    states["hands"][:, 1 - dealer], states["hands"][:, dealer], states["upcard"] = deals.T
    return games


@kernel
def _hash_views(views: Array, keys: Array) -> None:
    for row in range(len(views)):
        view = views[row]
        key = fork(fork(0, view.hands[view.viewer]), view.upcard)
        for move in range(view.move_count):
            key = fork(key, view.moves[move])
        keys[row] = key
