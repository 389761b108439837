"""The course of a hand: what the seat on turn may do, and what follows when it does."""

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
)
from euchre_env.engine.core.jit import compiled
from euchre_env.engine.core.scoring import finish_hand
from euchre_env.engine.core.seats import are_partners, is_making, next_active
from euchre_env.engine.core.state import (
    DEFEND_ALONE,
    DISCARD,
    GO_ALONE,
    HAND_OVER,
    NAME_TRUMP,
    ORDER_UP,
    PLAY,
    RulesRecord,
    State,
)


@compiled
def legal_moves(rules: RulesRecord, state: State) -> int:
    """The mask of actions open to the seat on turn. Its own view is enough to tell."""
    seat = state.seat
    if state.phase == PLAY:
        cards = state.hands[seat] | state.face_up[seat]
        following = cards & SUIT_CARDS[state.trump, state.led_suit] if state.trick_size else 0
        return following if following else cards
    if state.phase == ORDER_UP:
        return 1 << PASS | 1 << (CALL + (state.upcard & 3))
    if state.phase == NAME_TRUMP:
        suits = 0b1111 ^ 1 << (state.upcard & 3) if rules.turns_upcard else 0b1111
        stuck = rules.stick_the_dealer and seat == state.dealer
        return suits << CALL if stuck else suits << CALL | 1 << PASS
    if state.phase == DISCARD:
        return state.hands[seat] if rules.discard_upcard else state.hands[seat] ^ 1 << state.upcard
    if state.phase == HAND_OVER:
        return 0
    if state.phase == GO_ALONE and rules.canadian_loner and ordered_partner_up(rules, state):
        return 1 << ALONE
    return 1 << ALONE | 1 << PARTNER


@compiled
def ordered_partner_up(rules: RulesRecord, state: State) -> bool:
    return state.picked_up and state.maker != state.dealer and is_making(rules, state, state.dealer)


@compiled
def make_move(rules: RulesRecord, state: State, action: int) -> None:
    """Carry out a legal action for the seat on turn."""
    state.moves[state.move_count] = action
    state.movers[state.move_count] = state.seat
    state.move_count += 1
    if state.phase == PLAY:
        play_card(rules, state, action)
    elif state.phase == DISCARD:
        state.hands[state.dealer] ^= 1 << action
        state.hand_sizes[state.dealer] -= 1
        state.discard = action
        start_play(rules, state)
    elif action == PASS:
        pass_bid(rules, state)
    elif state.phase <= NAME_TRUMP:
        call_trump(rules, state, action - CALL)
    elif state.phase == GO_ALONE:
        if action == ALONE:
            state.alone = True
            bench_partners(rules, state)
        ask_defenders(rules, state)
    elif action == ALONE:
        state.lone_defender = state.seat
        bench_partners(rules, state)
        ask_discard(rules, state)
    else:
        ask_next_defender(rules, state)


@compiled
def play_forced(rules: RulesRecord, state: State, most: int) -> None:
    """Play up to `most` moves that are the only legal one."""
    for _ in range(most):
        actions = legal_moves(rules, state)
        if count(actions) != 1:
            break
        make_move(rules, state, first(actions))


@compiled
def pass_bid(rules: RulesRecord, state: State) -> None:
    state.passes += 1
    if state.seat == state.dealer:
        if state.phase == NAME_TRUMP:
            finish_hand(rules, state)  # thrown in
            return
        state.phase = NAME_TRUMP
    state.seat = rules.left[state.seat]


@compiled
def call_trump(rules: RulesRecord, state: State, suit: int) -> None:
    state.trump = suit
    state.maker = state.seat
    if state.phase == ORDER_UP:
        state.picked_up = True
        state.hands[state.dealer] |= 1 << state.upcard
        state.hand_sizes[state.dealer] += 1
    if rules.go_alone:
        state.phase = GO_ALONE
    else:
        ask_defenders(rules, state)


@compiled
def bench_partners(rules: RulesRecord, state: State) -> None:
    for other in range(rules.seats):
        if other != state.seat and are_partners(rules, other, state.seat):
            state.sitting_out |= 1 << other


@compiled
def ask_defenders(rules: RulesRecord, state: State) -> None:
    if rules.defend_against_loner if state.alone else rules.defend_against_team:
        state.phase = DEFEND_ALONE
        state.seat = rules.left[state.dealer]
        if is_making(rules, state, state.seat):
            state.seat = rules.left[state.seat]
    else:
        ask_discard(rules, state)


@compiled
def ask_next_defender(rules: RulesRecord, state: State) -> None:
    """Defenders sit two apart, and the asking stops once it has been round to the dealer."""
    if state.dealer == state.seat or state.dealer == rules.left[state.seat]:
        ask_discard(rules, state)
    else:
        state.seat = rules.left[rules.left[state.seat]]


@compiled
def ask_discard(rules: RulesRecord, state: State) -> None:
    if state.picked_up:
        state.phase = DISCARD
        state.seat = state.dealer
    else:
        start_play(rules, state)


@compiled
def start_play(rules: RulesRecord, state: State) -> None:
    state.phase = PLAY
    state.first_play = state.move_count
    before_leader = state.maker if state.alone and rules.loner_left_leads else state.dealer
    state.seat = next_active(rules, state, before_leader)


@compiled
def play_card(rules: RulesRecord, state: State, card: int) -> None:
    seat, trump = state.seat, state.trump
    state.played |= 1 << card
    state.played_by[seat] |= 1 << card
    state.played_in[state.tricks_played] |= 1 << card
    if state.face_up[seat] >> card & 1:
        state.face_up[seat] ^= 1 << card
        for pile in range(rules.piles):
            if state.tops[seat, pile] == card:
                state.face_up[seat] |= 1 << state.bottoms[seat, pile]
    else:
        state.hands[seat] ^= 1 << card
        state.hand_sizes[seat] -= 1

    if state.trick_size == 0:
        state.led_suit = SUIT_OF[trump, card]
    if SUIT_OF[trump, card] != state.led_suit:
        state.voids[seat] |= SUIT_CARDS[trump, state.led_suit]
    if state.trick_size == 0 or BEATEN_BY[trump, state.best_card] >> card & 1:
        state.best_card, state.best_seat = card, seat
    state.trick_size += 1

    if state.trick_size < active_seats(rules, state):
        state.seat = next_active(rules, state, seat)
    else:
        finish_trick(rules, state)


@compiled
def finish_trick(rules: RulesRecord, state: State) -> None:
    state.seat = state.best_seat
    state.tricks[rules.team[state.best_seat]] += 1
    state.tricks_played += 1
    state.trick_size = 0
    state.led_suit = state.best_card = state.best_seat = NONE
    if state.tricks_played == rules.tricks:
        finish_hand(rules, state)


@compiled
def active_seats(rules: RulesRecord, state: State) -> int:
    return rules.seats - count(state.sitting_out)
