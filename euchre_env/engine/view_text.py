"""A view in words and cards: as JSON for a program, and as prose for a person or a model."""

from functools import cache
from typing import TYPE_CHECKING, Any

from euchre_env.engine.action import ACTIONS, spell
from euchre_env.engine.core.cards import NONE
from euchre_env.engine.rules import Rules

if TYPE_CHECKING:
    from euchre_env.engine.view import Move, View

_TEXT: dict[int | None, str | None] = {action: str(action) for action in ACTIONS}
_TEXT |= {None: None, NONE: None}
_QUESTIONS = {
    "order_up": "Name the up card's suit to make it trump, and the dealer takes the card; or pass.",
    "name_trump": "Name a suit as trump, or pass if you may.",
    "go_alone": "Play alone, or with your partner.",
    "defend_alone": "Defend alone, or with your partner.",
    "discard": "Discard a card.",
    "play": "Play a card.",
}
_name_of = cache(Rules.__str__)


def json_of(view: "View") -> dict[str, Any]:
    state, moves = view._state, view._state["move_count"]
    pairs = zip(state["movers"][:moves].tolist(), state["moves"][:moves].tolist(), strict=True)
    history = [{"seat": seat, "action": _TEXT[move]} for seat, move in pairs if move != NONE]
    return {
        "rules": _name_of(view.rules),
        "seat": view.seat,
        "team": view.team,
        "dealer": view.dealer,
        "turn": view.turn,
        "phase": view.phase,
        "legal_actions": [_TEXT[action] for action in view.legal_actions],
        "hand": [_TEXT[card] for card in view.hand],
        "piles": _piles(view) if view.rules.piles else [],
        "upcard": _TEXT[view.upcard],
        "picked_up": view.picked_up,
        "discard": _TEXT[view.discard],
        "trump": _TEXT[view.trump],
        "maker": view.maker,
        "alone": view.alone,
        "sitting_out": list(view.sitting_out),
        "history": history,
        "trick": [move.copy() for move in history[len(history) - int(state["trick_size"]) :]],
        "tricks_won": list(view.tricks_won),
        "score": list(view.score),
        "hands_played": int(state["hands_played"]),
    }


def _piles(view: "View") -> list[list[dict[str, Any]]]:
    layers = view._state["tops"].tolist(), view._state["bottoms"].tolist()
    return [
        [
            {"top": _TEXT[pile.top], "dealt_up": _TEXT[up], "dealt_down": _TEXT[down]}
            for pile, up, down in zip(*row, strict=True)
        ]
        for row in zip(view.piles, *layers, strict=True)
    ]


def description_of(view: "View") -> str:
    rules = view.rules
    partners = [str(seat) for seat in range(view.team, rules.seats, rules.teams)]
    partners.remove(str(view.seat))
    lines = [
        f"Euchre, {rules}, played to {rules.target} points. Cards are rank and suit: TH is the "
        "ten of hearts.",
        f"You are seat {view.seat} of seats 0 to {rules.seats - 1}"
        + (f", in a team with seat {' and '.join(partners)}." if partners else ", with no partner.")
        + f" Seat {view.dealer} dealt.",
        f"Score: {_by_team(view, view.score)}.",
        f"Your hand: {spell(view.hand) or 'empty'}.",
    ]
    for seat, piles in enumerate(view.piles if rules.piles else ()):
        tops = [f"{p.top}{' (on a hidden card)' * p.covers_card}" for p in piles if p.top]
        lines.append(f"Seat {seat} can also play from the table: {', '.join(tops) or 'nothing'}.")
    lines += _contract(view) + _tricks(view)
    if view.legal_actions:
        lines += [_QUESTIONS[view.phase], f"Legal actions: {spell(view.legal_actions)}"]
    else:
        lines.append("The hand is over." if view.turn is None else f"Seat {view.turn} is to move.")
    return "\n".join(lines)


def _contract(view: "View") -> list[str]:
    lines = []
    if view.upcard:
        fate = "on offer" if view.phase == "order_up" else "turned down"
        lines.append(
            f"Up card: {view.upcard}, {'taken by the dealer' if view.picked_up else fate}."
        )
    if bids := tuple(move for move in view.history if not move.action.is_card):
        lines.append(f"Bids: {_moves(bids)}.")
    if view.trump:
        trumps = [card for card in view.rules.cards if card.suit(view.trump) == view.trump]
        trumps.sort(key=lambda card: -card.power(view.trump))  # type: ignore[arg-type]
        lines.append(
            f"Trump is {view.trump}, called by seat {view.maker}{', alone' * view.alone}. "
            f"From the highest, the trumps are {spell(tuple(trumps))}."
        )
    lines += [f"Seat {seat} sits this hand out." for seat in view.sitting_out]
    return lines + ([f"You discarded {view.discard}."] if view.discard else [])


def _tricks(view: "View") -> list[str]:
    past = zip(view.past_tricks, view.trick_winners, strict=True)
    lines = [
        f"Trick {number}: {_moves(trick)}. Seat {winner} took it."
        for number, (trick, winner) in enumerate(past, 1)
    ]
    if lines:
        lines.append(f"Tricks taken: {_by_team(view, view.tricks_won)}.")
    if view.winning:
        lines.append(f"This trick: {_moves(view.trick)}. Seat {view.winning.seat} is winning it.")
    return lines


def _moves(moves: "tuple[Move, ...]") -> str:
    return ", ".join(f"seat {seat} {action}" for seat, action in moves)


def _by_team(view: "View", counts: tuple[int, ...]) -> str:
    others = [f"seat {team}'s side {n}" for team, n in enumerate(counts) if team != view.team]
    return ", ".join([f"your side {counts[view.team]}", *others])
