import numpy as np
import pytest

from euchre_env import Action, Game, Rules
from euchre_env.arena import position
from euchre_env.engine.events import position_names
from euchre_env.review.interview import Interview, options_of

from helpers import PRESETS, house_variant


def asked(rules, own, answers=(), **told):
    return Interview(Rules.parse(rules), own, None, **options_of(answers) | told)


def answered(interview, answer):
    answers = [*interview.answers, (interview.topic, answer)]
    after = asked(interview.rules, interview.own, answers)
    assert after.answers == answers and not after.left_out
    return after


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("seed", [0, 1])
def test_whatever_is_offered_leads_on_to_the_end_of_a_real_hand(preset, seed):
    rules, rng = (
        house_variant(preset, 1) if seed else Rules.parse(preset),
        np.random.default_rng(seed),
    )
    interview = asked(rules, own := int(rng.integers(rules.seats)))
    while interview.topic is not None:
        assert interview.question().count("?") == 1
        if interview.is_own_turn:
            told = options_of(interview.answers)
            assert position(rules, seat=position_names(rules)[own], **told) == interview.view
        choices = interview.choices()
        interview = answered(interview, choices[rng.integers(len(choices))])
    assert interview.game.hand_over or own in interview.view.sitting_out


@pytest.mark.parametrize("preset", PRESETS)
def test_whatever_happened_in_a_real_hand_is_offered(preset):
    rules, rng = house_variant(preset, 3), np.random.default_rng(3)
    game = Game.from_deal(rules, dealer=rules.seats - 1, seed=3)
    deal = game.deal
    while not game.hand_over:
        game.play(rng.choice(game.legal_actions()))
    piles = [[*map(Action, pile)] for row in deal.get("piles") or () for pile in row]
    truth = {top: [below] for below, top in piles} | {"piles": [top for _, top in piles]}
    truth |= {"hand": [*map(Action, deal["hands"][0])], "upcard": [game.view(0).upcard]}
    truth["moves"] = [move.action for move in game.view(0).history]
    interview = asked(rules, 0)
    while interview.topic is not None:
        answer = truth[interview.topic].pop(0)
        assert answer in interview.choices()
        interview = answered(interview, answer)
    assert interview.view == game.view(0) or 0 in interview.view.sitting_out


def test_a_seat_that_showed_out_is_not_offered_that_suit():
    told = {"hand": "AS JH AH TH 9D", "upcard": "QH"}
    interview = asked("standard", 0, **told, moves="hearts partner AS 9C TS KS 9D")
    assert {card.suit(Action.HEARTS) for card in interview.choices()} == {
        Action.CLUBS,
        Action.DIAMONDS,
        Action.HEARTS,
    }


def test_what_does_not_fit_another_game_is_left_out_and_shifts_nothing():
    told = {"hand": "JH 7S AH TH AS 9D", "upcard": "QH", "moves": "pass hearts partner 8S KS"}
    interview = asked("standard:go_alone=false", 1, **told)
    assert [*map(str, interview.left_out)] == ["7S", "8S", "KS"]
    assert interview.question() == "What did first seat lead?"
