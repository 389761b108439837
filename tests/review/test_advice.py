import json

import numpy as np
import pytest

from euchre_env import Action, EuchreError, Game
from euchre_env.agents import Agent, Assessment, make_agent
from euchre_env.agents.search.belief_search import Trial
from euchre_env.arena import Advice, advise, position
from euchre_env.envs.rendering import captions
from euchre_env.review.advice import ENDINGS, Option, judged

from helpers import PRESETS, euchre, house_variant, play, positions

VIEW = Game.from_deal("standard", dealer=3, seed=0).view(0)
PASS, CALL = VIEW.legal_actions
ASKED = {"rules": "standard", "hand": "JH JD AH 9H AS", "upcard": "QH", "seat": "second"}
PLACES = "first", "second", "third", "fourth", "fifth", "sixth"


@pytest.mark.parametrize(
    ("chance", "value", "reason"),
    [
        (
            0,
            3.39,
            "If you order it up, you can expect to gain 3.39 points on the other side. "
            "If you pass, you can expect to lose 1.76 points to the other side.",
        ),
        (0, -1.75, "Or pass: either is fine."),
        (0.7, -3, "The adviser would order it up 70% of the time, and pass 30% of the time."),
        (0.52, None, "Or pass: either is fine."),
        (0.2, -3, "The adviser considers no other move."),
    ],
)
def test_no_figure_that_is_shown_argues_against_the_advisers_move(chance, value, reason):
    class Contrary(Agent):
        def act(self, view):
            return CALL

        def analyse(self, view):
            return {PASS: Assessment(1 - chance, -1.76), CALL: Assessment(chance, value)}

    advice = advise(VIEW, Contrary)
    assert advice.best == CALL and advice.advice == f"Order it up. {reason}"


def test_the_figures_are_those_of_the_play_outs():
    # Calling makes 1 in three deals of four, and is otherwise euchred. At this score that costs 1.
    points = np.tile([[-1.0] * 4, [1, 1, 1, -2]], 100)
    payoffs, wins = points.clip(-1), (points > 0) * 0.8
    endings = np.tile([[4] * 4, [1, 1, 1, 0]], 100)
    weights = np.full(400, 1 / 400)
    moves = judged(
        Trial([PASS, CALL], np.array([0.9, 0.1]), weights, points, payoffs, wins, endings)
    )
    assert list(moves) == [CALL, PASS] and not moves[PASS].is_fine
    assert moves[CALL].ci95 == pytest.approx(1.96 * points[1].std() / 20)
    assert moves[CALL].match_chance == pytest.approx(0.6)
    assert Advice("", VIEW, moves).advice == (
        "Order it up. If you order it up, you can expect to gain 0.25 points on the other side, "
        "and your side makes it 75% of the time. If you pass, you can expect to lose 1.00 points "
        "to the other side, and your side makes it 0% of the time."
    )


def test_a_march_counts_as_making_it_and_equal_figures_are_no_reason():
    endings = dict.fromkeys(ENDINGS, 0) | {"euchred": 0.09, "made": 0.57, "march": 0.34}
    best = Option(1, 1.0, True, 0.01, 0.99991, endings)
    advice = Advice("", VIEW, {CALL: best, PASS: best._replace(is_fine=False, match_chance=0.9999)})
    assert (
        advice.table()[1][0][-1] == "your side makes it 91% (a march 34%), your side is euchred 9%"
    )
    assert advice.advice == "Order it up. That is only a little better than if you pass."


def test_a_call_that_rests_on_going_alone_says_so():
    told = "JC TS AS AH TD", "JS", "dealer"
    advice = advise(position("standard", *told), "search:samples=20")
    best = advice.moves[advice.best]
    assert advice.advice.startswith("Pick it up and go alone.") and best.points > 3
    assert 1.8 < best.points_with_partner <= 2 and advice.table()[1][0][0] == "Pick it up, alone"
    assert (
        "alone" not in advise(position("standard:go_alone=false", *told), "search:samples=2").advice
    )
    forced = position("standard:canadian_loner=true", *told[:2], "second")
    option = advise(forced, "search:samples=2").moves[Action.SPADES]
    assert option.alone and option.points_with_partner is None


def test_the_legend_explains_the_points_of_three_players():
    view = position("three_player", "JH JD AH KH QH", seat="second", moves="hearts 9D")
    _, rows, legend = advise(view, "search:samples=2").table()
    assert rows[0][1].startswith("+1.00") and "score 2 each, that is +1" in legend


def test_where_the_score_overrules_the_points_the_match_is_what_is_shown():
    view = position("standard", "KH QH JH QC TD", "JS", "first", "9-6")  # a donation
    advice = advise(view)
    call, no_call = advice.moves.values()
    assert advice.best == view.upcard.suit() and call.points < no_call.points
    assert advice.advice.startswith("Order it up. If you order it up, your chance of the match")
    assert advice.table()[0] == ["Move", "Match", "How the hand ends"]


@pytest.mark.parametrize("score", ["0-9", "3-7", "9-9"])
def test_points_are_plain_at_any_score(score):
    view = position("standard", "JH JD AH KH QH", "9H", "first", score, "hearts")
    assert [each.points for each in advise(view, "search:samples=1").moves.values()] == [4, 2]


@pytest.mark.parametrize("adviser", ["search:samples=9", "adaptive:samples=9", "ismcts", "pimc"])
@pytest.mark.parametrize("preset", ["standard", "cutthroat"])
@pytest.mark.slow
def test_the_advised_move_leads_in_every_column(preset, adviser):
    for game in positions(preset, 3):
        advice = advise(game.view(game.seat), adviser)
        assert set(advice.moves) == set(game.legal_actions())
        header, rows, _ = advice.table()
        for column in range(1, len(header) - ("How the hand ends" in header)):
            figures = [float(row[column].split()[0].rstrip("%")) for row in rows]
            assert figures[0] == max(figures)


def test_a_hand_that_cannot_lose_marches_and_equal_cards_tie():
    view = position("standard", "JH JD AH KH QH", "9H", "first", "8-6", "hearts alone")
    advice = advise(view, "search:samples=3")
    for option in advice.moves.values():
        assert (option.points, option.match_chance) == pytest.approx((4, 1))
        assert option.endings["march"] == pytest.approx(1)
    assert advice.advice.endswith(": each is fine.") and advice.advice.count("lay ") == 5


@pytest.mark.parametrize("preset", PRESETS)
def test_a_position_from_a_real_game_gives_that_games_view(preset):
    for seed in range(12):
        rules = house_variant(preset, seed) if seed % 2 else Game(preset).rules
        score = [(seed + team) % rules.target for team in range(rules.teams)]
        game = Game.from_deal(rules, dealer=rules.seats - 1, score=score, seed=seed)
        rng, dealt = np.random.default_rng(seed), game.deal["hands"]
        while not game.hand_over:
            view, seat = game.view(game.seat), game.seat
            facts = view.to_json()
            piles = [
                "/".join(filter(None, [pile["dealt_up"], pile["dealt_down"]]))
                for row in facts["piles"][:: 1 - 2 * seat]
                for pile in row
            ]
            told = [facts["upcard"], PLACES[seat], np.roll(score, -seat).tolist()]
            told += [[move["action"] for move in facts["history"]], piles]
            assert position(rules, view.hand, *told) == view == position(rules, dealt[seat], *told)
            legal = view.legal_actions
            game.play(PASS if PASS in legal and rng.random() < 0.6 else rng.choice(legal))


def test_cards_are_read_as_people_type_them():
    typed = position("standard", "10c,Ts  J♥, a♠️,9d", " qh", "Second", "8–6")  # noqa: RUF001
    assert typed == position("standard", "TC TS JH AS 9D", "QH", "second", (8, 6), "pass")
    assert typed.score == (6, 8) and typed.team == 1
    plain = position("standard", "JC TS AS AH TD", "JS", "second", None, "pass spades partner 9D")
    for hand, seat, moves in (
        ("JcTsAsAhTd", "S2", "pass spades 9d"),
        ("Jack of Clubs, 10sA♠️, the ace of hearts 10 diamonds", "2nd seat", "pass order it up 9d"),
    ):
        assert position("standard", hand, "jack of spades", seat, None, moves) == plain
    assert position("standard", plain.hand, "JS", "S1", None, "pass spades").phase == "play"


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"hand": "JH JH AH 9H AS"}, "JH is there twice"),
        ({"hand": "QH JD AH 9H AS"}, "QH is there twice"),
        ({"hand": "JH JD AH 9H"}, "1 short of 5"),
        ({"hand": "JH JD AH 9H AS KS"}, "5 cards, not 6"),
        ({"hand": "JH JD AH 9H 7S"}, "7S is not a card of the deck"),
        ({"hand": "JH JD AH 9H 1X"}, "In hand, '1X'"),
        ({"upcard": None}, "Give one upcard"),
        ({"seat": "fifth"}, "dealer"),
        ({"score": "8"}, "by team"),
        ({"score": "-1-6"}, "by team"),
        ({"score": "10-6"}, "already won"),
        ({"score": "10-10"}, "cannot be tied"),
        ({"seat": "dealer", "moves": "hearts partner AS 9S"}, "with AS as your discard"),
        ({"piles": "KH"}, "Leave piles out"),
        ({"moves": "clubs"}, "first seat cannot bid clubs"),
        ({"moves": "pass pass"}, "third seat is on turn"),
        ({"moves": "pass hearts partner AS"}, "first seat plays AS, which it was not dealt"),
        ({"moves": "pass hearts partner KS 9H"}, "you revoke. You play 9H .*, and you hold AS"),
        ({"moves": "pass clubs"}, "you cannot bid clubs. You could"),
        ({"seat": "S4", "moves": "hearts 9S"}, "you were not dealt. Give your discard"),
        ({"moves": "pass pass pass hearts alone"}, "your partner is playing alone"),
        ({"moves": "pass " * 61}, "61 entries"),
    ],
)
def test_an_impossible_position_is_refused_by_its_fault(change, fault):
    with pytest.raises(EuchreError, match=fault):
        position(**ASKED | change)


def test_the_card_under_a_played_pile_must_be_told():
    piles = "AC AD AH AS KC KD KH KS"
    with pytest.raises(EuchreError, match="KC/CARD"):
        position("two_player", "9C 9D 9H 9S", None, "dealer", None, "clubs KC", piles)


def test_the_command_answers_in_json_and_refuses_a_cheat():
    flags = [word for key, value in ASKED.items() for word in (f"--{key}", value)]
    answer = json.loads(euchre("advise", *flags, "--score", "8-6", "--json").stdout)
    assert answer["best"] == "hearts" and "your side marches" in answer["advice"]
    assert answer["position"].startswith("You are second seat, at 8-6, with J♦ A♥ J♥ 9♥ A♠.")
    assert "a euchre pays 2" in answer["position"]
    assert answer["moves"][0]["match_chance"] > 0.98 > answer["moves"][1]["match_chance"]
    with pytest.raises(EuchreError, match="sees all cards"):
        advise(VIEW, make_agent("oracle", "standard"))


def test_a_lone_defender_is_marked():
    game = Game.from_deal("standard:defend_alone=always", dealer=3, seed=0)
    play(game, f"pass {game.view(0).upcard.suit()} partner alone")
    assert "defends alone" in captions.roles(game.view(1), 0)
