"""Reading a view from JSON, by finding a game in which a seat would have it."""

import json
import reprlib
from typing import Annotated, Any

from pydantic import Field

from euchre_env.engine.action import Action
from euchre_env.engine.game import Game, states_of
from euchre_env.engine.rules import Rules
from euchre_env.engine.view import View
from euchre_env.errors import EuchreError, unknown, whole_number
from euchre_env.records.completion import Completed, complete
from euchre_env.records.jsonl import Move
from euchre_env.records.parsing import Fields, Whole, parse
from euchre_env.records.record import HandRecord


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


def view_from_json(data: dict[str, Any] | str) -> View:
    try:
        text = data if isinstance(data, str) else json.dumps(data, default=repr)
        given = parse(_View, text)
        view = _replayed(Rules.parse(given.rules), given)
        claims, facts = json.loads(text) | {"rules": str(view.rules)}, view.to_json()
        for key, claim in claims.items():
            if key not in facts:
                raise EuchreError(unknown("key", key, facts))
            if _plain(key, claim) != _plain(key, facts[key]):
                raise EuchreError(
                    f"{key} is {reprlib.repr(claim)}, where the rest gives {facts[key]}."
                )
    except EuchreError as error:
        raise EuchreError(f"No game gives this view: {error}") from None
    return view


def _plain(key: str, value: Any) -> str:
    """Without letter case, or the order of a set of cards."""
    if key in ("hand", "legal_actions") and isinstance(value, list):
        value = sorted(str(item).upper() for item in value)
    return json.dumps(value, sort_keys=True).upper()


def _replayed(rules: Rules, given: _View) -> View:
    seat = whole_number("seat", given.seat, 0, rules.seats - 1)
    deal, moves, _ = (_with_piles if rules.piles else _with_kitty)(rules, given)
    game = _played(rules, deal, moves)
    if len(given.score) != rules.teams:
        raise EuchreError(f"score must have {rules.teams} numbers, one for each team.")
    before = [total - points for total, points in zip(given.score, game.hand_points, strict=True)]
    game = _played(rules, deal | {"score": before}, moves)
    least = int(game.hand_over)
    states_of(game)["hands_played"] = whole_number(
        "hands_played", max(given.hands_played, least), least, rules.max_hands - 1 + least
    )
    return game.view(seat)


def _played(rules: Rules, deal: dict[str, Any], moves: list[Action]) -> Game:
    game = Game.from_deal(rules, **deal)
    for move in moves:
        game.play(move)
    return game


def _with_kitty(rules: Rules, given: _View) -> Completed:
    moves: list[Any] = [move.action for move in given.history]
    if given.picked_up and given.seat != given.dealer and given.phase in ("play", "over"):
        moves.insert(sum(not move.is_card for move in moves), None)  # the unseen discard
    held = tuple(card for card in given.hand if card != given.upcard)
    hands = tuple(held if seat == given.seat else () for seat in range(rules.seats))
    return complete(rules, HandRecord(given.dealer, hands, given.upcard, (), tuple(moves)))  # type: ignore[arg-type]


def _with_piles(rules: Rules, given: _View) -> Completed:
    """The other seat gets the unseen cards of suits that it has not shown out of."""
    moves: list[Any] = [(move.seat, move.action) for move in given.history]
    plays = [(seat, card) for seat, card in moves if card.is_card]
    laid = {card for row in given.piles for pile in row for card in dict(pile).values()}
    hands = [[card for s, card in plays if s == seat and card not in laid] for seat in (0, 1)]
    hands[given.seat] += given.hand
    other, lacks = 1 - given.seat, set()
    trump = next((bid for _, bid in moves if Action.CLUBS <= bid <= Action.SPADES), None)
    for (_, lead), (seat, reply) in zip(plays[::2], plays[1::2], strict=False):
        if seat == other and reply.suit(trump) != lead.suit(trump):
            lacks.add(lead.suit(trump))
    spare = [card for card in rules.cards if card not in {*laid, *hands[0], *hands[1]}]
    unseen = iter(sorted(spare, key=lambda card: card.suit(trump) in lacks))
    hands[other] += [next(unseen, None) for _ in range(rules.hand_size - len(hands[other]))]
    piles = [[(p.dealt_down or next(unseen, None), p.dealt_up) for p in row] for row in given.piles]
    deal = {"dealer": given.dealer, "hands": hands, "piles": piles}
    return Completed(deal, [action for _, action in moves], frozenset(spare))
