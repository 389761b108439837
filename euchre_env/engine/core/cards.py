"""How cards and actions are numbered, and how cards rank once trump is known.

A card is `rank * 4 + suit`, aces first, so the 24-card deck is the start of the 32-card one.
Playing or discarding a card is the action with the same number.
"""

import numpy as np

from euchre_env.engine.core.bits import first, mask_of
from euchre_env.engine.core.jit import compiled

RANKS = "AKQJT987"
SUITS = "CDHS"
JACK = RANKS.index("J")

NUM_CARDS = 32
PASS = 32
CALL = 33  # plus the suit
ALONE = 37
PARTNER = 38
NUM_ACTIONS = 39
NONE = -1  # no card, suit, seat or team


@compiled
def next_suit(suit: int) -> int:
    """The other suit of the same colour."""
    return 3 - suit


def _ranking(trump: int, suit: int) -> list[int]:
    """The cards that count as `suit`, strongest first."""
    bowers = [JACK * 4 + trump, JACK * 4 + next_suit(trump)]
    plain = [card for card in range(suit, NUM_CARDS, 4) if card not in bowers]
    return bowers + plain if suit == trump else plain


# Each table's first index is the trump suit.
RANKING = np.full((4, 4, 9), NONE)  # [suit, place]: the suit's cards, strongest first
SUIT_CARDS = np.zeros((4, 4), np.int64)  # [suit]: the same cards as a mask
SUIT_OF = np.zeros((4, NUM_CARDS), np.int64)  # [card]: the suit it counts as
PLACE = np.zeros((4, NUM_CARDS), np.int64)  # [card]: how many of its suit outrank it
POWER = np.zeros((4, NUM_CARDS), np.int64)  # [card]: orders trumps above plain cards, then by rank
BEATEN_BY = np.zeros((4, NUM_CARDS), np.int64)  # [card]: the cards that take a trick from it

for _trump, _suit in np.ndindex(4, 4):
    _cards = _ranking(_trump, _suit)
    _ruffs = [] if _suit == _trump else _ranking(_trump, _trump)
    RANKING[_trump, _suit, : len(_cards)] = _cards
    SUIT_CARDS[_trump, _suit] = mask_of(_cards)
    for _place, _card in enumerate(_cards):
        SUIT_OF[_trump, _card] = _suit
        PLACE[_trump, _card] = _place
        POWER[_trump, _card] = 16 - _place if _suit == _trump else 7 - _card // 4
        BEATEN_BY[_trump, _card] = mask_of(_cards[:_place] + _ruffs)


@compiled
def weakest(cards: int, trump: int) -> int:
    """The lowest plain card, or else the lowest trump."""
    choice = first(cards)
    while cards:
        if POWER[trump, first(cards)] < POWER[trump, choice]:
            choice = first(cards)
        cards &= cards - 1
    return choice


@compiled
def strongest(cards: int, trump: int) -> int:
    """The highest trump, or else the highest plain card."""
    choice = first(cards)
    while cards:
        if POWER[trump, first(cards)] > POWER[trump, choice]:
            choice = first(cards)
        cards &= cards - 1
    return choice
