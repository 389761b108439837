"""Recorded games as arrays, for imitation and offline learning."""

from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from euchre_env.agents.neural.encoder import Encoder, EncoderSource, make_encoder
from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.state import Array
from euchre_env.engine.game import rewards_of
from euchre_env.engine.view_batch import ViewBatch, records_of
from euchre_env.errors import EuchreError
from euchre_env.records.replaying import Replay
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
    encoder_for = cache(lambda rules: None if encoder is None else make_encoder(encoder, rules))
    deals: dict[Any, int] = {}
    players: dict[str, int] = {}
    times_played: Counter[int] = Counter()
    for game, replayed in enumerate(replays_in(path)):
        record = replayed.record
        cards = [(h.dealer, *map(frozenset, h.hands), h.piles) for h in record.hands[:1]]
        deal = deals.setdefault((record.title, *cards), len(deals))
        about = {"game": game, "deal": deal, "rotation": times_played[deal]}
        times_played[deal] += 1
        seated = np.array([players.setdefault(name, len(players)) for name in record.players])
        for hand in range(len(record.hands)):
            if not (columns := _arrays_of(replayed, hand, encoder_for(record.rules))):
                continue
            columns["player"] = seated[columns["seat"]]
            for name, number in (about | {"hand": hand}).items():
                columns[name] = np.full(len(columns["seat"]), number)
            for name, column in columns.items():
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


def _arrays_of(game: Replay, number: int, encoder: Encoder | None) -> dict[str, Array]:
    hand, record = game.hands[number], game.record
    decisions = list(hand.decisions())
    if not decisions:
        return {}
    views, end = ViewBatch.of([view for view, _ in decisions]), hand.positions[-1]
    rewards = rewards_of(end) if end.hand_over else np.full(end.rules.teams, np.nan, np.float32)
    actions = np.array([action for _, action in decisions], np.int64)
    columns = {
        "observation": views.observation(),
        "action_mask": views.action_mask(),
        "action": actions,
        "seat": views.seat,
        "reward": rewards[views.seat % end.rules.teams],
        "replaced": np.isin(records_of(views)["move_count"], record.hands[number].replaced),
    }
    if encoder:
        features, offered = encoder.encode(views)
        is_made = offered == actions[:, None]
        output = np.where(is_made.any(1), is_made.argmax(1), NONE)
        columns |= {"features": features, "output": output, "output_mask": offered != NONE}
    return columns
