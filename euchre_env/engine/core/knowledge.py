"""What a seat may know. Everything that an agent or a person is shown starts from `conceal`."""

from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.jit import compiled
from euchre_env.engine.core.moves import legal_moves
from euchre_env.engine.core.state import MAX_SEATS, ORDER_UP, RulesRecord, State


@compiled
def conceal(rules: RulesRecord, view: State, viewer: int, all_cards: bool) -> None:
    """Turn a copy of a state into `viewer`'s view. Even `all_cards` shows no later deal."""
    view.key = 0
    view.viewer = viewer
    view.all_cards = all_cards
    if all_cards:
        return
    for seat in range(MAX_SEATS):
        view.hands[seat] = view.hands[seat] if seat == viewer else 0
    if view.discard != NONE and viewer != view.dealer:
        view.discard = view.moves[view.first_play - 1] = NONE
    for pile in range(rules.piles):
        for seat in range(2):
            if not view.played >> view.tops[seat, pile] & 1:
                view.bottoms[seat, pile] = NONE


@compiled
def viewer_moves(rules: RulesRecord, view: State) -> int:
    """The viewer's legal actions: none off turn, as another seat's would give its cards away."""
    return legal_moves(rules, view) if view.seat == view.viewer else 0


@compiled
def own_cards(view: State) -> int:
    """The viewer's hand and face-up table cards."""
    return view.hands[view.viewer] | view.face_up[view.viewer]


@compiled
def buried_cards(view: State) -> int:
    """The cards known to be out of play: an up card turned down, or the viewer's discard."""
    if view.discard != NONE:
        return 1 << view.discard
    turned_down = view.upcard != NONE and not view.picked_up and view.phase != ORDER_UP
    return 1 << view.upcard if turned_down else 0


@compiled
def unseen_cards(rules: RulesRecord, view: State) -> int:
    """The cards that the viewer has not set eyes on in this hand."""
    seen = own_cards(view) | view.played | view.face_up[0] | view.face_up[1] | buried_cards(view)
    if view.upcard != NONE:
        seen |= 1 << view.upcard
    return rules.deck & ~seen


@compiled
def dealers_upcard(view: State) -> int:
    """The up card, as a mask, while the dealer has taken it and has yet to play it."""
    return 1 << view.upcard & ~view.played & ~buried_cards(view) if view.picked_up else 0
