"""Taking a hand back to its deal."""

from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.dealing import clear_table, open_bidding
from euchre_env.engine.core.jit import kernel
from euchre_env.engine.core.state import HAND_OVER, Array, RulesRecord, new_states


def rewound(rules: RulesRecord, states: Array) -> Array:
    """Copies of `states`, each with the cards and the score that it had before its first bid."""
    starts = new_states(len(states))
    _rewind(rules, states, starts)
    return starts


@kernel
def _rewind(rules: RulesRecord, states: Array, starts: Array) -> None:
    for game in range(len(states)):
        starts[game] = states[game]
        now, start = states[game], starts[game]
        clear_table(start)
        if now.phase == HAND_OVER:
            start.hands_played -= 1
            start.winner = NONE
            for team in range(rules.teams):
                start.score[team] -= now.points[team]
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
