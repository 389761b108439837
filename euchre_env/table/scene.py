"""What the browser is sent. It is all made from views, which hold no card that is out of sight."""

from collections.abc import Container, Iterable, Sequence
from typing import Any

from euchre_env.agents.base import Beliefs
from euchre_env.engine import Action, View
from euchre_env.engine.action import ACTIONS
from euchre_env.engine.events import position_names
from euchre_env.engine.view import Move
from euchre_env.envs.rendering import captions
from euchre_env.records.replaying import ReplayedHand
from euchre_env.review.advice import Advice
from euchre_env.review.interview import Interview, options_of
from euchre_env.table.game import PERSON, TableGame

Json = dict[str, Any]


def game_json(table: TableGame) -> Json:
    view, why_no_egn = table.view, table.why_no_egn
    moves = () if table.person is None else view.legal_actions
    return {
        "step": table.step,
        "person": table.person,
        "hands_finished": table.hands_finished,
        "outcome": table.outcome,
        "formats": ["jsonl"] if why_no_egn else ["jsonl", "egn"],
        "why_no_egn": why_no_egn,
        "saved": str(saver.path.absolute()) if (saver := table.saver) and saver.path else None,
        "legal": [_choice(view, move) for move in moves],
        "scene": _scene(view, table.names, table.hand_number, table.hand_points),
    }


def face_up_json(table: TableGame, number: int, hand: ReplayedHand) -> list[Json]:
    """A scene before each move of a finished hand, and one after the last."""
    seat = table.person or 0
    return [
        _scene(game.view(seat, all_cards=True), table.names, number, game.hand_points)
        for game in hand.positions
    ]


def advice_json(advice: Advice) -> Json:
    view, plain, (header, rows, legend) = advice.view, advice.to_json(), advice.table()
    moves = [
        each | _choice(view, move) | {"label": label, "value": each["points"], "cells": cells}
        for move, each, (label, *cells) in zip(advice.moves, plain["moves"], rows, strict=True)
    ]
    return plain | {"seat": view.seat, "header": header, "legend": legend, "moves": moves}


def interview_json(interview: Interview) -> Json:
    """Each choice says what it makes of the options that it changes."""
    view, answers, topic = interview.view, interview.answers, interview.topic
    names = [
        captions.who(place).removeprefix("the ").capitalize()
        for place in position_names(view.rules)
    ]
    names[view.seat] = PERSON
    scene = _scene(view, names, 1, interview.game.hand_points, {answer for _, answer in answers})
    changed = topic if isinstance(topic, str) else "piles"
    choices = [
        _choice(view, move) | {"then": {changed: options_of([*answers, (topic, move)])[changed]}}
        for move in interview.choices()
        if topic is not None
    ]
    return {
        "scene": scene | {"turn": view.turn if topic == "moves" else None},
        "question": scene["result"] or interview.question(),
        "choices": choices,
        "is_own_turn": interview.is_own_turn,
        "told": options_of(answers),
        "undone": options_of(answers[:-1]) if answers else {"seat": ""},
        "left_out": [*map(str, interview.left_out)],
    }


def hint_json(advice: Advice, beliefs: Beliefs) -> Json:
    places = [
        {"card": str(card), "seats": [round(float(p), 3) for p in beliefs[card]]}
        for card in captions.by_suit(beliefs, advice.view.trump)
    ]
    return advice_json(advice) | {"beliefs": places}


def _scene(
    view: View,
    names: Sequence[str],
    number: int,
    points: Sequence[int],
    known: Container[Action] = ACTIONS,
) -> Json:
    """Any card that is not `known` only stands in for one, and is shown face down."""
    upcard = view.upcard if view.upcard and view.upcard in known else None
    trick_is_over = bool(view.past_tricks) and not view.trick
    winning = view.trick_winners[-1] if trick_is_over else view.winning and view.winning.seat
    return {
        "rules": str(view.rules),
        "target": view.rules.target,
        "hand": number,
        "viewer": view.seat,
        "turn": view.turn,
        "status": captions.status(view, names),
        "result": captions.hand_result(view, names, points) if view.turn is None else None,
        "score": view.score,
        "tricks": view.tricks_won,
        "trump": _text(view.trump),
        "maker": view.maker,
        "upcard": upcard and {"card": str(upcard), "fate": captions.upcard_fate(view)},
        "discard": _text(view.discard),
        "seats": [_seat(view, seat, name, known) for seat, name in enumerate(names)],
        "trick": _plays(captions.trick_on_table(view)),
        "trick_is_over": trick_is_over,
        "winning": winning,
        "bids": _plays(move for move in view.history if not move.action.is_card),
        "past_tricks": [
            {"plays": _plays(trick), "winner": winner}
            for trick, winner in zip(view.past_tricks, view.trick_winners, strict=True)
        ],
    }


def _seat(view: View, seat: int, name: str, known: Container[Action]) -> Json:
    def shown(card: Action | None) -> str | None:
        return str(card) if card and card in known else None

    return {
        "name": name,
        "team": seat % view.rules.teams,
        "roles": captions.roles(view, seat),
        "cards": sorted(map(shown, captions.held_cards(view, seat)), key=lambda card: not card),
        "piles": [
            {"top": shown(pile.top), "covers_card": pile.covers_card, "below": shown(pile.below)}
            for pile in view.piles[seat]
        ],
    }


def _choice(view: View, move: Action) -> Json:
    return {"move": str(move), "label": captions.move_label(view, move), "is_card": move.is_card}


def _plays(moves: Iterable[Move]) -> list[Json]:
    return [{"seat": seat, "move": str(action)} for seat, action in moves]


def _text(action: Action | None) -> str | None:
    return None if action is None else str(action)
