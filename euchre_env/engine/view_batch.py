"""Views of many games, as arrays."""

from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any, TypeAlias, overload

import numpy as np

from euchre_env.engine.core.cards import NUM_ACTIONS, NUM_CARDS
from euchre_env.engine.core.kernels import (
    draw_uniforms,
    take_views,
    write_all_cards,
    write_masks,
    write_observations,
    write_settled,
)
from euchre_env.engine.core.observation import observation_layout, state_layout
from euchre_env.engine.core.places import write_card_places
from euchre_env.engine.core.state import (
    Array,
    concatenated,
    copy_rows,
    new_states,
    states_from,
)
from euchre_env.engine.rules import Rules, boxed, record_of
from euchre_env.engine.view import View
from euchre_env.errors import EuchreError, RowError

Luck: TypeAlias = Array | np.random.Generator | None  # the array has a key for each game


class ViewBatch:
    """Views of many games, as arrays with a row for each.

    `views[i]` and iteration give `View`s. A slice, a mask or an array of rows gives a `ViewBatch`.
    """

    def __init__(
        self, rules: Rules, records: Array, games: Array | None = None, luck: Luck = None
    ) -> None:
        self.rules = rules
        self._records = records
        self._games = games
        self._luck = luck

    @classmethod
    def of(cls, views: Sequence[View]) -> "ViewBatch":
        """A batch of some views.

        Raises:
            EuchreError: There are none, or their rules differ.
        """
        views = list(views)
        rules, games = common_rules(views, View), np.array([view.game for view in views])
        return cls(rules, states_from(b"".join(view._data for view in views)), games)

    @property
    def seat(self) -> Array:
        """`int64 [views]`: whose view each row is."""
        return self._records["viewer"].astype(np.int64)

    @property
    def game(self) -> Array:
        """`int64 [views]`: which game each row is from, for an agent that keeps a memory.

        A game keeps its number from call to call. Once `end_hand` has been told of a hand, the
        number may go to the match's next hand or to a new game.
        """
        return np.arange(len(self)) if self._games is None else self._games.copy()

    @property
    def hands_played(self) -> Array:
        """`int64 [views]`: the episode's finished hands."""
        return self._records["hands_played"].astype(np.int64)

    def observation(self) -> Array:
        """`int8 [views, observation size]`; docs/observations.md has the layout."""
        layout = observation_layout(self.rules)
        rows = np.empty((len(self), layout.size), np.int8)
        write_observations(boxed(self.rules), layout.offsets.base, self._records, rows)
        return rows

    def action_mask(self) -> Array:
        """`int8 [views, 39]`, with a one for each legal action. Off turn there is none."""
        rows = np.empty((len(self), NUM_ACTIONS), np.int8)
        write_masks(boxed(self.rules), self._records, rows)
        return rows

    def history(self) -> Array:
        """`int64 [views, 48, 2]`: the seat and the action of each move of the hand, in order.

        Both are -1 past the last move. The action of a discard that the seat did not see is -1.
        """
        return np.stack([self._records["movers"], self._records["moves"]], 2, dtype=np.int64)

    def card_places(self) -> Array:
        """`int64 [views, 32]`: by card, 0 if it is in the seat's hand, 1 in the next seat's...

        docs/observations.md has the places that follow.

        Raises:
            EuchreError: The views do not show all cards.
        """
        rows = np.empty((len(self), NUM_CARDS), np.int64)
        write_card_places(record_of(self.rules), with_all_cards(self), rows)
        return rows

    def random(self, size: int | None = None, rng: np.random.Generator | None = None) -> Array:
        """`float64 [views]` or `[views, size]`: new numbers, uniform from 0 up to 1.

        In the arena, a row's depend on its own game and move, and not on the rest of the batch.
        Elsewhere they come from the seated agent's `rng`, or else from the one given here.
        """
        shape = len(self), 1 if size is None else size
        if isinstance(self._luck, np.ndarray):
            draw_uniforms(self._records, self.game, self._luck, numbers := np.empty(shape))
        else:
            numbers = np.random.default_rng(self._luck or rng).random(shape)
        return numbers[:, 0] if size is None else numbers

    def __len__(self) -> int:
        return len(self._records)

    @overload
    def __getitem__(self, rows: int) -> View: ...
    @overload
    def __getitem__(self, rows: slice | Array | Sequence[int]) -> "ViewBatch": ...
    def __getitem__(self, rows: Any) -> "View | ViewBatch":
        picked = checked_rows(rows, len(self))
        games = picked if self._games is None else self._games[picked]
        batch = ViewBatch(self.rules, copy_rows(self._records, picked), games, self._luck)
        is_one = isinstance(rows, Integral) or getattr(rows, "ndim", None) == 0
        return next(iter(batch)) if is_one else batch

    def __iter__(self) -> Iterator[View]:
        for record, game in zip(self._records, self.game.tolist(), strict=True):
            yield View(self.rules, record.tobytes(), game)

    def __repr__(self) -> str:
        return f"<ViewBatch of {len(self):,} views of {self.rules}>"


def records_of(views: View | ViewBatch) -> Array:
    """The array behind views, for the package's compiled agents."""
    return views._records


def with_all_cards(views: ViewBatch) -> Array:
    if not views._records["all_cards"].all():
        raise EuchreError("That needs every card: pass games.views(all_cards=True).")
    return views._records


def views_of(
    rules: Rules,
    states: Array,
    games: Array,
    seats: Array,
    all_cards: bool = False,
    luck: Luck = None,
) -> ViewBatch:
    """For each row, the view of `seats[row]` in `states[games[row]]`."""
    records = new_states(len(games))
    take_views(boxed(rules), states, games, seats, all_cards, records)
    return ViewBatch(rules, records, games, luck)


def concealed(views: ViewBatch) -> ViewBatch:
    """Without any cards that the seats could not see."""
    fair = views_of(views.rules, views._records, np.arange(len(views)), views.seat)
    return ViewBatch(views.rules, fair._records, views._games, views._luck)


def joined(batches: Sequence[ViewBatch]) -> ViewBatch:
    records = concatenated([batch._records for batch in batches])
    return ViewBatch(batches[0].rules, records, np.concatenate([batch.game for batch in batches]))


def settled(rules: Rules, records: Array) -> Array:
    """`bool [records]`: whether the tricks that are left can no longer change the hand's points."""
    found = np.empty(len(records), np.bool_)
    write_settled(record_of(rules), records, found)
    return found


def critic_rows(rules: Rules, states: Array, seats: Array) -> Array:
    """Every card of each game, relative to its entry in `seats`, laid out by `state_layout`."""
    record, layout = record_of(rules), state_layout(rules)
    views = views_of(rules, states, np.arange(len(states)), seats, all_cards=True)._records
    rows = np.empty((len(states), layout.size), np.int8)
    write_observations(boxed(rules), observation_layout(rules).offsets.base, views, rows)
    write_all_cards(record, layout.offsets, views, rows)
    return rows


def checked_rows(rows: Any, size: int) -> Array:
    """A number, slice, mask or array of numbers, as the rows from 0 up that it picks."""
    if isinstance(rows, slice):
        return np.arange(*rows.indices(size))
    picked = np.atleast_1d(np.asarray(rows))
    if picked.dtype == np.bool_ and picked.shape == (size,):
        return np.flatnonzero(picked)
    if picked.ndim > 1 or (len(picked) and picked.dtype.kind not in "iu"):
        raise RowError(
            f"Pick rows by whole numbers, a slice or a mask of length {size:,}, "
            f"not by {picked.dtype} with shape {picked.shape}."
        )
    if len(absent := picked[(picked < -size) | (picked >= size)]):
        raise RowError(f"There is no row {absent[0]} in a batch of {size:,}. Rows count from 0.")
    return picked.astype(np.int64) % max(size, 1)


def common_rules(items: Sequence[Any], kind: type) -> Rules:
    """The rules that some games or views all have."""
    if not items:
        raise EuchreError(f"A batch needs at least one {kind.__name__}.")
    for item in items:
        if not isinstance(item, kind):
            raise EuchreError(f"Give a {kind.__name__} here, not a {type(item).__name__}.")
        if item.rules is not items[0].rules and item.rules != items[0].rules:  # type: ignore[attr-defined]
            raise EuchreError(
                f"A batch has one set of rules, not both {items[0].rules} and {item.rules}. "  # type: ignore[attr-defined]
                "Make a batch for each."
            )
    return items[0].rules
