"""Arrays that follow each seat of each game through one episode, and then start afresh."""

from collections.abc import Callable, Sequence

import numpy as np

from euchre_env.engine import Array, ViewBatch
from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.state import HAND_OVER, MAX_MOVES, concatenated, copy_rows, new_states
from euchre_env.engine.view_batch import records_of
from euchre_env.errors import EuchreError

State = Sequence[Array]  # each with a row for each view
_FORGOTTEN = np.iinfo(np.int64).max  # a time later than any view's


class EpisodeMemory:
    """A view is from a new episode unless it carries on from the seat's last one.

    A view that is shown again, as to `analyse` and then to `act`, finds the same state.
    """

    def __init__(self) -> None:
        self._times = np.empty(0, np.int64)  # by slot, of the last view
        self._last = new_states(0)  # by slot, that view
        self._states: list[Array] = []  # [slots, 2, ...]: before that view, and after it

    def __reduce__(self) -> tuple[type["EpisodeMemory"], tuple[()]]:
        return EpisodeMemory, ()  # a copy of an agent takes another seat

    def step(
        self, views: ViewBatch, initial: State, advance: Callable[[State], tuple[Array, State]]
    ) -> Array:
        """Move each view's state on, from `initial` if its episode is new, and give the output."""
        records, slots = records_of(views), self._slots(views)
        if len(np.unique(slots)) < len(slots):
            raise EuchreError(
                "An agent with a memory tells games apart by view.game, and two of these views "
                "have the same. Use GameBatch.views(), or an agent for each game."
            )
        if (more := slots.max() + 1 - len(self._times)) > 0:
            self._times = np.append(self._times, np.full(more, _FORGOTTEN))
            self._last = concatenated([self._last, new_states(more)])
            added = [np.zeros((more, 2, *part.shape[1:]), part.dtype) for part in initial]
            kept = self._states or [part[:0] for part in added]
            self._states = [np.concatenate(pair) for pair in zip(kept, added, strict=True)]
        over = records["phase"] == HAND_OVER  # and so already counted in `hands_played`
        now = records["hands_played"] * (MAX_MOVES + 1) + np.where(over, -1, records["move_count"])
        last = copy_rows(self._last, slots)
        goes_on = (_hand_number(records) != _hand_number(last)) | _same_hand(last, records)
        is_later = goes_on & (now > self._times[slots])
        is_new = ~is_later & (over | (now != self._times[slots]) | ~goes_on)
        before = [held[slots, is_later.astype(int)] for held in self._states]
        for part, first in zip(before, initial, strict=True):
            part[is_new] = first[is_new]
        output, after = advance([part.copy() for part in before])
        for held, *pair in zip(self._states, before, after, strict=True):
            held[slots] = np.stack(pair, 1)
        self._times[slots], self._last[slots] = now, records
        return output

    def forget(self, views: ViewBatch) -> None:
        slots = self._slots(views)
        self._times[slots[slots < len(self._times)]] = _FORGOTTEN

    def _slots(self, views: ViewBatch) -> Array:
        return views.game * views.rules.seats + views.seat


def _hand_number(views: Array) -> Array:
    return views["hands_played"] - (views["phase"] == HAND_OVER)


def _same_hand(earlier: Array, later: Array) -> Array:
    """Whether the later view has the earlier one's deal, and begins with its moves."""
    rows, seats = np.arange(len(later)), later["viewer"]
    discard = np.where(later["discard"] == NONE, 0, 1 << later["discard"].astype(np.int64))
    cards = later["hands"][rows, seats] | later["played_by"][rows, seats] | discard
    moves = (earlier["moves"] == later["moves"]) | (earlier["moves"] == NONE)
    same = (earlier["hands"][rows, seats] & ~cards == 0) & moves.all(1)
    same &= (earlier["dealer"] == later["dealer"]) & (earlier["upcard"] == later["upcard"])
    return same & (earlier["tops"] == later["tops"]).all((1, 2))
