"""The play so far, card by card, and what each card says about those that were not played.

Canonical suits and slots are those of `features`. Saved weights depend on every entry here too.
"""

from euchre_env.agents.neural.features import Canonical, mark_slots
from euchre_env.engine import Array, Rules
from euchre_env.engine.core.bits import count
from euchre_env.engine.core.cards import BEATEN_BY, PLACE, SUIT_CARDS, SUIT_OF
from euchre_env.engine.core.jit import compiled
from euchre_env.engine.core.knowledge import unseen_cards
from euchre_env.engine.core.layout import Layout, Offsets, Section
from euchre_env.engine.core.moves import active_seats
from euchre_env.engine.core.seats import are_partners, clockwise
from euchre_env.engine.core.state import RulesRecord, State

PLAY_SIZE = 6  # a card's suit, its height, and whether it was led
PLAY_MARK = 0.5  # as for the score, many are set at once


def history_layout(rules: Rules) -> Layout:
    seats, others = rules.seats, (rules.seats - 1) * (rules.deck_size + 1)
    return Layout(
        Section("plays", rules.tricks * seats * PLAY_SIZE, "by trick, latest first, and by seat"),
        Section("trumps", seats * (rules.deck_size // 4 + 1), "by seat, the trumps it has played"),
        Section(
            "cheaper", others, "by other seat, lower unseen cards that would have done as well"
        ),
        Section("declined", others, "by other seat, unseen cards that would have taken a trick"),
    )


@compiled
def write_history(
    rules: RulesRecord, at: Offsets, view: State, canon: Canonical, row: Array
) -> None:
    trump, players, unseen = view.trump, active_seats(rules, view), unseen_cards(rules, view)
    age, to_play, led, best, winner = view.tricks_played + 1, 0, 0, 0, 0
    for move in range(view.first_play, view.move_count):
        card, seat = view.moves[move], view.movers[move]
        place, suit = clockwise(view.viewer, seat, rules.seats), SUIT_OF[trump, card]
        leads = to_play == 0
        if leads:
            age, to_play, led = age - 1, players, suit
        cell = at.plays + (age * rules.seats + place) * PLAY_SIZE
        row[cell + canon.suit[suit]] = PLAY_MARK
        row[cell + 4] = PLAY_MARK * (1 - PLACE[trump, card] / 8)
        row[cell + 5] = PLAY_MARK * leads
        if suit == trump:
            rank = count(rules.deck & BEATEN_BY[trump, card])
            row[at.trumps + place * (rules.deck_size // 4 + 1) + rank] = 1

        winners = BEATEN_BY[trump, best]
        takes = leads or winners >> card & 1 == 1
        if place and not leads:
            slots = (place - 1) * (rules.deck_size + 1)
            lower = unseen & SUIT_CARDS[trump, suit] & ~BEATEN_BY[trump, card]
            mark_slots(row, at.cheaper + slots, canon, lower & winners if takes else lower)
            if not takes and not are_partners(rules, seat, winner):
                legal = SUIT_CARDS[trump, led] if suit == led else ~SUIT_CARDS[trump, led]
                mark_slots(row, at.declined + slots, canon, unseen & winners & legal)
        if takes:
            best, winner = card, seat
        to_play -= 1
