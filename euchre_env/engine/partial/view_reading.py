"""Reading a view from JSON, by finding a game in which a seat would have it."""

import json
import reprlib
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from euchre_env.engine.action import Action, actions_in, spell
from euchre_env.engine.core.kernels import legal_mask, play_if_legal
from euchre_env.engine.core.state import HAND_OVER, Array
from euchre_env.engine.fixed_deal import dealt
from euchre_env.engine.partial.completion import Completed, PartialHand, complete
from euchre_env.engine.rules import Rules, boxed
from euchre_env.errors import EuchreError, unknown, whole_number
from euchre_env.support.parsing import Fields, Whole, parse

Move = Annotated[str, AfterValidator(Action.parse)]


class _Move(Fields, extra="forbid"):
    seat: Whole
    action: Move


class _Pile(Fields):
    dealt_up: Move
    dealt_down: Move | None


class _View(Fields):
    """The keys that decide a view. The others follow from these."""

    rules: Annotated[str, Field(max_length=1000)]
    seat: Whole
    dealer: Whole
    phase: str
    hand: Annotated[list[Move], Field(max_length=6)]
    piles: Annotated[list[Annotated[list[_Pile], Field(max_length=4)]], Field(max_length=2)] = []
    upcard: Move | None = None
    picked_up: bool = False
    discard: Move | None = None
    history: Annotated[list[_Move], Field(max_length=48)]
    score: Annotated[list[Whole], Field(max_length=3)]
    hands_played: Whole = 0


def read_view(text: str) -> tuple[Rules, Array, int]:
    """The rules, a state that the deciding keys fit, and the seat whose view it is."""
    given = parse(_View, text)
    rules = Rules.parse(given.rules)
    seat = whole_number("seat", given.seat, 0, rules.seats - 1)
    return rules, _replayed(rules, given), seat


def check_claims(text: str, facts: dict[str, Any]) -> None:
    """Every key of the text must agree with the JSON of the view that was read from it."""
    for key, claim in (json.loads(text) | {"rules": facts["rules"]}).items():
        if key not in facts:
            raise EuchreError(unknown("key", key, facts))
        if _plain(key, claim) != _plain(key, facts[key]):
            raise EuchreError(f"{key} is {reprlib.repr(claim)}, where the rest gives {facts[key]}.")


def _plain(key: str, value: Any) -> str:
    """Without letter case, or the order of a set of cards."""
    if key in ("hand", "legal_actions") and isinstance(value, list):
        value = sorted(str(item).upper() for item in value)
    return json.dumps(value, sort_keys=True).upper()


def _replayed(rules: Rules, given: _View) -> Array:
    deal, moves, _ = _completed(rules, given)
    points = _played(rules, deal, moves)["points"][0, : rules.teams].tolist()
    if len(given.score) != rules.teams:
        raise EuchreError(f"score must have {rules.teams} numbers, one for each team.")
    before = [total - won for total, won in zip(given.score, points, strict=True)]
    states = _played(rules, deal | {"score": before}, moves)
    least = int(states["phase"][0] == HAND_OVER)
    states["hands_played"] = whole_number(
        "hands_played", max(given.hands_played, least), least, rules.max_hands - 1 + least
    )
    return states


def _played(rules: Rules, deal: dict[str, Any], moves: list[Action]) -> Array:
    record, states = boxed(rules), dealt(rules, 0, **deal)
    for move in moves:
        if not play_if_legal(record, states, int(move)):
            legal = spell(actions_in(legal_mask(record, states))) or "none"
            raise EuchreError(f"history has {move} where the legal actions are: {legal}.")
    return states


def _completed(rules: Rules, given: _View) -> Completed:
    moves: list[Any] = [move.action for move in given.history]
    if given.picked_up and given.seat != given.dealer and given.phase in ("play", "over"):
        moves.insert(sum(not move.is_card for move in moves), None)  # the unseen discard
    held = tuple(card for card in given.hand if card != given.upcard)
    hands = tuple(held if seat == given.seat else () for seat in range(rules.seats))
    piles = tuple(tuple((pile.dealt_down, pile.dealt_up) for pile in row) for row in given.piles)
    return complete(rules, PartialHand(given.dealer, hands, given.upcard, piles, tuple(moves)))  # type: ignore[arg-type]
