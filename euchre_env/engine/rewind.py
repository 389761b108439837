"""Taking a hand back to its deal."""

from euchre_env.engine.cards import NONE
from euchre_env.engine.dealing import clear_table, open_bidding
from euchre_env.engine.jit import kernel
from euchre_env.engine.state import Array, RulesRecord


@kernel
def rewind(rules: RulesRecord, states: Array, starts: Array) -> None:
    """Set `starts` to each of `states` before its first bid. No hand may be over."""
    for game in range(len(states)):
        starts[game] = states[game]
        now, start = states[game], starts[game]
        clear_table(start)
        start.upcard = now.upcard
        dealt_elsewhere = 0 if now.upcard == NONE else 1 << now.upcard
        for pile in range(rules.piles):
            for seat in range(2):
                top = start.tops[seat, pile] = now.tops[seat, pile]
                bottom = start.bottoms[seat, pile] = now.bottoms[seat, pile]
                start.face_up[seat] |= 1 << top
                dealt_elsewhere |= 1 << top | 1 << bottom
        for seat in range(rules.seats):
            buried = 1 << now.discard if seat == now.dealer and now.discard != NONE else 0
            start.hands[seat] = (now.hands[seat] | now.played_by[seat] | buried) & ~dealt_elsewhere
            start.hand_sizes[seat] = rules.hand_size
        open_bidding(rules, start)
