import numpy as np
import pytest
from hypothesis import given, settings

from euchre_env import Action, EuchreError, Game, GameBatch, IllegalActionError, ViewBatch
from euchre_env.engine.game import rewards_of

from helpers import any_rules, play, positions, seeds


@settings(max_examples=40)
@given(any_rules, seeds)
def test_a_batch_plays_as_its_games_do(rules, seed):
    games, rng = GameBatch.deal(rules, 3, seed), np.random.default_rng(seed)
    singles = [games.game(row) for row in range(3)]
    assert singles[0].deal == Game(rules, seed).deal
    while not games.hand_over.all():
        assert games.seat.tolist() == [game.seat for game in singles]
        masks, views = games.action_mask(), games.views()
        actions = (masks * rng.random(masks.shape)).argmax(1)
        for game, view, mask, action in zip(singles, views, masks, actions, strict=True):
            assert tuple(np.flatnonzero(mask)) == game.legal_actions()
            if not game.hand_over:
                assert view == game.view(game.seat)
                game.play(action)
        games.step(actions)
    assert np.array_equal(games.rewards(), [rewards_of(game) for game in singles])
    assert games.score.tolist() == [list(game.score) for game in singles]
    games.next_hand()
    assert games.hand_over.tolist() == games.over.tolist() == [game.over for game in singles]


def test_branches_and_copies_move_apart_from_their_source():
    game = Game("standard", 0)
    games = GameBatch.of([game])
    branches = games[[0, 0]]
    branches.step(game.legal_actions())
    assert [branches.game(row).history[0].action for row in (0, 1)] == list(game.legal_actions())
    assert game.history == games.game(0).history == ()


def test_fitting_games_give_the_view_back():
    game = play(Game("standard", 1), "pass pass")
    games = GameBatch.fitting(game.view(game.seat), 50)
    assert set(games.views()) == {game.view(game.seat)}
    assert len(set(games.views(all_cards=True))) == 50


def test_bad_input_is_refused_and_changes_nothing():
    games = GameBatch.deal("standard", 3, seed=0)
    before = games.states.tobytes()
    with pytest.raises(IllegalActionError, match=r"Game 2: .*Legal actions"):
        games.step([Action.PASS, Action.PASS, Action.ALONE])
    with pytest.raises(EuchreError, match="must be 3 integers"):
        games.step([Action.PASS])
    for rows in [3], [-4], [True, False], [0.5], [[0]]:
        with pytest.raises(EuchreError, match="row"):
            games[rows]
    with pytest.raises(EuchreError, match="no row 3"):
        games.game(3)
    with pytest.raises(EuchreError, match="not both standard and cutthroat"):
        GameBatch.of([Game("standard"), Game("cutthroat")])
    with pytest.raises(EuchreError, match="not both standard and four_player"):
        ViewBatch.of([Game("standard").view(0), Game("four_player").view(0)])
    with pytest.raises(EuchreError, match="at least one"):
        GameBatch.of([])
    with pytest.raises(EuchreError, match="16,777,216"):
        GameBatch.deal("standard", 10**10)
    assert games.states.tobytes() == before


@pytest.mark.parametrize("rows", [slice(2, 5), [2, 3, 4], np.isin(np.arange(6), [2, 3, 4])])
def test_some_rows_of_views_are_a_batch(rows):
    views = GameBatch.deal("standard", 6, seed=0).views()
    some = views[rows]
    assert isinstance(some, ViewBatch) and list(some) == list(views)[2:5]
    assert some.game.tolist() == [2, 3, 4] and some[-1].game == 4


@settings(max_examples=30)
@given(any_rules, seeds)
def test_the_history_array_is_each_seats_own(rules, seed):
    for game in positions(rules, seed):
        views = [game.view(seat) for seat in range(rules.seats)]
        for view, rows in zip(views, ViewBatch.of(views).history(), strict=True):
            assert [tuple(row) for row in rows if row[1] >= 0] == list(view.history)
            assert (rows[len(game.history) :] == -1).all()
