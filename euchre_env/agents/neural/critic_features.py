"""A centralised critic's own inputs: the other hands, and the double-dummy result."""

from euchre_env.agents.neural.features import Canonical, canonicalise, mark_slots
from euchre_env.engine import Array
from euchre_env.engine.core.bits import count, last
from euchre_env.engine.core.cards import CALL, SUIT_CARDS, weakest
from euchre_env.engine.core.jit import compiled, kernel
from euchre_env.engine.core.knowledge import conceal
from euchre_env.engine.core.layout import Offsets
from euchre_env.engine.core.moves import legal_moves, make_move
from euchre_env.engine.core.scoring import hand_reward
from euchre_env.engine.core.seats import clockwise, is_making
from euchre_env.engine.core.state import DISCARD, HAND_OVER, NAME_TRUMP, PLAY, RulesRecord, State
from euchre_env.engine.solver.double_dummy import Workspace, solve_play


@kernel
def write_critic_features(
    rules: RulesRecord,
    at: Offsets,
    views: Array,
    canon: Canonical,
    work: Workspace,
    rows: Array,
    points: Array,
) -> None:
    """Fill `rows`, which start as zeros, and each hand's double-dummy `points` by team."""
    for index in range(len(views)):
        view, row = views[index], rows[index]
        if view.phase == HAND_OVER:
            continue
        work.states[0] = view
        conceal(rules, work.states[0], view.viewer, False)
        canonicalise(rules, work.states[0], canon)  # the same slots as the policy's
        write_hands(rules, at, view, canon, row)
        work.states[0] = view
        write_double_dummy(rules, at, work.states[0], canon.trump, work, row)
        for team in range(rules.teams):
            points[index, team] = work.states[0].points[team]


@compiled
def write_hands(rules: RulesRecord, at: Offsets, view: State, canon: Canonical, row: Array) -> None:
    slots = rules.deck_size + 1
    for seat in range(rules.seats):
        place = clockwise(view.viewer, seat, rules.seats)
        for pile in range(rules.piles):
            if not view.played >> view.tops[seat, pile] & 1:
                row[at.face_down + place * slots + canon.slot[view.bottoms[seat, pile]]] = 1
        if place and not view.sitting_out >> seat & 1:
            mark_slots(row, at.hands + (place - 1) * slots, canon, view.hands[seat])
            for suit in range(4):
                length = count(view.hands[seat] & SUIT_CARDS[canon.trump, suit])
                row[at.lengths + (place - 1) * 4 + canon.suit[suit]] = length / 2


@compiled
def write_double_dummy(
    rules: RulesRecord, at: Offsets, state: State, trump: int, work: Workspace, row: Array
) -> None:
    """Solve the hand. Before the play, suppose that the seat calls and nobody goes alone."""
    me = state.viewer
    while state.phase < PLAY:
        legal = legal_moves(rules, state)
        if state.phase <= NAME_TRUMP:
            make_move(rules, state, CALL + trump)
        else:
            move = weakest(legal, trump) if state.phase == DISCARD else last(legal)
            make_move(rules, state, move)
    solve_play(rules, state, work)
    side = rules.tricks + 1 if is_making(rules, state, me) else 0
    row[at.tricks + side + state.tricks[rules.team[state.maker]]] = 1
    for team in range(rules.teams):
        place = clockwise(rules.team[me], team, rules.teams)
        row[at.rewards + place] = hand_reward(rules, state, team) / rules.majority
