"""A worked hand for each rule in docs/rules.md."""

import pytest

from euchre_env import Action, Game, IllegalActionError, Rules

from helpers import play

# Seat 0 has the five best hearts. Seat 3 deals, and turns up the last heart but one.
HANDS = ["JH JD AH KH QH", "AS KS QS JS TS", "AC KC QC JC TC", "AD KD QD TD 9D"]
MARCH = "JH TS TC TH  JD JS JC TD  AH QS QC QD  KH KS KC KD  QH AS AC AD"
LONE_MARCH = "JH TS TH  JD JS TD  AH QS QD  KH KS KD  QH AS AD"


def four(preset="standard", hands=HANDS, upcard="TH", dealer=3, score=None, **house_rules):
    rules = Rules.preset(preset, **house_rules)
    return Game.from_deal(rules, dealer=dealer, hands=hands, upcard=upcard, score=score)


def legal(game):
    return " ".join(map(str, game.legal_actions()))


def finish(game):
    """Play on with the first legal action, and return the points."""
    while not game.hand_over:
        game.play(game.legal_actions()[0])
    return game.hand_points


def test_round_one_offers_only_the_upcards_suit_from_the_dealers_left():
    game = four()
    assert (game.seat, legal(game)) == (0, "pass hearts")


def test_round_two_offers_every_other_suit():
    game = play(four(), "pass " * 4)
    assert (game.seat, legal(game)) == (0, "pass clubs diamonds spades")


def test_stuck_dealer_cannot_pass():
    assert legal(play(four(), "pass " * 7)) == "clubs diamonds spades"


def test_all_pass_throws_the_hand_in_and_the_deal_moves_left():
    game = play(four("four_player"), "pass " * 8)
    assert (game.hand_over, game.hand_points) == (True, (0, 0))
    game.next_hand()
    assert (game.dealer, game.seat) == (0, 1)


def test_the_first_dealer_is_random():
    assert {Game("six_player", seed).dealer for seed in range(60)} == set(range(6))


def test_dealer_buries_a_card_other_than_the_upcard():
    game = play(four(), "hearts partner")
    assert (game.seat, legal(game)) == (3, "AD KD QD TD 9D")


def test_discard_upcard_lets_the_dealer_bury_it():
    assert legal(play(four(discard_upcard=True), "hearts partner")) == "AD KD QD TD TH 9D"


def test_a_second_round_call_has_no_discard():
    game = play(four(), "pass pass pass pass pass spades partner")
    assert (game.seat, game.view(0).phase) == (0, "play")


def test_a_dealer_who_sits_out_still_discards():
    game = play(four(), "pass hearts alone")
    assert (game.seat, game.view(0).phase, game.view(0).sitting_out) == (3, "discard", (3,))


def test_trumps_rank_right_bower_left_bower_ace_down():
    hands = ["9H TH AS KS QS", "QH KH AC KC QC", "AH JD TS 9S JS", "JH AD KD QD TD"]
    game = play(four(hands=hands, upcard="9D"), "pass " * 4 + "hearts partner")
    for card, winner in ("TH", 0), ("KH", 1), ("JD", 2):
        assert play(game, card).view(0).winning.seat == winner
    assert play(game, "JH").seat == 3  # the winner leads next


def test_the_left_bower_follows_trump_and_not_its_own_suit():
    hands = ["AD 9H AS KS QS", "JD 9D AC KC QC", "AH KH TS 9S JS", "JH QH KD QD TD"]
    start = play(four(hands=hands, upcard="9C"), "pass " * 4 + "hearts partner")
    assert legal(play(start.copy(), "9H")) == "JD"
    assert legal(play(start.copy(), "AD")) == "9D"


def test_highest_of_the_suit_led_wins_unless_ruffed():
    hands = ["JS 9H AD KD QD", "QS TH 9D TD JD", "AC KC QC JC TC", "AH KH QH JH 9C"]
    start = play(four(hands=hands, upcard="9S"), "pass " * 4 + "hearts partner JS QS AC")
    assert play(start.copy(), "9C").seat == 1
    assert play(start.copy(), "QH").seat == 3


def test_a_revoke_is_refused():
    game = play(four(), "hearts partner 9D JH TS TC")
    with pytest.raises(IllegalActionError, match=r"cannot play AD\. Legal actions: TH\."):
        game.play("AD")


@pytest.mark.parametrize(("house", "points"), [({}, 2), ({"march_points": 3}, 3)])
def test_march(house, points):
    assert play(four(**house), f"hearts partner 9D {MARCH}").hand_points == (points, 0)


@pytest.mark.parametrize(("house", "points"), [({}, 4), ({"lone_march_points": 5}, 5)])
def test_lone_march(house, points):
    assert play(four(**house), f"hearts alone 9D {LONE_MARCH}").hand_points == (points, 0)


@pytest.mark.parametrize("company", ["partner", "alone"])
def test_a_majority_scores_one_alone_or_not(company):
    hands = ["JH JD AH KH 9S", *HANDS[1:]]
    game = play(four(hands=hands), f"hearts {company} 9D")
    assert (finish(game), game.view(0).tricks_won) == ((1, 0), (4, 1))


@pytest.mark.parametrize(
    ("preset", "house", "bids", "points"),
    [
        ("standard", {}, "partner", 2),
        ("four_player", {}, "partner", 4),
        ("standard", {"euchre_points": 3}, "alone", 3),
        ("standard", {"loner_euchred_points": 5}, "alone", 5),
        ("standard", {"loner_euchred_points": 5}, "partner", 2),
        ("standard", {"super_euchre_points": 6}, "partner", 6),
        ("standard", {"defend_alone": "always"}, "partner alone", 4),
        ("standard", {"defend_alone": "always", "lone_defence_points": 7}, "partner alone", 7),
        ("standard", {"defend_alone": "always", "loner_euchred_points": 9}, "alone alone", 9),
        ("standard", {"defend_alone": "always", "loner_euchred_points": 3}, "alone alone", 4),
    ],
)
def test_the_largest_euchre_that_applies_is_paid(preset, house, bids, points):
    assert finish(play(four(preset, **house), f"pass hearts {bids}")) == (points, 0)


def test_one_trick_dodges_a_super_euchre():
    game = play(
        four(hands=["JH JD AH KH 9S", *HANDS[1:]], super_euchre_points=6), "pass hearts partner"
    )
    assert finish(game) == (2, 0)


def test_the_next_active_seat_leads_if_the_first_sits_out():
    assert play(four(), "pass pass hearts alone 9D").seat == 1


def test_loner_lead_left_of_loner():
    assert play(four(loner_lead="left_of_loner"), "pass pass hearts alone 9D").seat == 3
    assert play(four(loner_lead="left_of_loner"), "pass pass hearts partner 9D").seat == 0


def test_canadian_loner_binds_only_the_dealers_partner_in_round_one():
    assert legal(play(four(canadian_loner=True), "pass hearts")) == "alone"
    for bids in "hearts", "pass pass pass hearts", "pass " * 5 + "spades":
        assert legal(play(four(canadian_loner=True), bids)) == "alone partner"


def test_without_go_alone_nobody_is_asked():
    assert play(four(go_alone=False), "hearts").view(0).phase == "discard"


def test_defenders_are_asked_from_the_dealers_left_until_one_accepts():
    game = play(four(defend_alone="always"), "pass pass hearts partner")
    assert (game.seat, game.view(0).phase) == (1, "defend_alone")
    assert play(game.copy(), "partner").seat == 3
    assert play(game.copy(), "partner partner").view(0).phase == "discard"
    view = play(game, "alone").view(0)
    assert (view.phase, view.lone_defender, view.sitting_out) == ("discard", 1, (3,))


def test_against_loner_asks_only_when_the_maker_is_alone():
    assert play(four(defend_alone="against_loner"), "hearts partner").view(0).phase == "discard"
    assert play(four(defend_alone="against_loner"), "hearts alone").view(0).phase == "defend_alone"


def test_open_bidding_is_one_round_of_any_suit():
    game = four(bidding="open", upcard=None)
    assert legal(game) == "pass clubs diamonds hearts spades"
    assert legal(play(game, "pass pass pass")) == "clubs diamonds hearts spades"


@pytest.mark.parametrize(("score", "winner"), [([8, 9], 0), ([7, 9], None), ([9, 0], 0)])
def test_a_match_ends_at_or_past_the_target(score, winner):
    game = play(four(score=score), f"hearts partner 9D {MARCH}")
    assert (game.score[0], game.winner, game.over) == (score[0] + 2, winner, winner == 0)


def test_a_match_of_passes_is_cut_off():
    game, hands = Game("four_player", 0), 1
    while not play(game, "pass " * 8).over:
        game.next_hand()
        hands += 1
    assert (hands, game.winner) == (200, None)


def three(preset="three_player", hands=HANDS[:3], upcard=None, score=None, **house_rules):
    return four(preset, hands, upcard, 2, score, **house_rules)


def test_three_players_score_one_or_three_or_two_for_each_defender():
    assert finish(play(three(), "hearts")) == (3, 0, 0)
    assert finish(play(three(hands=["JH JD AH KH 9S", *HANDS[1:3]]), "hearts")) == (1, 0, 0)
    assert finish(play(three(), "pass hearts")) == (2, 0, 2)


def test_three_players_scoring_tricks():
    close = ["JH JD AH KH 9S", *HANDS[1:3]]
    assert finish(play(three(hands=close, scoring="tricks"), "hearts")) == (4, 1, 0)
    assert finish(play(three(scoring="tricks"), "pass hearts")) == (5, 0, 5)
    assert (three().rules.target, three(scoring="tricks").rules.target) == (5, 31)


def test_a_tie_for_the_lead_plays_on():
    game = play(three(score=[4, 0, 4]), "pass hearts")
    finish(game)
    assert (game.score, game.over) == ((6, 0, 6), False)


def test_cutthroat_turns_a_card_and_throws_in():
    assert play(three("cutthroat", upcard="TH"), "hearts").view(0).phase == "discard"
    assert play(three("cutthroat", upcard="TH"), "pass " * 6).hand_over


def two(**house_rules):
    piles = [
        [("AS", "QH"), ("KS", "TH"), ("QS", "9H"), ("9D", "9C")],
        [("JS", "AD"), ("TS", "KD"), ("9S", "QD"), ("TC", "TD")],
    ]
    rules = Rules.preset("two_player", **house_rules)
    return Game.from_deal(rules, dealer=1, hands=["JH JD AH KH", "AC KC QC JC"], piles=piles)


def test_two_players_play_and_follow_from_hand_or_table():
    game = play(two(), "hearts")
    assert legal(game) == "AH KH QH JD JH TH 9C 9H"
    assert legal(play(game, "9C")) == "AC KC QC JC"
    assert legal(play(game, "AC AD")) == "9D"  # it lay beneath the 9C


def test_a_face_down_card_is_unknown_to_its_owner_until_uncovered():
    game = play(two(), "hearts")
    for seat in 0, 1:
        assert game.view(seat).piles[0][0] == (Action.QH, True, None)
    game.play("QH")
    assert [str(game.view(seat).piles[0][0].top) for seat in (0, 1)] == ["AS", "AS"]


def test_two_players_score_their_tricks_or_twelve_for_a_euchre():
    game = play(two(), "hearts")
    assert finish(game) == game.view(0).tricks_won and game.hand_points[0] >= 7
    assert finish(play(two(), "pass hearts")) == (12, 0)
    assert finish(play(two(scoring="hand"), "pass hearts")) == (2, 0)


def test_six_players_use_sevens_and_eights_and_both_partners_sit_out():
    hands = [*HANDS, "9S 8S 7S 9C 8C", "8H 7H 8D 7D 7C"]
    game = play(four("six_player", hands, dealer=5), "hearts alone 7C")
    assert game.view(0).sitting_out == (2, 4)
    assert legal(play(game.copy(), "JH AS AD")) == "TH 8H 7H"
    assert finish(game) == (4, 0)
    assert finish(play(four("six_player", hands, dealer=5), "pass hearts partner")) == (4, 0)
