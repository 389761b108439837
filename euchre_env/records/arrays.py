"""Recorded games as arrays, for imitation and offline learning."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from euchre_env.engine.core.state import Array
from euchre_env.engine.game import rewards_of
from euchre_env.engine.view_batch import ViewBatch
from euchre_env.errors import EuchreError
from euchre_env.records.replaying import ReplayedHand
from euchre_env.records.storage import replays_in


class Dataset(NamedTuple):
    """A row for each move, in the order played."""

    observation: Array  # int8 [n, observation size], as the environments give it
    action_mask: Array  # int8 [n, 39]
    action: Array  # int64 [n]
    seat: Array  # int64 [n]
    reward: Array  # float32 [n], the seat's for the whole hand; NaN if that is unfinished
    game: Array  # int64 [n], counted from 0
    hand: Array  # int64 [n], within the game


def load_arrays(path: str | Path) -> Dataset:
    """Every move in a game file, but for those whose player's cards the file does not give."""
    pieces = [
        piece
        for game, replayed in enumerate(replays_in(path))
        for number, hand in enumerate(replayed.hands)
        if (piece := _arrays_of(hand, game, number))
    ]
    if not pieces:
        raise EuchreError(f"{path} has no move whose player's cards are known. Use finished hands.")
    if len({piece.observation.shape[1] for piece in pieces}) > 1:
        raise EuchreError(f"{path} mixes games with different seats or decks. Keep them apart.")
    return Dataset(*map(np.concatenate, zip(*pieces, strict=True)))


def _arrays_of(hand: ReplayedHand, game: int, number: int) -> Dataset | None:
    decisions = list(hand.decisions())
    if not decisions:
        return None
    views, end = ViewBatch.of([view for view, _ in decisions]), hand.positions[-1]
    rewards = rewards_of(end) if end.hand_over else np.full(end.rules.teams, np.nan, np.float32)
    return Dataset(
        views.observation(),
        views.action_mask(),
        np.array([action for _, action in decisions], np.int64),
        views.seat,
        rewards[views.seat % end.rules.teams],
        np.full(len(views), game),
        np.full(len(views), number),
    )
