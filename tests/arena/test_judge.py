from dataclasses import replace

import pytest

from euchre_env import Game, Rules
from euchre_env.arena import evaluate, review
from euchre_env.arena.review_report import review_page
from euchre_env.records import GameRecord, HandRecord, read_games

from helpers import PRESETS, play, recorded

HANDS = ["JH JD AH KH QH", "KS QS JS TS 9C", "TH 9S KC QC JC", "AS AD KD TD TC"]


def record_of(hands, moves):
    game = play(Game.from_deal("standard", dealer=3, hands=hands, upcard="9H"), moves)
    return GameRecord(Rules.preset("standard"), tuple("NESW"), (HandRecord.of(game),), (0, 0))


def test_not_going_alone_with_the_top_five_trumps_is_a_mistake():
    judged = review(record_of(HANDS, "hearts partner"), samples=50)
    call, partner = judged.hands[0]
    assert not call.mistake and partner.mistake and str(partner.best) == "alone"
    assert partner.points_lost == pytest.approx(2, abs=0.5) and partner.chance_lost > 0.1
    assert [player.mistakes for player in judged.players] == [1, 0, 0, 0]


def test_a_verdict_does_not_depend_on_cards_that_the_player_could_not_see():
    swapped = [HANDS[0], *reversed(HANDS[1:])]
    first, second = (review(record_of(h, "pass"), samples=30).hands for h in (HANDS, swapped))
    assert first == second and first[0][0].points_lost > 0


def test_a_weak_player_loses_more_than_a_strong_one(tmp_path):
    evaluate("pretrained", "random", "standard", matches=1, save=tmp_path / "games.jsonl")
    players = review(read_games(tmp_path / "games.jsonl")[0], samples=60).players
    strong, weak = (sum(player.points_lost for player in players[team::2]) for team in (0, 1))
    assert weak > 2 + 3 * strong


def test_a_couple_of_samples_prove_nothing():
    judged = review(recorded("standard", 0, hands=2)[0], samples=1)
    losses = [verdict for hand in judged.hands for verdict in hand if verdict.points_lost]
    assert losses and not any(v.mistake for v in losses if v.points_lost <= 3)


@pytest.mark.parametrize("preset", PRESETS)
def test_the_page_keeps_names_as_text(preset):
    record, _ = recorded(preset, 1, hands=1)
    named = replace(record, players=("<script>", *record.players[1:]), title="</title><img>")
    page = review_page(review(named, samples=2))
    assert "&lt;script&gt;" in page and "<script" not in page and "<img" not in page
