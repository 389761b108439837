"""Where each card really is, as a target for learning. docs/observations.md lists the places."""

from euchre_env.engine.core.bits import first
from euchre_env.engine.core.cards import NUM_CARDS
from euchre_env.engine.core.jit import compiled, kernel
from euchre_env.engine.core.seats import clockwise
from euchre_env.engine.core.state import Array, RulesRecord, State

# These follow the seats' hands. The last two are pairs: the seat's own, and its opponent's.
OUT_OF_PLAY, PLAYED, FACE_DOWN, FACE_UP = 0, 1, 2, 4


@compiled
def write_places(rules: RulesRecord, state: State, viewer: int, row: Array) -> None:
    for card in range(NUM_CARDS):
        row[card] = rules.seats + OUT_OF_PLAY
    for seat in range(rules.seats):
        place = clockwise(viewer, seat, rules.seats)
        for pile in range(rules.piles):
            row[state.bottoms[seat, pile]] = rules.seats + FACE_DOWN + place
        _put(row, state.face_up[seat], rules.seats + FACE_UP + place)
        _put(row, state.hands[seat], place)
    _put(row, state.played, rules.seats + PLAYED)


@compiled
def _put(row: Array, cards: int, place: int) -> None:
    while cards:
        row[first(cards)] = place
        cards &= cards - 1


@kernel
def write_card_places(rules: RulesRecord, views: Array, rows: Array) -> None:
    for row in range(len(views)):
        write_places(rules, views[row], views[row].viewer, rows[row])
