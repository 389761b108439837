import numpy as np
from hypothesis import given, settings

from euchre_env import Game, ViewBatch
from euchre_env.agents import make_encoder
from euchre_env.agents.neural.history import history_layout

from helpers import any_rules, play, positions, seeds


@settings(max_examples=30)
@given(any_rules, seeds)
def test_it_begins_as_scored_and_marks_each_card_played(rules, seed):
    views = ViewBatch.of([game.view(game.seat) for game in positions(rules, seed)])
    short, moves = make_encoder("scored", rules).encode(views)
    long, same_moves = make_encoder("history", rules).encode(views)
    assert np.array_equal(long[:, : short.shape[1]], short) and np.array_equal(moves, same_moves)
    plays = long[:, short.shape[1] :][:, history_layout(rules)["plays"]].reshape(len(views), -1, 6)
    played = [sum(map(len, view.past_tricks)) + len(view.trick) for view in views]
    assert np.count_nonzero(plays[:, :, :4], axis=(1, 2)).tolist() == played


def test_a_deck_with_gaps_marks_each_trump_under_its_own_seat():
    hands = ["TH 9S TS", "9H 9C TC"]
    view = play(Game.from_deal("tiny:deck=JT9", dealer=1, hands=hands), "hearts TH 9H").view(0)
    layout = history_layout(view.rules)
    row = make_encoder("history", view.rules).features(ViewBatch.of([view]))[0, -layout.size :]
    assert row[layout["trumps"]].reshape(2, 4).tolist() == [[0, 0, 1, 0], [0, 0, 0, 1]]


def test_it_marks_the_unseen_cards_that_a_seat_would_rather_have_played():
    hands = ["KC JH JD AH KH", "QC QS JS TS 9S", "9C KS AS AD KD", "JC QH TH QD TD"]
    game = Game.from_deal("standard:go_alone=false", dealer=3, hands=hands, upcard="9D")
    view = play(game, "pass pass pass pass hearts KC QC 9C").view(3)
    layout = history_layout(view.rules)
    row = make_encoder("history", view.rules).features(ViewBatch.of([view]))[0, -layout.size :]
    cheaper, declined = (row[layout[name]].reshape(3, -1) for name in ("cheaper", "declined"))
    # The ace and the ten of clubs are unseen. Seat 1 let the king stand, and threw the queen.
    assert cheaper.sum(1).tolist() == declined.sum(1).tolist() == [0, 1, 0]
    assert cheaper[1].argmax() - declined[1].argmax() == 2  # the viewer's jack lies between them
