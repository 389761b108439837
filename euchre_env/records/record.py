"""A game as it is stored: the deals and the moves, as far as they are known."""

from collections.abc import Iterable
from dataclasses import dataclass

from euchre_env.engine.action import Action
from euchre_env.engine.game import Game
from euchre_env.engine.rules import Rules

Cards = tuple[Action, ...]


@dataclass(frozen=True)
class HandRecord:
    """A real game's record often leaves cards out, so `hands` may be short, and a discard None."""

    dealer: int
    hands: tuple[Cards, ...]  # by seat, as dealt
    upcard: Action | None
    piles: tuple[tuple[Cards, ...], ...]  # by seat, (face down, face up); for two players only
    moves: tuple[Action | None, ...]

    @classmethod
    def of(cls, game: Game) -> "HandRecord":
        """The game's current hand, finished or not."""
        deal = game.deal
        return cls(
            dealer=deal["dealer"],
            hands=tuple(map(cards_of, deal["hands"])),
            upcard=Action.parse(deal["upcard"]) if "upcard" in deal else None,
            piles=tuple(tuple(map(cards_of, row)) for row in deal.get("piles", ())),
            moves=tuple(move.action for move in game.history),
        )


@dataclass(frozen=True)
class GameRecord:
    rules: Rules
    players: tuple[str, ...]  # by seat
    hands: tuple[HandRecord, ...]
    start_score: tuple[int, ...]  # by team
    title: str = ""


def cards_of(texts: Iterable[str]) -> Cards:
    return tuple(map(Action.parse, texts))
