"""A game as it is stored: the deals and the moves, as far as they are known."""

from collections.abc import Iterable
from dataclasses import dataclass

from euchre_env.engine import Action, Game, Rules
from euchre_env.engine.partial.completion import Cards, PartialHand


@dataclass(frozen=True)
class HandRecord(PartialHand):
    """One deal, and the moves made in it. A real game's record often leaves cards out.

    Attributes:
        dealer: The dealer's seat.
        hands: By seat, the cards as dealt, as far as they are known.
        upcard: None in a game that turns up no card.
        piles: With two players, by seat, each pile's face-down and face-up card.
        moves: Every action in order. None stands for a discard that nobody noted.
        replaced: The places in `moves` of any that `on_illegal` made for an agent.
        went_on: The hand was played on past `moves`, from a card that nobody noted.
    """

    replaced: tuple[int, ...] = ()
    went_on: bool = False

    @classmethod
    def of(cls, game: Game, replaced: Iterable[int] = ()) -> "HandRecord":
        """The game's current hand, finished or not."""
        deal = game.deal
        return cls(
            dealer=deal["dealer"],
            hands=tuple(map(cards_of, deal["hands"])),
            upcard=Action.parse(deal["upcard"]) if "upcard" in deal else None,
            piles=tuple(tuple(map(cards_of, row)) for row in deal.get("piles", ())),
            moves=tuple(move.action for move in game.history),
            replaced=tuple(replaced),
        )


@dataclass(frozen=True)
class GameRecord:
    """A match, or part of one.

    Attributes:
        rules: The game.
        players: A name for each seat.
        hands: In the order played.
        start_score: By team, before the first of them.
        title: Any text.
        hand_limit: The number of hands that ends the game, or 0 if only the score does.
    """

    rules: Rules
    players: tuple[str, ...]
    hands: tuple[HandRecord, ...]
    start_score: tuple[int, ...]
    title: str = ""
    hand_limit: int = 0


def cards_of(texts: Iterable[str]) -> Cards:
    return tuple(map(Action.parse, texts))
