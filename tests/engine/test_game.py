import copy
import pickle
from collections import Counter

import pytest
from hypothesis import given, settings
from scipy.stats import chisquare

from euchre_env import Action, EuchreError, Game, IllegalActionError

from helpers import any_rules, play, positions, seeds, with_tricks_left


@settings(max_examples=200)
@given(any_rules, seeds)
def test_cards_are_conserved_a_live_seat_can_move_and_the_hand_ends(rules, seed):
    for moves, game in enumerate(positions(rules, seed)):
        view, deal = game.view(0, all_cards=True), game.deal
        assert (
            moves < 48
            and game.legal_actions()
            and game.seat not in set(view.sitting_out) - {game.dealer}
        )
        dealt = [card for hand in deal["hands"] for card in hand]
        dealt += [card for piles in deal.get("piles", []) for pile in piles for card in pile]
        dealt += [deal["upcard"]] if view.picked_up else []
        now = [card for hand in view.hands for card in hand]
        now += [
            card for piles in view.piles for top, _, below in piles for card in (top, below) if card
        ]
        now += [move.action for move in game.history if move.action.is_card]
        assert sorted(map(str, now)) == sorted(set(dealt))
        assert len(dealt) == rules.seats * rules.tricks + view.picked_up
    assert sum(game.view(0).tricks_won) == (rules.tricks if game.view(0).trump else 0)


@given(any_rules, seeds)
def test_a_seed_deals_the_same_cards_whatever_is_played(rules, seed):
    games = Game(rules, seed), Game(rules, seed)
    for choice, game in zip((0, -1), games, strict=True):
        while not game.hand_over:
            game.play(game.legal_actions()[choice])
    if not any(game.over for game in games):
        for game in games:
            game.next_hand()
    assert games[0].deal | {"score": 0} == games[1].deal | {"score": 0}


def test_deals_are_uniform():
    deals = [Game("standard", seed).deal for seed in range(4800)]
    assert chisquare(list(Counter(deal["upcard"] for deal in deals).values())).pvalue > 0.001
    held = Counter(
        (seat, card) for d in deals for seat, hand in enumerate(d["hands"]) for card in hand
    )
    assert len(held) == 96 and chisquare(list(held.values())).pvalue > 0.001


@pytest.mark.parametrize(
    "clone", [Game.copy, copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_a_copy_made_mid_trick_plays_on_identically_and_apart(clone):
    game = with_tricks_left("standard", 1, 4, extra_cards=2)
    twin, before = clone(game), game.history
    for each in twin, game:
        assert each.history == before
        while not each.hand_over:
            each.play(each.legal_actions()[0])
        each.next_hand()
    assert twin.deal == game.deal


@pytest.mark.parametrize("move", ["AS", "alone", 39, -1, None, 1.5, "banana", True])
def test_an_illegal_move_lists_the_legal_ones_and_changes_nothing(move):
    game = Game("standard", 0)
    before = pickle.dumps(game)
    with pytest.raises(IllegalActionError, match="Legal actions: pass"):
        game.play(move)
    assert pickle.dumps(game) == before and issubclass(IllegalActionError, ValueError)


def test_hands_are_played_and_dealt_in_turn():
    game = Game("four_player", 0)
    with pytest.raises(EuchreError, match="still being played"):
        game.next_hand()
    with pytest.raises(IllegalActionError, match="next_hand"):
        play(game, "pass " * 9)


HANDS = ["JH JD AH KH QH", "AS KS QS JS TS", "AC KC QC JC TC", "AD KD QD TD 9D"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"upcard": "JH"}, "JH is dealt 2 times"),
        ({"upcard": "7H"}, "deck runs from 9"),
        ({"upcard": None}, "Give upcard"),
        ({"hands": HANDS[:3]}, "must have 4 hands"),
        ({"hands": ["JH", *HANDS[1:]]}, "Seat 0's hand must have 5 cards"),
        ({"hands": ["JH JD AH KH XX", *HANDS[1:]]}, "'XX' is not an action"),
        ({"dealer": 4}, "dealer must be a whole number from 0 to 3"),
        ({"score": [10, 0]}, "already won"),
        ({"piles": []}, "Leave piles out"),
    ],
)
def test_an_impossible_deal_is_refused(change, message):
    with pytest.raises(EuchreError, match=message):
        Game.from_deal("standard", **({"dealer": 0, "hands": HANDS, "upcard": "9H"} | change))


@pytest.mark.parametrize(
    ("text", "meant"),
    [("jh", "JH"), ("10s", "TS"), ("J♥", "JH"), (" Pass ", "pass"), ("♠", "spades")],
)
def test_text_is_read_generously(text, meant):
    assert str(Action.parse(text)) == meant
