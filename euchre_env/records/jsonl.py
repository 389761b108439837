"""The project's own format: one game to a line. docs/records.md describes it."""

import json
from functools import lru_cache
from typing import Annotated, Any

from pydantic import Field

from euchre_env.engine import Action, Rules
from euchre_env.engine.partial.view_reading import Move
from euchre_env.errors import EuchreError
from euchre_env.records.record import GameRecord, HandRecord
from euchre_env.support.parsing import Fields, Whole, parse

FORMAT_VERSION = 1
_rules = lru_cache(Rules.parse)

Cards = Annotated[tuple[Move, ...], Field(max_length=5)]


class _Version(Fields):
    format: Annotated[Whole, Field(ge=1)]


class _Hand(Fields, extra="forbid"):
    dealer: Whole
    hands: Annotated[tuple[Cards, ...], Field(max_length=6)]
    upcard: Move | None = None
    piles: Annotated[tuple[tuple[Cards, ...], ...], Field(max_length=2)] = ()
    moves: Annotated[tuple[Move | None, ...], Field(max_length=100)]
    replaced: Annotated[
        tuple[Annotated[Whole, Field(ge=0, lt=100)], ...], Field(max_length=100)
    ] = ()
    went_on: bool = False


class _Game(_Version, extra="forbid"):
    rules: Annotated[str, Field(max_length=1000)]
    title: str = ""
    hand_limit: Annotated[Whole, Field(ge=0)] = 0
    players: tuple[str, ...]
    start_score: tuple[Annotated[Whole, Field(le=10**6)], ...]
    hands: Annotated[tuple[_Hand, ...], Field(fail_fast=True)]


def read_line(line: str) -> GameRecord:
    version = parse(_Version, line).format
    if version > FORMAT_VERSION:
        raise EuchreError(f"It is in format {version}, which is newer. Upgrade euchre-env.")
    game = parse(_Game, line)
    hands = tuple(HandRecord(**vars(hand)) for hand in game.hands)
    rules = _rules(game.rules)
    return GameRecord(rules, game.players, hands, game.start_score, game.title, game.hand_limit)


def line_of(record: GameRecord) -> str:
    game = {
        "format": FORMAT_VERSION,
        "rules": str(record.rules),
        "title": record.title,
        **({"hand_limit": record.hand_limit} if record.hand_limit else {}),
        "players": record.players,
        "start_score": record.start_score,
        "hands": [_fields_of(hand) for hand in record.hands],
    }
    return json.dumps(game, separators=(",", ":")) + "\n"


def _fields_of(hand: HandRecord) -> dict[str, Any]:
    unused = {
        name for name in ("upcard", "piles", "replaced", "went_on") if not getattr(hand, name)
    }
    return {name: _spelt(value) for name, value in vars(hand).items() if name not in unused}


def _spelt(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_spelt(item) for item in value]
    return str(value) if isinstance(value, Action) else value
