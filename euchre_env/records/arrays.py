"""Recorded games as arrays, for imitation and offline learning."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from euchre_env.agents.neural.encoder import Encoder, EncoderSource, make_encoder
from euchre_env.engine import Array, GameBatch, ViewBatch
from euchre_env.engine.core.bits import mask_of
from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.state import MAX_MOVES, concatenated
from euchre_env.engine.view_batch import joined, records_of
from euchre_env.errors import EuchreError
from euchre_env.records.storage import replays_in

_HANDS_AT_ONCE = 64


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
    player: Array  # object [n], the name of whoever made the move
    replaced: Array  # bool [n], whether `on_illegal` made it for them
    features: Array  # with an encoder: float32 [n, inputs]
    output: Array  # int64 [n], the output that stands for the move, or -1 if none does
    output_mask: Array  # bool [n, outputs], the outputs that were legal


def load_arrays(path: str | Path, encoder: EncoderSource | None = None) -> Dataset:
    """Every move in a game file, but for those whose player's cards the file does not give.

    Args:
        path: The file.
        encoder: As for `make_encoder`. It adds `features`, `output` and `output_mask`.

    Raises:
        EuchreError: The file cannot be read, has no such move, or mixes games of different sizes.
    """
    # Each column grows in place, as joining pieces would hold every row twice.
    data: dict[str, bytearray] = defaultdict(bytearray)
    kinds: dict[str, Any] = {}
    players: dict[str, int] = {}
    encoder_for = cache(lambda rules: None if encoder is None else make_encoder(encoder, rules))
    for rules, hands in groupby(_hands_in(path), lambda hand: hand.views.rules):
        while piece := list(islice(hands, _HANDS_AT_ONCE)):
            for name, column in _arrays_of(piece, encoder_for(rules), players).items():
                if kinds.setdefault(name, kind := (column.dtype, column.shape[1:])) != kind:
                    raise EuchreError(
                        f"{path} mixes games with different seats or decks. Keep them apart."
                    )
                data[name] += column.tobytes()
    if not data:
        raise EuchreError(f"{path} has no move whose player's cards are known. Use finished hands.")
    columns = {name: np.frombuffer(data[name], kind) for name, kind in kinds.items()}
    columns["player"] = np.array([*players], object)[columns["player"]]
    dataset = Dataset(*map(columns.pop, Dataset._fields))
    vars(dataset).update(columns)
    return dataset


class _Hand(NamedTuple):
    views: ViewBatch
    end: Array  # its last state
    players: tuple[str, ...]
    numbers: tuple[int, ...]  # its `game`, `hand`, `deal` and `rotation`
    replaced: tuple[int, ...]


def _hands_in(path: str | Path) -> Iterator[_Hand]:
    deals: dict[Any, int] = {}
    times_played: Counter[int] = Counter()
    for game, replayed in enumerate(replays_in(path)):
        record = replayed.record
        cards = [(h.dealer, *map(frozenset, h.hands), h.piles) for h in record.hands[:1]]
        deal = deals.setdefault((record.title, *cards), len(deals))
        for number, (hand, given) in enumerate(zip(replayed.hands, record.hands, strict=True)):
            if len(views := hand.views()):
                numbers = game, number, deal, times_played[deal]
                yield _Hand(views, hand.states[-1:], record.players, numbers, given.replaced)
        times_played[deal] += 1


def _arrays_of(
    hands: list[_Hand], encoder: Encoder | None, players: dict[str, int]
) -> dict[str, Array]:
    """`players` numbers each name as it is first met."""
    views = joined([hand.views for hand in hands])
    ends = GameBatch(views.rules, concatenated([hand.end for hand in hands]))
    own = np.repeat(np.arange(len(hands)), [len(hand.views) for hand in hands])  # each row's hand
    turns = records_of(views)["move_count"]
    actions = ends.states["moves"][own, turns].astype(np.int64)
    rewards = np.where(ends.hand_over[:, None], ends.rewards(), np.nan)
    seated = np.array([[players.setdefault(p, len(players)) for p in h.players] for h in hands])
    replaced = np.array([mask_of(n for n in h.replaced if n < MAX_MOVES) for h in hands])
    numbers = np.array([hand.numbers for hand in hands])[own].T
    columns = dict(zip(("game", "hand", "deal", "rotation"), numbers, strict=True)) | {
        "observation": views.observation(),
        "action_mask": views.action_mask(),
        "action": actions,
        "seat": views.seat,
        "reward": rewards[own, views.seat % views.rules.teams],
        "player": seated[own, views.seat],
        "replaced": replaced[own] >> turns & 1 == 1,
    }
    if encoder:
        features, offered = encoder.encode(views)
        is_made = offered == actions[:, None]
        output = np.where(is_made.any(1), is_made.argmax(1), NONE)
        columns |= {"features": features, "output": output, "output_mask": offered != NONE}
    return columns
