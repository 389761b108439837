"""Actions as people read and write them."""

import re
import reprlib
from contextlib import suppress
from enum import IntEnum
from functools import lru_cache
from operator import index
from typing import Any

import numpy as np

from euchre_env.engine.core.bits import members
from euchre_env.engine.core.cards import CALL, NUM_ACTIONS, NUM_CARDS, POWER, RANKS, SUIT_OF, SUITS
from euchre_env.engine.rules_text import RANK_NAMES
from euchre_env.errors import IllegalActionError


class Action(IntEnum):
    """A card to play or discard, or a bid. Its number is its place in an action mask.

    Names cannot start with a digit, so nines, eights and sevens are `N`, `E` and `S`.
    """

    AC, AD, AH, AS = 0, 1, 2, 3
    KC, KD, KH, KS = 4, 5, 6, 7
    QC, QD, QH, QS = 8, 9, 10, 11
    JC, JD, JH, JS = 12, 13, 14, 15
    TC, TD, TH, TS = 16, 17, 18, 19
    NC, ND, NH, NS = 20, 21, 22, 23
    EC, ED, EH, ES = 24, 25, 26, 27
    SC, SD, SH, SS = 28, 29, 30, 31
    PASS = 32
    CLUBS, DIAMONDS, HEARTS, SPADES = 33, 34, 35, 36
    ALONE = 37
    PARTNER = 38

    @classmethod
    def parse(cls, value: Any) -> "Action":
        """Read an action, its number, or text such as `JH`, `10s`, `J♥` or `pass`.

        An array of one element, as some trainers give, stands for that element.

        Raises:
            IllegalActionError: It is none of those.
        """
        if type(value) in _NUMBERS and 0 <= value < NUM_ACTIONS:
            return ACTIONS[value]
        if type(value) is str and value in _BY_TEXT:
            return _BY_TEXT[value]
        if set(getattr(value, "shape", None) or ()) == {1}:
            value = value.item()
        if isinstance(value, str):
            text = value.translate(_SYMBOLS).upper().replace("10", "T")
            if text in _BY_TEXT:
                return _BY_TEXT[text]
        elif not isinstance(value, bool):
            with suppress(TypeError):
                if 0 <= index(value) < NUM_ACTIONS:
                    return ACTIONS[index(value)]
        raise IllegalActionError(
            f"{reprlib.repr(value)} is not an action. Give a card such as 'JH' or 'TS', 'pass', "
            f"a suit such as 'hearts', 'alone', 'partner', or a number from 0 to {NUM_ACTIONS - 1}."
        )

    @classmethod
    def _missing_(cls, value: object) -> "Action":
        return cls.parse(value)

    @property
    def is_card(self) -> bool:
        """Whether this is a card, and not a bid."""
        return self < NUM_CARDS

    @property
    def rank(self) -> str:
        """A card's rank, one of `AKQJT987`."""
        return RANKS[self._card() // 4]

    def suit(self, trump: "Action | None" = None) -> "Action":
        """A card's suit, as the action that calls it. Given trump, the left bower is a trump."""
        suit = self._card() % 4 if trump is None else SUIT_OF.item(_suit_of(trump), self._card())
        return ACTIONS[CALL + suit]

    def power(self, trump: "Action") -> int:
        """A sort key for cards: any trump is above any plain card, and then rank decides."""
        return POWER.item(_suit_of(trump), self._card())

    def _card(self) -> int:
        if not self.is_card:
            raise IllegalActionError(f"'{self}' is not a card, so it has no rank or suit.")
        return int(self)

    def __str__(self) -> str:
        return RANKS[self // 4] + SUITS[self % 4] if self.is_card else self.name.lower()

    def __repr__(self) -> str:
        return f"Action({str(self)!r})"

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __bool__(self) -> bool:
        # Otherwise `if view.upcard:` would overlook the ace of clubs, which is number 0.
        return True


ACTIONS = tuple(Action)
_NUMBERS = Action, int, np.int64  # what nearly every move comes as
_BY_TEXT = {text: action for action in Action for text in (str(action), str(action).upper())}
_BY_TEXT |= dict(zip(SUITS, ACTIONS[CALL:], strict=False))
_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2, " \t\r\n\ufe0e\ufe0f")
_RANKS = {name: rank for rank, name in RANK_NAMES.items()}
_IN_FULL = re.compile(
    rf"\b(?:the +)?({'|'.join(_RANKS)}|10|[{RANKS}]) +(?:of +)?(club|diamond|heart|spade)s?\b", re.I
)


def abbreviated(text: str) -> str:
    """With any card that is spelt out, as in "the jack of hearts", as `parse` reads it."""
    return _IN_FULL.sub(lambda card: _RANKS.get(card[1].lower(), card[1]) + card[2][0], text)


def _suit_of(trump: Any) -> int:
    call = trump if type(trump) is Action or trump is None else Action.parse(trump)
    if call is None or not 0 <= (suit := call - CALL) < len(SUITS):
        raise IllegalActionError(
            f"trump must be a suit such as Action.HEARTS, not {trump}. "
            "A view's trump is None until someone calls, and a card's suit is card.suit()."
        )
    return suit


@lru_cache(2**14)
def actions_in(mask: int) -> tuple[Action, ...]:
    """The actions in a mask, in order of number."""
    return tuple([ACTIONS[number] for number in members(int(mask))])


def spell(actions: tuple[Action, ...]) -> str:
    """Actions as a line of text."""
    return " ".join(map(str, actions))
