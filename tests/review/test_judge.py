import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from euchre_env import Game, Rules
from euchre_env.agents.equity import match_equity
from euchre_env.arena import evaluate, review
from euchre_env.records import GameRecord, HandRecord, read_games
from euchre_env.review.judge import STANDARD_ERRORS
from euchre_env.review.page import review_page

from helpers import PRESETS, play, recorded

HANDS = ["JH JD AH KH QH", "KS QS JS TS 9C", "TH 9S KC QC JC", "AS AD KD TD TC"]


def record_of(hands, moves):
    game = play(Game.from_deal("standard", dealer=3, hands=hands, upcard="9H"), moves)
    return GameRecord(Rules.preset("standard"), tuple("NESW"), (HandRecord.of(game),), (0, 0))


def test_a_sure_lone_march_loses_nothing_and_declining_it_loses_its_exact_worth():
    """Five top trumps take every trick in any deal, so no network's taste comes into it."""
    (_, alone), (_, partner) = (
        review(record_of(HANDS, f"hearts {move}"), samples=50).hands[0]
        for move in ("alone", "partner")
    )
    equity, nil, dealer = (
        match_equity(Rules.preset("standard")),
        np.zeros((2, 2), int),
        np.full(2, 3),
    )
    four, two = equity.payoffs(nil, dealer, np.array([[4, 0], [2, 0]]))[:, 0]
    assert not alone.mistake and alone.points_lost == 0
    assert partner.mistake and str(partner.best) == "alone"
    assert partner.points_lost == pytest.approx(four - two)


def test_a_verdict_does_not_depend_on_cards_that_the_player_could_not_see():
    swapped = [HANDS[0], *reversed(HANDS[1:])]
    first, second = (review(record_of(h, "pass"), samples=30).hands for h in (HANDS, swapped))
    assert first == second and first[0][0].points_lost > 0


@pytest.mark.slow
def test_a_weak_player_loses_more_than_a_strong_one(tmp_path):
    evaluate("pretrained", "random", "standard", deals=6, save=tmp_path / "games.jsonl")
    lost = Counter()
    for record in read_games(tmp_path / "games.jsonl"):
        for player in review(record, samples=40).players:
            lost[player.name] += player.points_lost
    assert lost["random"] > lost["pretrained"]


def test_a_couple_of_samples_prove_nothing():
    """One deal has a standard error of a point, whatever it shows."""
    judged = review(recorded("standard", 0, hands=3)[0], samples=1)
    losses = [verdict for hand in judged.hands for verdict in hand if verdict.points_lost]
    assert losses and all(v.points_ci95 == pytest.approx(1.96) for v in losses)
    assert all(v.mistake == (v.points_lost > STANDARD_ERRORS) for v in losses)


@pytest.mark.parametrize("preset", PRESETS)
def test_the_page_keeps_names_as_text(preset):
    record, _ = recorded(preset, 1, hands=1)
    named = replace(record, players=("<script>", *record.players[1:]), title="</title><img>")
    page = review_page(review(named, samples=2))
    assert "&lt;script&gt;" in page and "<script" not in page and "<img" not in page


def test_the_page_opens_with_the_costliest_mistakes_and_folds_the_rest():
    judged = review(recorded("standard:target=30", 2, hands=10)[0], samples=60)
    losses = sorted(v.points_lost for hand in judged.hands for v in hand if v.mistake)[::-1]
    opening, *folded = review_page(judged).split("<details>")
    assert len(losses) > 5 and len(folded) == len(judged.hands) + 1
    assert re.findall(r"That cost (\S+)", opening) == [f"{loss:.2f}" for loss in losses[:5]]
