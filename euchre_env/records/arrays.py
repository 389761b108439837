"""Recorded games as arrays, for imitation and offline learning."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from euchre_env.engine.core.state import Array
from euchre_env.engine.game import rewards_of
from euchre_env.engine.view_batch import ViewBatch
from euchre_env.errors import EuchreError
from euchre_env.records.replaying import ReplayedHand
from euchre_env.records.storage import replays_in


class _Rows(NamedTuple):
    observation: Array  # int8 [n, observation size], as the environments give it
    action_mask: Array  # int8 [n, 39]
    action: Array  # int64 [n]
    seat: Array  # int64 [n]
    reward: Array  # float32 [n], the seat's for the whole hand; NaN if that is unfinished
    game: Array  # int64 [n], counted from 0
    hand: Array  # int64 [n], within the game


class Dataset(_Rows):
    """A row for each move, in the order played. It unpacks into its first seven arrays.

    Split it by `deal`: the arena plays each deal several times, so a split by `game` leaks.
    """

    deal: Array  # int64 [n], the same for games that have the same title and first cards
    rotation: Array  # int64 [n], how many earlier games had that deal


def load_arrays(path: str | Path) -> Dataset:
    """Every move in a game file, but for those whose player's cards the file does not give.

    Raises:
        EuchreError: The file cannot be read, has no such move, or mixes games of different sizes.
    """
    pieces: list[_Rows] = []
    origins = []
    deals: dict[Any, int] = {}
    times_played: Counter[int] = Counter()
    for game, replayed in enumerate(replays_in(path)):
        cards = [(h.dealer, *map(frozenset, h.hands), h.piles) for h in replayed.record.hands[:1]]
        deal = deals.setdefault((replayed.record.title, *cards), len(deals))
        origins.append((deal, times_played[deal]))
        times_played[deal] += 1
        hands = (_arrays_of(hand, game, number) for number, hand in enumerate(replayed.hands))
        pieces += filter(None, hands)
    if not pieces:
        raise EuchreError(f"{path} has no move whose player's cards are known. Use finished hands.")
    if len({piece.observation.shape[1] for piece in pieces}) > 1:
        raise EuchreError(f"{path} mixes games with different seats or decks. Keep them apart.")
    dataset = Dataset(*map(np.concatenate, zip(*pieces, strict=True)))
    dataset.deal, dataset.rotation = np.array(origins)[dataset.game].T
    return dataset


def _arrays_of(hand: ReplayedHand, game: int, number: int) -> _Rows | None:
    decisions = list(hand.decisions())
    if not decisions:
        return None
    views, end = ViewBatch.of([view for view, _ in decisions]), hand.positions[-1]
    rewards = rewards_of(end) if end.hand_over else np.full(end.rules.teams, np.nan, np.float32)
    return _Rows(
        views.observation(),
        views.action_mask(),
        np.array([action for _, action in decisions], np.int64),
        views.seat,
        rewards[views.seat % end.rules.teams],
        np.full(len(views), game),
        np.full(len(views), number),
    )
