"""A player who bids by a point count, and plays by proverbs."""

from euchre_env.engine.core.bits import count, last
from euchre_env.engine.core.cards import (
    ALONE,
    BEATEN_BY,
    CALL,
    NONE,
    PASS,
    SUIT_CARDS,
    strongest,
    weakest,
)
from euchre_env.engine.core.jit import compiled
from euchre_env.engine.core.knowledge import own_cards
from euchre_env.engine.core.moves import legal_moves
from euchre_env.engine.core.seats import are_partners
from euchre_env.engine.core.state import DISCARD, GO_ALONE, NAME_TRUMP, PLAY, RulesRecord, State

ACES, JACKS = 0xF, 0xF000
TO_CALL, TO_GO_ALONE = 6, 8


@compiled
def choose_by_count(rules: RulesRecord, view: State) -> int:
    legal, trump = legal_moves(rules, view), view.trump
    if view.phase <= NAME_TRUMP:
        best, most = NONE, -1
        for suit in range(4):
            if legal >> (CALL + suit) & 1 and points(view, suit) > most:
                best, most = suit, points(view, suit)
        return CALL + best if most >= TO_CALL or not legal >> PASS & 1 else PASS
    if view.phase == GO_ALONE and points(view, trump) >= TO_GO_ALONE:
        return ALONE
    if view.phase < DISCARD:
        return last(legal)  # `partner`, unless the rules force a loner
    if view.phase == PLAY and view.trick_size == 0:  # the maker draws trumps; others cash aces
        suited = legal & SUIT_CARDS[trump, trump] if view.seat == view.maker else legal & ACES
        return strongest(suited, trump) if suited else weakest(legal, trump)
    if view.phase == DISCARD or are_partners(rules, view.seat, view.best_seat):
        return weakest(legal, trump)
    winners = legal & BEATEN_BY[trump, view.best_card]
    return strongest(winners, trump) if winners else weakest(legal, trump)


@compiled
def points(view: State, trump: int) -> int:
    """Three for a bower, two for any other trump, and one for a plain ace."""
    trumps = own_cards(view) & SUIT_CARDS[trump, trump]
    return 2 * count(trumps) + count(trumps & JACKS) + count(own_cards(view) & ACES & ~trumps)
