import json
import os
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from euchre_env import EuchreError, Game, Rules
from euchre_env.records import read_games, replay, write_games
from euchre_env.records.egn.reader import read_egn
from euchre_env.records.egn.writer import egn_of
from euchre_env.records.transcript import transcript

from helpers import mutated, recorded, seeds

SAMPLES = Path(os.environ.get("EUCHRE_EGN_SAMPLES", ""))
needs_samples = pytest.mark.skipif(
    "EUCHRE_EGN_SAMPLES" not in os.environ,
    reason="EUCHRE_EGN_SAMPLES names no folder of real games; see docs/development.md",
)
egn_rules = st.builds(
    Rules.preset,
    st.just("standard"),
    stick_the_dealer=st.booleans(),
    canadian_loner=st.booleans(),
    loner_lead=st.sampled_from(["left_of_dealer", "left_of_loner"]),
    defend_alone=st.sampled_from(["never", "against_loner"]),
    target=st.sampled_from([5, 10]),
)


def document(calls, tricks, ruleset=None, **bidding):
    phases = [{"type": "EUCHRE_BIDDING", "calls": calls.split(), **bidding}]
    phases.append({"type": "TRICK_PLAY", "tricks": [trick.split() for trick in tricks]})
    metadata = {"players": ["N", {"name": "E"}, "S", "W"], "ruleset": ruleset or {}}
    deal = {"initialState": {"dealer": 3, "upCard": "9h"}, "phases": phases}
    header = {"fileType": "Euchre Game Notation", "version": "1.6.1", "metadata": metadata}
    return json.dumps(header | {"deals": [deal]})


@settings(max_examples=50)
@given(egn_rules, seeds)
def test_a_written_game_reads_back_the_same(rules, seed):
    record, _ = recorded(rules, seed)
    assert read_egn(egn_of(record)) == record


@settings(max_examples=50)
@given(egn_rules, seeds)
def test_without_its_deals_a_game_keeps_its_score_and_invents_no_view(rules, seed):
    record, (end,) = recorded(rules, seed, hands=1)
    assume(any(end.hand_points))
    bare = json.loads(egn_of(record))
    del bare["deals"][0]["initialState"]["playerCards"]
    bare["deals"][0]["phases"][0].pop("discard", None)
    (hand,) = replay(read_egn(json.dumps(bare))).hands
    assert hand.points == end.hand_points

    game, held = Game.from_deal(rules, **end.deal), set()
    for seat, action in end.history:
        held.add((seat, game.view(seat).hand, action))
        game.play(action)
    decisions = list(hand.decisions())
    assert len(decisions) >= 10
    assert {(view.seat, view.hand, action) for view, action in decisions} <= held


@pytest.mark.parametrize("key", ["playerCards", "player_cards"])
def test_a_dealer_whose_discard_is_in_doubt_is_judged_only_before_it(key):
    game = json.loads(document("p p p o", ["Ks Qs Js Ac"]))
    game["deals"][0]["initialState"][key] = [[], [], [], ["Jh", "Jd", "Th", "Ac", "9d"]]
    (hand,) = replay(read_egn(json.dumps(game))).hands
    assert [view.phase for view, _ in hand.decisions()] == ["order_up", "go_alone"]


def test_an_unknown_rule_is_refused_unless_it_is_off():
    assert read_egn(document("o", [], {"new_rule": False})).rules == Rules.preset("standard")
    with pytest.raises(EuchreError, match="'euchre_score' is unknown"):
        read_egn(document("o", [], {"euchre_score": 4}))


def test_cards_past_an_unknown_one_are_still_checked():
    with pytest.raises(EuchreError, match="twice"):
        read_egn(document("o", ["Ac Xx Kc Qc", "Ac"]))


@pytest.mark.parametrize("with_deals", [True, False])
def test_an_unknown_card_is_worked_out_or_does_not_matter_or_leaves_no_score(with_deals, tmp_path):
    outcomes = set()
    for seed in range(30):
        record, ends = recorded("standard", seed, hands=2)
        game = json.loads(egn_of(record))
        game["deals"][seed % 2]["phases"][1]["tricks"][-1][1] = "Xx"
        for deal in [] if with_deals else game["deals"]:
            del deal["initialState"]["playerCards"]
        replayed = replay(read_egn(json.dumps(game)))
        assert replayed.score in (ends[-1].score, None)
        outcomes.add(replayed.score is None)
        assert ("score is unknown" in transcript(replayed)) == (replayed.score is None)
        if replayed.hands[1].score is None:  # its views would show a false one
            assert not list(replayed.hands[1].decisions())
        for kind in "egn", "jsonl":
            write_games(path := tmp_path / f"{seed}.{kind}", replayed.record)
            assert replay(*read_games(path)).to_json() == replayed.to_json()
    assert outcomes == ({False} if with_deals else {False, True})


def test_a_short_list_of_players_and_an_unsaid_canadian_loner():
    game = json.loads(document("p o", ["Ac Kc Qc"], {"canadian": True}))
    game["metadata"]["players"] = ["Ann\u00a0Lee"]
    record = read_egn(json.dumps(game))
    assert record.players == ("Ann\u00a0Lee", "", "", "") and "alone" in map(
        str, record.hands[0].moves
    )
    assert "Ann\u00a0Lee (team 0)" in transcript(replay(record))


@pytest.mark.parametrize(("lowest", "cards"), [(8, 28), (7, 32)])
def test_a_longer_deck(lowest, cards):
    record = read_egn(document("o", [f"{lowest}c Ac Kc Qc"], {"min_rank": lowest}))
    assert record.rules.deck_size == cards and read_egn(egn_of(record)) == record


def test_a_game_of_so_many_hands_is_shown_and_kept_as_that(tmp_path):
    record = read_egn(document("o", [], {"num_deals": 8}))
    assert transcript(replay(record)).startswith("standard, a game of 8 hands: N")
    for name in "game.egn", "game.jsonl":
        write_games(tmp_path / name, record)
        assert read_games(tmp_path / name) == [record]
    written = json.loads((tmp_path / "game.egn").read_text())["metadata"]["ruleset"]
    assert written["num_deals"] == 8 and "winning_score" not in written  # the schema forbids both
    both = read_egn(document("o", [], {"num_deals": 8, "winning_score": 5}))
    with pytest.raises(EuchreError, match="both a target and a limit"):
        write_games(tmp_path / "both.egn", both)


@pytest.mark.parametrize(("name", "key"), [("a.emn", "playersOverride"), ("a.json", "players")])
def test_a_match_file_is_read_as_its_games_with_its_own_players(name, key, tmp_path):
    games = [document("o", [], {"winning_score": target}) for target in (5, 7)]
    entries = [
        {"gameData": json.loads(games[0])},
        {"gameData": json.loads(games[1]), key: [*"dcba"]},
    ]
    players = [{"id": letter, "name": letter * 2} for letter in "abcd"]
    match = {
        "fileType": "Euchre Match Notation",
        "version": "1.1",
        "metadata": {"players": players},
    }
    (path := tmp_path / name).write_text(json.dumps(match | {"games": entries}))
    first, second = map(read_egn, games)
    assert read_games(path) == [first, replace(second, players=("dd", "cc", "bb", "aa"))]
    path.write_text(json.dumps(match | {"games": [*entries, {"gameData": {}}]}))
    with pytest.raises(EuchreError, match="Game 3: fileType is missing"):
        read_games(path)


def test_the_binary_form_is_named(tmp_path):
    (tmp_path / "game.egnb").write_bytes(b"\x01\x0a\x14Euchre Game Notation\xff")
    with pytest.raises(EuchreError, match=r"binary form.*converter"):
        read_games(tmp_path / "game.egnb")


def test_the_shorthands_are_read():
    (hand,) = read_egn(document("p o", ["R L Ns 10h"], discard="Xx")).hands
    assert " ".join(map(str, hand.moves)) == "pass hearts partner None JH JD 9S TH"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (document("o", ["Ac Jh Kc Qc", "9c As Ks Qs"]), "Hand 1, trick 1: seat 1 revokes"),
        (document("o", ["Ac Tc Kc Qc", "Ac"]), "Hand 1, trick 2: AC is played twice"),
        (document("o", ["Ac Tc Kc", "As"]), "trick 1: it has 3 cards"),
        (document("p p p p h", []), "Hand 1, the bidding: seat 0 cannot bid hearts"),
        (document("o", [], {"joker": True}), "Hand 1, before trick 1: the rule joker=true"),
        (document("o", ["7c"]), "Hand 1, trick 1: '7c' is not a card from 9 to ace"),
    ],
    ids=["revoke", "twice", "short", "call", "rule", "card"],
)
def test_a_fault_is_placed_and_named(text, message):
    with pytest.raises(EuchreError, match=message):
        replay(read_egn(text))


@pytest.mark.parametrize("rules", ["four_player", "cutthroat"])
def test_a_game_that_egn_cannot_hold_is_refused(rules, tmp_path):
    with pytest.raises(EuchreError, match=r"Save it as \.jsonl"):
        write_games(tmp_path / "game.egn", recorded(rules, 0)[0])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("with_deals", [True, False])
def test_a_mutated_file_is_refused_or_else_is_a_legal_game(with_deals):
    original, refused = json.loads(egn_of(recorded("standard", 4, hands=2)[0])), 0
    for deal in [] if with_deals else original["deals"]:
        del deal["initialState"]["playerCards"]
    for seed in range(500):
        try:
            game = replay(read_egn(mutated(original, seed)))
        except EuchreError:
            refused += 1
        else:
            assert replay(read_egn(egn_of(game.record))).to_json() == game.to_json()
    assert 250 < refused < 500


@needs_samples
def test_real_games_score_as_an_independent_replay_has_them():
    expected = json.loads((SAMPLES / "expected.json").read_text())
    assert len(expected) > 1
    for name, result in expected.items():
        if result == "refused":
            with pytest.raises(EuchreError, match=r"Hand \d+, trick \d: seat \d revokes"):
                read_games(SAMPLES / name)
            continue
        (record,) = read_games(SAMPLES / name)
        hands = [{"points": points} for points in result["points"]]
        assert replay(record).to_json() == {"hands": hands, "score": result["score"]}
        assert read_egn(egn_of(record)) == record
        jsonschema.validate(json.loads(egn_of(record)), _schema())


@needs_samples
@settings(max_examples=15)
@given(egn_rules, seeds)
def test_written_games_fit_the_schema(rules, seed):
    jsonschema.validate(json.loads(egn_of(recorded(rules, seed)[0])), _schema())


def _schema():
    return json.loads((SAMPLES / "egn-schema-v1.json").read_text(encoding="utf-8"))
