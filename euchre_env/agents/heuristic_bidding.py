"""How the club player bids and discards. Strength is counted in hundredths of a trick."""

import numpy as np

from euchre_env.agents.heuristic_play import spare_card
from euchre_env.engine.bits import count, first
from euchre_env.engine.cards import (
    ALONE,
    BEATEN_BY,
    CALL,
    NONE,
    PARTNER,
    PASS,
    SUIT_CARDS,
    SUIT_OF,
    next_suit,
)
from euchre_env.engine.jit import compiled
from euchre_env.engine.knowledge import buried_cards, own_cards
from euchre_env.engine.moves import legal_moves, ordered_partner_up
from euchre_env.engine.scoring import euchre_price
from euchre_env.engine.seats import are_partners
from euchre_env.engine.state import (
    DEFEND_ALONE,
    DISCARD,
    GO_ALONE,
    ORDER_UP,
    Array,
    RulesRecord,
    State,
)

TRUMP_WORTH = np.array([100, 80, 66, 58, 53, 50, 48, 46, 45])  # by how many trumps outrank it
ACE_WORTH = np.array([0, 50, 45, 35, 25, 20, 20, 20, 20])  # by the length of its suit
KING_WORTH, KING_WITH_ACE_WORTH = 12, 28
VOID_WORTH = 16  # given a second trump to ruff with
NEXT_BONUS = 20

# The strength to call on when a euchre costs 2. A row is a number of seats, from two to six, and a
# column is the seat's role: it has the first lead, partners the dealer, does neither, or deals.
LEADS, PARTNERS_DEALER, NEITHER, DEALS = range(4)
TO_ORDER_UP = np.array([[0] * 4, [250] * 4, [200] * 4, [0] * 4, [200] * 4])
TO_NAME_TRUMP = np.array([[200] * 4, [250] * 4, [190] * 4, [0] * 4, [190] * 4])
TO_GO_ALONE = np.array([[0] * 4, [0] * 4, [290] * 4, [0] * 4, [330] * 4])
CAUTION = 35  # added each time that the price of a euchre doubles
TO_DEFEND_ALONE = 270


@compiled
def choose_bid(rules: RulesRecord, view: State) -> int:
    legal = legal_moves(rules, view)
    if view.phase == DISCARD:
        return spare_card(rules, view, legal)
    if view.phase == GO_ALONE:
        strong = prospects(rules, view, view.trump) >= threshold(TO_GO_ALONE, rules, view)
        return ALONE if strong or not legal >> PARTNER & 1 else PARTNER
    if view.phase == DEFEND_ALONE:
        pays_more = rules.lone_defence_points > euchre_price(rules, view, 1)
        strong = prospects(rules, view, view.trump) >= TO_DEFEND_ALONE
        return ALONE if strong and pays_more else PARTNER

    best_suit, best = NONE, -np.inf
    for suit in range(4):
        if legal >> (CALL + suit) & 1:
            strength = prospects(rules, view, suit) + next_bonus(rules, view, suit)
            if strength > best:
                best_suit, best = suit, strength
    return CALL + best_suit if best >= needed(rules, view) or not legal >> PASS & 1 else PASS


@compiled
def needed(rules: RulesRecord, view: State) -> float:
    """The strength to call on. It rises with what a euchre would cost."""
    caution = CAUTION * np.log2(euchre_price(rules, view, 1) / 2)
    if view.phase != ORDER_UP:
        return threshold(TO_NAME_TRUMP, rules, view) + caution
    usual = threshold(TO_ORDER_UP, rules, view)
    if rules.canadian_loner and role(rules, view) == PARTNERS_DEALER:
        return (usual + threshold(TO_GO_ALONE, rules, view)) / 2 + caution
    return usual + caution


@compiled
def threshold(table: Array, rules: RulesRecord, view: State) -> int:
    return table[rules.seats - 2, role(rules, view)]


@compiled
def role(rules: RulesRecord, view: State) -> int:
    if view.seat == view.dealer:
        return DEALS
    if are_partners(rules, view.seat, view.dealer):
        return PARTNERS_DEALER
    return LEADS if view.seat == rules.left[view.dealer] else NEITHER


@compiled
def next_bonus(rules: RulesRecord, view: State, suit: int) -> int:
    """Dealers who turn a card down are short of its colour's jacks, so their foes call "next"."""
    if view.phase == ORDER_UP or view.upcard == NONE:
        return 0
    is_next = suit == next_suit(view.upcard & 3)
    return NEXT_BONUS if is_next != are_partners(rules, view.seat, view.dealer) else 0


@compiled
def prospects(rules: RulesRecord, view: State, trump: int) -> int:
    """The seat's strength in a suit, allowing for the up card and for cards on the table."""
    cards, gone = own_cards(view), buried_cards(view)
    if rules.piles:
        theirs = view.face_up[rules.left[view.seat]]
        return strength(cards, trump, gone) - strength(theirs, trump, gone) // 2
    if view.phase != ORDER_UP and not view.picked_up:
        return strength(cards, trump, gone)
    if view.seat == view.dealer:
        return strength_after_discard(cards | 1 << view.upcard, trump)
    # A lone player's partner takes the up card out of play.
    if view.phase == GO_ALONE and ordered_partner_up(rules, view):
        return strength(cards, trump, 1 << view.upcard)
    upcard = TRUMP_WORTH[count(BEATEN_BY[trump, view.upcard])]
    helps = are_partners(rules, view.seat, view.dealer)
    return strength(cards, trump, gone) + (upcard // 3 if helps else -upcard // 2)


@compiled
def strength_after_discard(cards: int, trump: int) -> int:
    best, untried = 0, cards
    while untried:
        best = max(best, strength(cards ^ 1 << first(untried), trump, 1 << first(untried)))
        untried &= untried - 1
    return best


@compiled
def strength(cards: int, trump: int, gone: int) -> int:
    """What `cards` are worth, once those that are `gone` have promoted the ones below them."""
    total = 0
    if count(cards & SUIT_CARDS[trump, trump]) >= 2:
        for suit in range(4):
            total += 0 if cards & SUIT_CARDS[trump, suit] else VOID_WORTH
    rest = cards
    while rest:
        card = first(rest)
        rest &= rest - 1
        suit = SUIT_CARDS[trump, SUIT_OF[trump, card]]
        higher = BEATEN_BY[trump, card] & suit & ~gone
        if SUIT_OF[trump, card] == trump:
            total += TRUMP_WORTH[count(higher)]
        elif not higher:
            total += ACE_WORTH[count(cards & suit)]
        elif count(higher) == 1:
            total += KING_WITH_ACE_WORTH if higher & cards else KING_WORTH
    return total
