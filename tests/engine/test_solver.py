import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from euchre_env import Game, makers_tricks, solve

from helpers import any_rules, play, seeds, with_tricks_left


def after(game, move):
    return play(game.copy(), [move])


def can_take(game, goal):
    """By trying every card on the real game."""
    view, teams = game.view(0), game.rules.teams
    makers = view.maker % teams
    taken, left = view.tricks_won[makers], game.rules.tricks - sum(view.tricks_won)
    if taken >= goal or taken + left < goal:
        return taken >= goal
    outcomes = (can_take(after(game, move), goal) for move in game.legal_actions())
    return any(outcomes) if game.seat % teams == makers else all(outcomes)


def minimax(game):
    """Team 0's lead."""
    if game.hand_over:
        return game.hand_points[0] - game.hand_points[1]
    return (min if game.seat % 2 else max)(minimax(after(game, m)) for m in game.legal_actions())


@settings(max_examples=300)
@given(any_rules, seeds, st.integers(0, 5))
def test_endings_match_brute_force(rules, seed, extra_cards):
    game = with_tricks_left(rules, seed, {2: 5, 3: 4, 4: 3, 6: 3}[rules.seats], extra_cards)
    if game is not None:
        tricks = makers_tricks(game)
        assert can_take(game, tricks) and not can_take(game, tricks + 1)


@pytest.mark.parametrize("seed", range(12))
def test_whole_deals_match_brute_force(seed):
    game = with_tricks_left("standard", seed, 5)
    tricks = makers_tricks(game)
    assert can_take(game, tricks) and not can_take(game, tricks + 1)


@given(any_rules.filter(lambda rules: rules.teams == 2), seeds, st.integers(0, 5))
def test_move_values_match_minimax(rules, seed, extra_cards):
    game = with_tricks_left(rules, seed, 4 if rules.seats == 2 else 2, extra_cards)
    if game is not None:
        sign = -1 if game.seat % 2 else 1
        assert solve(game) == {m: sign * minimax(after(game, m)) for m in game.legal_actions()}


@pytest.mark.parametrize("seed", range(10))
def test_a_bids_value_is_what_best_play_then_scores(seed):
    game = Game("standard", seed)
    team, promised = game.seat % 2, max(solve(game).values())
    while not game.hand_over:
        values = solve(game)
        game.play(max(values, key=values.get))
    assert game.hand_points[team] - game.hand_points[1 - team] == promised
