"""How `heuristic` bids and discards. Strength is counted in hundredths of a trick."""

import numpy as np

from euchre_env.agents.scripted.heuristic_play import spare_card
from euchre_env.engine import Array
from euchre_env.engine.core.bits import count, first
from euchre_env.engine.core.cards import (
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
from euchre_env.engine.core.jit import compiled
from euchre_env.engine.core.knowledge import buried_cards, own_cards
from euchre_env.engine.core.moves import legal_moves, ordered_partner_up
from euchre_env.engine.core.scoring import euchre_price
from euchre_env.engine.core.seats import are_partners
from euchre_env.engine.core.state import (
    DEFEND_ALONE,
    DISCARD,
    GO_ALONE,
    MAX_SEATS,
    ORDER_UP,
    RulesRecord,
    State,
)

TRUMP_WORTH = np.array([100, 80, 66, 58, 53, 50, 48, 46, 45])  # by how many trumps outrank it
ACE_WORTH = np.array([0, 50, 45, 35, 25, 20, 20, 20, 20])  # by the length of its suit
KING_WORTH, KING_WITH_ACE_WORTH = 12, 28
VOID_WORTH = 16  # given a second trump to ruff with
NEXT_BONUS = 20

# The strength that a bid needs, by the seat's role: it has the first lead, partners the dealer,
# does neither, or deals. For each number of seats there is a row for a euchre that costs 2, and one
# for a euchre that costs 4. They are the best found against this agent itself.
LEADS, PARTNERS_DEALER, NEITHER, DEALS = range(4)


def _by_seats(rows: dict[int, tuple[list[int], list[int]]]) -> Array:
    return np.array([rows.get(seats, ([0] * 4, [0] * 4)) for seats in range(MAX_SEATS + 1)])


TO_ORDER_UP = _by_seats(
    {
        3: ([240, 0, 250, 230], [270, 0, 280, 260]),
        4: ([260, 180, 210, 190], [260, 210, 250, 230]),
        6: ([260, 210, 220, 180], [260, 210, 240, 230]),
    }
)
TO_NAME_TRUMP = _by_seats(
    {
        2: ([300, 0, 0, 0], [300, 0, 0, 0]),
        3: ([230, 0, 250, 250], [260, 0, 280, 280]),
        4: ([130, 130, 160, 190], [230, 240, 220, 230]),
        6: ([190, 190, 160, 190], [240, 250, 230, 230]),
    }
)
TO_GO_ALONE = _by_seats(
    {
        4: ([260, 280, 270, 270], [260, 290, 290, 270]),
        6: ([290, 300, 300, 300], [290, 300, 310, 300]),
    }
)
TO_DEFEND_ALONE = 270
TO_CALL_ON_THREE_CARDS = 60  # two seats, where the first lead is worth nearly a trick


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
    """The strength to call on."""
    if rules.tricks == 3:
        return TO_CALL_ON_THREE_CARDS * (2 if view.phase == ORDER_UP else 1)
    if view.phase != ORDER_UP:
        return threshold(TO_NAME_TRUMP, rules, view)
    usual = threshold(TO_ORDER_UP, rules, view)
    if rules.canadian_loner and role(rules, view) == PARTNERS_DEALER:
        return (usual + threshold(TO_GO_ALONE, rules, view)) / 2
    return usual


@compiled
def threshold(table: Array, rules: RulesRecord, view: State) -> float:
    """It rises by the same step each time that the price of a euchre doubles."""
    at_two = table[rules.seats, 0, role(rules, view)]
    at_four = table[rules.seats, 1, role(rules, view)]
    doublings = 0.0 if rules.scores_tricks else np.log2(euchre_price(rules, view, 1) / 2)
    return at_two + (at_four - at_two) * doublings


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
    cards, gone = own_cards(view), buried_cards(view) | ~rules.deck
    if rules.piles:
        theirs = view.face_up[rules.left[view.seat]]
        return strength(cards, trump, gone) - strength(theirs, trump, gone) // 2
    if view.phase != ORDER_UP and not view.picked_up:
        return strength(cards, trump, gone)
    if view.seat == view.dealer:
        return strength_after_discard(cards | 1 << view.upcard, trump, ~rules.deck)
    # A lone player's partner takes the up card out of play.
    if view.phase == GO_ALONE and ordered_partner_up(rules, view):
        return strength(cards, trump, 1 << view.upcard | ~rules.deck)
    upcard = TRUMP_WORTH[count(BEATEN_BY[trump, view.upcard] & rules.deck)]
    helps = are_partners(rules, view.seat, view.dealer)
    return strength(cards, trump, gone) + (upcard // 3 if helps else -upcard // 2)


@compiled
def strength_after_discard(cards: int, trump: int, gone: int) -> int:
    best, untried = 0, cards
    while untried:
        best = max(best, strength(cards ^ 1 << first(untried), trump, gone | 1 << first(untried)))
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
