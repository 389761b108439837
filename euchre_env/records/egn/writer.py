"""From a record to EGN."""

import json
from typing import Any

from euchre_env.engine import Action
from euchre_env.errors import EuchreError
from euchre_env.records.egn.document import BIDDING, FILE_TYPE, MAX_DEALS, TRICK_PLAY, VERSION
from euchre_env.records.egn.ruleset import ruleset_of
from euchre_env.records.record import GameRecord, HandRecord
from euchre_env.records.replaying import ReplayedHand, replay

_MAX_NAME, _MAX_TITLE = 64, 128  # the schema's


def egn_of(record: GameRecord) -> str:
    ruleset = ruleset_of(record.rules, record.hand_limit)
    if len(record.hands) > MAX_DEALS:
        raise EuchreError(
            f"EGN holds {MAX_DEALS} hands at most, not {len(record.hands)}. Save it as .jsonl."
        )
    replayed = replay(record)
    pairs = enumerate(zip(record.hands, replayed.hands, strict=True))
    document = {
        "fileType": FILE_TYPE,
        "version": VERSION,
        "metadata": {
            "title": _clipped(record.title, _MAX_TITLE),
            "players": [_clipped(name, _MAX_NAME) for name in record.players],
            "initialScore": list(record.start_score),
            **({"finalScore": list(replayed.score)} if replayed.score else {}),
            "ruleset": ruleset,
        },
        "deals": [_deal(number, hand, played) for number, (hand, played) in pairs],
    }
    return json.dumps(document, indent=1) + "\n"


def _deal(number: int, hand: HandRecord, played: ReplayedHand) -> dict[str, Any]:
    end = played.positions[-1].view(hand.dealer)
    start: dict[str, Any] = {"dealer": hand.dealer, "upCard": _card(hand.upcard)}
    if any(hand.hands):
        start["playerCards"] = [list(map(_card, cards)) for cards in hand.hands]

    calls = ["Pass" for move in played.moves if move == Action.PASS]
    if end.trump:
        calls.append("Order" if end.picked_up else str(end.trump)[0])
    bidding = {"phaseNumber": 0, "type": BIDDING, "calls": calls, "isAlone": end.alone}
    if end.lone_defender is not None:
        bidding["aloneDefender"] = end.lone_defender
    if end.discard and None not in hand.moves:
        bidding["discard"] = _card(end.discard)

    tricks = [[_card(move.action) for move in trick] for trick in (*end.past_tricks, end.trick)]
    tricks[-1] += ["Xx"] * hand.went_on
    play = {"phaseNumber": 1, "type": TRICK_PLAY, "tricks": list(filter(None, tricks))}
    phases = [bidding, play] if any(tricks) else [bidding]
    return {"dealNumber": number, "initialState": start, "phases": phases}


def _card(card: Action | None) -> str:
    return str(card).capitalize()


def _clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
