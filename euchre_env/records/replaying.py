"""Playing a record through the engine, which checks it and gives every position."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from euchre_env.engine import Action, Array, Game, Rules, View, ViewBatch
from euchre_env.engine.action import spell
from euchre_env.engine.core.bits import mask_of
from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.kernels import play_through
from euchre_env.engine.core.state import DISCARD, new_states
from euchre_env.engine.fixed_deal import dealt
from euchre_env.engine.game import game_from, states_of
from euchre_env.engine.partial.completion import Completed, complete
from euchre_env.engine.rules import boxed
from euchre_env.engine.view_batch import records_of, settled, views_of
from euchre_env.errors import EuchreError
from euchre_env.records.record import GameRecord, HandRecord


class Decision(NamedTuple):
    view: View
    action: Action


@dataclass(frozen=True, eq=False)
class ReplayedHand:
    rules: Rules
    score: tuple[int, ...] | None  # before the hand; None once an earlier one's points are missing
    states: Array = field(repr=False)  # behind `positions`
    moves: tuple[Action, ...]
    guessed: frozenset[Action]  # cards that the record does not place; any that fit were dealt
    discard_known: bool

    @cached_property
    def positions(self) -> tuple[Game, ...]:
        """The game before each move, and after the last."""
        return tuple(game_from(self.rules, state.tobytes()) for state in self.states)

    @cached_property
    def points(self) -> tuple[int, ...] | None:
        """By team, or None if the record stops before they are settled."""
        end = game_from(self.rules, self.states[-1].tobytes())
        while not end.hand_over and settled(end.rules, states_of(end))[0]:
            end.play(end.legal_actions()[0])
        return end.hand_points if end.hand_over else None

    def decisions(self) -> Iterator[Decision]:
        """Each move with its player's view, but for those whose view the record does not give."""
        for view in self.views():
            yield Decision(view, self.moves[view._state["move_count"]])

    def views(self) -> ViewBatch:
        """Those of `decisions`."""
        turns, end = np.arange(0 if self.score is None else len(self.moves)), self.states[-1]
        movers = self.states["seat"][turns].astype(np.int64)
        records = records_of(views_of(self.rules, self.states, turns, movers))
        views = ViewBatch(self.rules, records, 0 * turns)
        if self.discard_known and not self.guessed:
            return views
        is_known = records["hands"].sum(1) & mask_of(self.guessed) == 0
        if not self.discard_known:
            has_buried = records["discard"] != NONE
            is_known &= records["phase"] != DISCARD
            if end["hands"][end["dealer"]]:  # any card that it has not played may be the discard
                is_known &= ~has_buried
            records["discard"] = records["moves"][has_buried, end["first_play"] - 1] = NONE
        return views[is_known]


@dataclass(frozen=True)
class Replay:
    record: GameRecord
    hands: tuple[ReplayedHand, ...]
    score: tuple[int, ...] | None  # at the end; None if points that were played for are missing

    def to_json(self) -> dict[str, Any]:
        hands = [{"points": hand.points and list(hand.points)} for hand in self.hands]
        return {"hands": hands, "score": self.score and list(self.score)}


def replay(record: GameRecord) -> Replay:
    """Play a game again.

    Returns:
        Its `hands`, each with every position and its `points`, and the final `score` by team. That
        is None if a hand was played to an end that the record does not give.

    Raises:
        EuchreError: It breaks a rule. The message names the hand, the trick and the cause.
    """
    rules, score, hands = record.rules, record.start_score, []
    if len(record.players) != rules.seats:
        raise EuchreError(f"{rules.name} needs {rules.seats} players, not {len(record.players)}.")
    if len(score) != rules.teams or min(score) < 0:
        raise EuchreError(
            f"The score must be {rules.teams} numbers of 0 or more, not {list(score)}."
        )
    is_known = True
    for number, hand in enumerate(record.hands, 1):
        try:
            replayed = replay_hand(rules, hand, score)
        except EuchreError as error:
            raise EuchreError(f"Hand {number}, {error}") from None
        hands.append(replayed if is_known else replace(replayed, score=None))
        if points := replayed.points:
            score = tuple(before + gain for before, gain in zip(score, points, strict=True))
        elif hand.went_on or number < len(record.hands):
            is_known = False
    return Replay(record, tuple(hands), score if is_known else None)


def replay_hand(rules: Rules, hand: HandRecord, score: tuple[int, ...]) -> ReplayedHand:
    if None not in hand.moves:
        # Most records give every card. If one breaks a rule, `complete` words the error better.
        with suppress(EuchreError):
            deal = {"dealer": hand.dealer, "hands": hand.hands, "upcard": hand.upcard}
            moves, piles = [*filter(None, hand.moves)], hand.piles or None
            given = Completed(deal | {"piles": piles}, moves, frozenset())
            return _played(rules, given, score, has_discard=True)
    return _played(rules, complete(rules, hand), score, has_discard=None not in hand.moves)


def _played(
    rules: Rules, hand: Completed, score: tuple[int, ...], has_discard: bool
) -> ReplayedHand:
    deal, moves, guessed = hand
    states = new_states(len(moves) + 1)
    try:
        start = dealt(rules, 0, **deal, score=_still_open(rules, score))
    except EuchreError as error:
        raise EuchreError(f"the deal: {error}") from None
    turn = play_through(boxed(rules), start, np.array(moves, np.int64), states)
    if turn < len(moves):
        raise EuchreError(
            _objection(game_from(rules, states[turn].tobytes()), moves[turn], guessed)
        )
    if not has_discard:
        # With every other card played, the discard is whatever the dealer was left with.
        end = states[-1]
        has_played_out = end["seat"] == NONE and not end["sitting_out"] >> end["dealer"] & 1
        has_discard = has_played_out and int(end["discard"]) not in guessed
    return ReplayedHand(rules, score, states, tuple(moves), guessed, has_discard)


def _still_open(rules: Rules, score: tuple[int, ...]) -> list[int]:
    """People play on past the target. Such a hand is treated as if a point short of it."""
    top = max(score)
    excess = 0 if score.count(top) > 1 else max(0, top - rules.target + 1)  # a tie plays on anyway
    return [max(0, points - excess) for points in score]


def _objection(game: Game, move: Action, guessed: frozenset[Action]) -> str:
    if game.hand_over:
        return f"after its end: {move} comes when the hand is over. Remove it."
    view = game.view(game.seat)
    if view.phase != "play":
        return (
            f"the bidding: seat {view.seat} cannot play {move}, only {spell(view.legal_actions)}."
        )
    place, culprit = f"trick {len(view.past_tricks) + 1}", f"seat {view.seat}"
    if move not in (*view.hand, *(pile.top for pile in view.piles[view.seat])):
        return f"{place}: {culprit} plays {move}, which it does not hold."
    led = view.trick[0].action.suit(view.trump)
    held = tuple(card for card in view.legal_actions if card not in guessed)
    proof = f"it holds {spell(held)}" if held else "the other cards leave it one of that suit"
    return f"{place}: {culprit} revokes. It plays {move} when {led} were led, and {proof}."
