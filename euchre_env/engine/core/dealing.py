"""Starting a match, dealing its hands, and taking a hand back to its deal."""

from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.jit import compiled, kernel
from euchre_env.engine.core.rng import below, fork, pick
from euchre_env.engine.core.state import (
    HAND_OVER,
    MAX_MOVES,
    MAX_SEATS,
    MAX_TEAMS,
    MAX_TRICKS,
    NAME_TRUMP,
    ORDER_UP,
    PILES,
    Array,
    RulesRecord,
    State,
    new_states,
)

# A match's key forks into hands 0, 1, 2... and into these.
FIRST_DEALER = -1
NEXT_MATCH = -2
FIRST_SCORE = -3  # for a hand that is dealt as if in mid-match


@compiled
def start_match(rules: RulesRecord, state: State, key: int) -> None:
    state.key = key
    state.hands_played = 0
    state.winner = NONE
    for team in range(MAX_TEAMS):
        state.score[team] = 0
    state.dealer = below(fork(key, FIRST_DEALER), rules.seats)
    deal(rules, state)


@compiled
def next_hand(rules: RulesRecord, state: State) -> None:
    state.dealer = rules.left[state.dealer]
    deal(rules, state)


@compiled
def deal(rules: RulesRecord, state: State) -> None:
    clear_table(state)
    key = fork(state.key, state.hands_played)
    deck = rules.deck
    for seat in range(rules.seats):
        state.hand_sizes[seat] = rules.hand_size
        for drawn in range(rules.tricks):
            card = pick(fork(key, seat * rules.tricks + drawn), deck)
            deck ^= 1 << card
            pile = drawn - rules.hand_size
            if pile < 0:
                state.hands[seat] |= 1 << card
            elif pile < PILES:
                state.bottoms[seat, pile] = card
            else:
                state.tops[seat, pile - PILES] = card
                state.face_up[seat] |= 1 << card
    if rules.turns_upcard:
        state.upcard = pick(fork(key, rules.deck_size), deck)
    open_bidding(rules, state)


@compiled
def open_bidding(rules: RulesRecord, state: State) -> None:
    state.phase = ORDER_UP if rules.turns_upcard else NAME_TRUMP
    state.seat = rules.left[state.dealer]


@compiled
def clear_table(state: State) -> None:
    """Forget the last hand, keeping the match."""
    for seat in range(MAX_SEATS):
        state.hands[seat] = state.face_up[seat] = state.voids[seat] = state.played_by[seat] = 0
    for trick in range(MAX_TRICKS):
        state.played_in[trick] = 0
    for team in range(MAX_TEAMS):
        state.tricks[team] = state.points[team] = 0
    for pile in range(PILES):
        state.tops[0, pile] = state.bottoms[0, pile] = NONE
        state.tops[1, pile] = state.bottoms[1, pile] = NONE
    for move in range(MAX_MOVES):
        state.moves[move] = state.movers[move] = NONE
    state.upcard = state.discard = state.trump = state.maker = state.lone_defender = NONE
    state.led_suit = state.best_card = state.best_seat = NONE
    state.played = state.move_count = state.passes = state.sitting_out = 0
    state.trick_size = state.tricks_played = 0
    state.picked_up = state.alone = False
    state.first_play = MAX_MOVES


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
