"""A view as an array of zeros and ones, from which the whole hand so far can be read back."""

from functools import cache

from euchre_env.engine.core.bits import unpack
from euchre_env.engine.core.cards import NONE, NUM_ACTIONS, NUM_CARDS
from euchre_env.engine.core.jit import compiled
from euchre_env.engine.core.layout import Layout, Offsets, Section
from euchre_env.engine.core.seats import clockwise
from euchre_env.engine.core.state import PHASE_NAMES, Array, RulesRecord, State
from euchre_env.engine.rules import Rules

SCORE_DIGITS = 16
NEEDED_STEPS = 10


@cache
def observation_layout(rules: Rules) -> Layout:
    """Seats and teams count leftwards from the observer's own, which is 0."""
    cards, seats, teams = rules.cards[-1] + 1, rules.seats, rules.teams
    kitty, table = (0, cards) if rules.piles else (cards, 0)
    return Layout(
        Section("hand", cards, "the cards in the observer's hand"),
        Section("upcard", kitty, "the card turned up, whatever became of it"),
        Section("discard", kitty, "the card buried, for the dealer only"),
        Section("face_up", seats * table, "by seat, the table cards that can be played now"),
        Section("covering", table, "the cards that were dealt face up"),
        Section("pile", rules.piles * table, "by pile, each table card seen so far"),
        Section("played_by", seats * cards, "by seat, the cards it has played"),
        Section("played_in", rules.tricks * cards, "by trick, the cards played to it"),
        Section("trick", cards, "the cards in the trick under way"),
        Section("led_suit", 4, "the suit to follow"),
        Section("winning", seats, "the seat that is winning the trick"),
        Section("phase", len(PHASE_NAMES), "the kind of decision due"),
        Section("turn", seats, "the seat to move"),
        Section("dealer", seats, "the dealer"),
        Section("passes", 2 * seats + 1, "how many passes there have been"),
        Section("trump", 4, "the trump suit"),
        Section("maker", seats, "the seat that called it"),
        Section("alone", seats, "the seats playing alone"),
        Section("tricks", teams * (rules.tricks + 1), "by team, how many tricks it has"),
        Section("needed", teams * NEEDED_STEPS, "by team, points short of the target: 1 to 10+"),
        Section("score", teams * SCORE_DIGITS, "by team, its score in binary, lowest digit first"),
    )


@cache
def state_layout(rules: Rules) -> Layout:
    """What a critic sees: an observation with nothing concealed, then the remaining cards."""
    cards = rules.cards[-1] + 1
    return Layout(
        Section("observation", observation_layout(rules).size, "the observer's, nothing concealed"),
        Section("hands", rules.seats * cards, "by seat, the cards in its hand"),
        Section("face_down", 2 * cards if rules.piles else 0, "by seat, its face-down cards"),
    )


@compiled
def write_mask(row: Array, actions: int) -> None:
    # In two parts, as the processor is far quicker with whole words.
    unpack(row, 0, actions, 32)
    unpack(row, NUM_ACTIONS - 8, actions >> NUM_ACTIONS - 8, 8)


@compiled
def write_cards(row: Array, start: int, cards: int) -> None:
    """With a short deck this also clears what follows, so sections are written in order."""
    unpack(row, start, cards, NUM_CARDS)


@compiled
def only(card: int) -> int:
    """The mask of one card, or an empty one for NONE."""
    return 1 << card + 1 >> 1


@compiled
def write_observation(rules: RulesRecord, at: Offsets, view: State, row: Array) -> None:
    me, cards = view.viewer, rules.card_span
    write_cards(row, at.hand, view.hands[me])
    if rules.piles:
        write_piles(rules, at, view, row)
    else:
        write_cards(row, at.upcard, only(view.upcard))
        write_cards(row, at.discard, only(view.discard))
    seat = me
    for place in range(rules.seats):
        write_cards(row, at.played_by + place * cards, view.played_by[seat])
        seat = rules.left[seat]
    for trick in range(rules.tricks):
        write_cards(row, at.played_in + trick * cards, view.played_in[trick])
    write_cards(row, at.trick, view.played_in[view.tricks_played])
    write_standing(rules, at, view, row)


@compiled
def write_piles(rules: RulesRecord, at: Offsets, view: State, row: Array) -> None:
    cards, covering = rules.card_span, 0
    write_cards(row, at.face_up, view.face_up[view.viewer])
    write_cards(row, at.face_up + cards, view.face_up[1 - view.viewer])
    for pile in range(rules.piles):
        covering |= only(view.tops[0, pile]) | only(view.tops[1, pile])
    write_cards(row, at.covering, covering)
    for pile in range(rules.piles):
        seen = 0
        for seat in range(2):
            seen |= only(view.tops[seat, pile]) | only(view.bottoms[seat, pile])
        write_cards(row, at.pile + pile * cards, seen)


@compiled
def write_standing(rules: RulesRecord, at: Offsets, view: State, row: Array) -> None:
    """The sections that follow the cards."""
    me, seats, rest = view.viewer, rules.seats, row[at.led_suit :]
    for index in range(len(rest)):
        rest[index] = 0
    if view.trick_size:
        row[at.led_suit + view.led_suit] = 1
        row[at.winning + clockwise(me, view.best_seat, seats)] = 1

    write_roles(rules, at, view, row)
    row[at.passes + view.passes] = 1
    if view.seat != NONE:
        row[at.turn + clockwise(me, view.seat, seats)] = 1
    if view.maker != NONE:
        row[at.trump + view.trump] = 1

    for team in range(rules.teams):
        place = clockwise(rules.team[me], team, rules.teams)
        needed = min(max(rules.target - view.score[team], 1), NEEDED_STEPS)
        row[at.tricks + place * (rules.tricks + 1) + view.tricks[team]] = 1
        row[at.needed + place * NEEDED_STEPS + needed - 1] = 1
        score = min(view.score[team], 2**SCORE_DIGITS - 1)
        unpack(row, at.score + place * SCORE_DIGITS, score, SCORE_DIGITS)


@compiled
def write_roles(rules: RulesRecord, at: Offsets, view: State, row: Array) -> None:
    """The sections `phase`, `dealer`, `maker` and `alone`, in any layout that has them."""
    me, seats = view.viewer, rules.seats
    row[at.phase + view.phase] = 1
    row[at.dealer + clockwise(me, view.dealer, seats)] = 1
    if view.maker != NONE:
        row[at.maker + clockwise(me, view.maker, seats)] = 1
        row[at.alone + clockwise(me, view.maker, seats)] = view.alone
    if view.lone_defender != NONE:
        row[at.alone + clockwise(me, view.lone_defender, seats)] = 1


@compiled
def write_hidden_cards(rules: RulesRecord, at: Offsets, view: State, row: Array) -> None:
    """Fill the sections of `state_layout` that follow the observation."""
    for seat in range(rules.seats):
        start = clockwise(view.viewer, seat, rules.seats) * rules.card_span
        for card in range(rules.card_span):
            row[at.hands + start + card] = view.hands[seat] >> card & 1
        for pile in range(rules.piles):
            if not view.played >> view.tops[seat, pile] & 1:
                row[at.face_down + start + view.bottoms[seat, pile]] = 1
