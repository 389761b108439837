"""How a beginner plays."""

from euchre_env.engine.core.bits import count, last
from euchre_env.engine.core.cards import BEATEN_BY, CALL, NONE, PASS, SUIT_CARDS, strongest, weakest
from euchre_env.engine.core.jit import compiled
from euchre_env.engine.core.knowledge import own_cards
from euchre_env.engine.core.moves import legal_moves
from euchre_env.engine.core.state import DISCARD, NAME_TRUMP, ORDER_UP, PLAY, RulesRecord, State


@compiled
def choose_simply(rules: RulesRecord, view: State) -> int:
    legal = legal_moves(rules, view)
    if view.phase <= NAME_TRUMP:
        return call_longest_suit(rules, view, legal)
    if view.phase == DISCARD:
        return weakest(legal, view.trump)
    if view.phase != PLAY:
        return last(legal)  # `partner`, unless the rules force a loner
    if view.trick_size == 0:
        return strongest(legal, view.trump)
    winners = legal & BEATEN_BY[view.trump, view.best_card]
    return weakest(winners if winners else legal, view.trump)


@compiled
def call_longest_suit(rules: RulesRecord, view: State, legal: int) -> int:
    cards = own_cards(view)
    if view.phase == ORDER_UP and view.seat == view.dealer:
        cards |= 1 << view.upcard
    longest, most = NONE, -1
    for suit in range(4):
        trumps = count(cards & SUIT_CARDS[suit, suit])
        if legal >> (CALL + suit) & 1 and trumps > most:
            longest, most = suit, trumps
    enough = 5 if rules.piles else rules.majority  # with piles it sees eight cards of its twelve
    return CALL + longest if most >= enough or not legal >> PASS & 1 else PASS
