"""What a hand is worth, and when the match is won."""

from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.jit import compiled
from euchre_env.engine.core.state import HAND_OVER, RulesRecord, State


@compiled
def finish_hand(rules: RulesRecord, state: State) -> None:
    if state.maker != NONE:
        award_points(rules, state)
    for team in range(rules.teams):
        state.score[team] += state.points[team]
    state.hands_played += 1
    state.winner = match_winner(rules, state)
    state.phase = HAND_OVER
    state.seat = NONE


@compiled
def award_points(rules: RulesRecord, state: State) -> None:
    """Set each team's points from the tricks taken."""
    makers = rules.team[state.maker]
    taken = state.tricks[makers]
    for team in range(rules.teams):
        if taken < rules.majority:
            state.points[team] = 0 if team == makers else euchre_price(rules, state, taken)
        elif rules.scores_tricks:
            state.points[team] = state.tricks[team]
        elif team != makers:
            state.points[team] = 0
        elif taken < rules.tricks:
            state.points[team] = 1
        else:
            state.points[team] = rules.lone_march_points if state.alone else rules.march_points


@compiled
def euchre_price(rules: RulesRecord, state: State, taken: int) -> int:
    """What each defending team scores: the largest of the kinds of euchre that apply."""
    if rules.scores_tricks:
        return rules.tricks
    price = rules.euchre_points
    if state.alone:
        price = max(price, rules.loner_euchred_points)
    if state.lone_defender != NONE:
        price = max(price, rules.lone_defence_points)
    if taken == 0:
        price = max(price, rules.super_euchre_points)
    return price


@compiled
def is_settled(rules: RulesRecord, state: State) -> bool:
    """Whether a euchre is certain and its kind too, or else the makers' point but no march."""
    taken = state.tricks[rules.team[state.maker]]
    lost = state.tricks_played - taken
    if lost > rules.tricks - rules.majority:
        return rules.scores_tricks or taken > 0
    return not rules.scores_tricks and taken >= rules.majority and lost > 0


@compiled
def match_winner(rules: RulesRecord, state: State) -> int:
    """The team that is at the target and ahead of every other, if there is one."""
    winner, to_beat = NONE, rules.target - 1
    for team in range(rules.teams):
        if state.score[team] > to_beat:
            winner, to_beat = team, state.score[team]
        elif state.score[team] == to_beat:
            winner = NONE
    return winner


@compiled
def match_over(rules: RulesRecord, state: State) -> bool:
    return state.winner != NONE or state.hands_played >= rules.max_hands


@compiled
def hand_reward(rules: RulesRecord, state: State, team: int) -> float:
    """A team's points for the hand, less the mean of the other teams'."""
    total = state.points[0] + state.points[1] + state.points[2]
    return state.points[team] - (total - state.points[team]) / (rules.teams - 1)


@compiled
def match_reward(rules: RulesRecord, state: State, team: int) -> float:
    """+1 to the winners and -1 shared among the rest; nothing until there is a winner."""
    if state.winner == NONE:
        return 0.0
    return 1.0 if team == state.winner else -1.0 / (rules.teams - 1)
