"""Playing a record through the engine, which checks it and gives every position."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from euchre_env.engine.action import Action, spell
from euchre_env.engine.game import Game, states_of
from euchre_env.engine.partial.completion import complete
from euchre_env.engine.rules import Rules
from euchre_env.engine.view import View, without_discard
from euchre_env.engine.view_batch import settled
from euchre_env.errors import EuchreError, IllegalActionError
from euchre_env.records.record import GameRecord, HandRecord


class Decision(NamedTuple):
    view: View
    action: Action


@dataclass(frozen=True)
class ReplayedHand:
    """`positions` has the game before each move, and after the last."""

    score: tuple[int, ...] | None  # before the hand; None once an earlier one's points are missing
    positions: tuple[Game, ...]
    moves: tuple[Action, ...]
    guessed: frozenset[Action]  # cards that the record does not place; any that fit were dealt
    discard_known: bool

    @cached_property
    def points(self) -> tuple[int, ...] | None:
        """By team, or None if the record stops before they are settled."""
        end = self.positions[-1]
        while not end.hand_over and settled(end.rules, states_of(end))[0]:
            (end := end.copy()).play(end.legal_actions()[0])
        return end.hand_points if end.hand_over else None

    def decisions(self) -> Iterator[Decision]:
        """Each move with its player's view, but for those whose view the record does not give."""
        if self.score is None:
            return
        end = self.positions[-1]
        # Any card that the dealer has not played may be the one that it buried.
        dealer_in_doubt = bool(end.view(end.dealer).hand)
        for game, action in zip(self.positions, self.moves, strict=False):
            view = game.view(game.seat)
            if not self.discard_known:
                if view.phase == "discard" or (view.discard and dealer_in_doubt):
                    continue
                view = without_discard(view)
            if not self.guessed.intersection(view.hand):
                yield Decision(view, action)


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
    deal, moves, guessed = complete(rules, hand)
    try:
        game = Game.from_deal(rules, **deal, score=_still_open(rules, score))
    except EuchreError as error:
        raise EuchreError(f"the deal: {error}") from None
    positions = [game.copy()]
    for move in moves:
        try:
            game.play(move)
        except IllegalActionError as error:
            raise EuchreError(_objection(game, move, guessed, error)) from None
        positions.append(game.copy())
    # With every other card played, the discard is whatever the dealer was left with.
    worked_out = game.hand_over and hand.dealer not in game.view(0).sitting_out
    discard = game.view(hand.dealer).discard
    known = None not in hand.moves or (worked_out and discard not in guessed)
    return ReplayedHand(score, tuple(positions), tuple(moves), guessed, known)


def _still_open(rules: Rules, score: tuple[int, ...]) -> list[int]:
    """People play on past the target. Such a hand is treated as if a point short of it."""
    top = max(score)
    excess = 0 if score.count(top) > 1 else max(0, top - rules.target + 1)  # a tie plays on anyway
    return [max(0, points - excess) for points in score]


def _objection(game: Game, move: Action, guessed: frozenset[Action], error: Exception) -> str:
    if game.hand_over:
        return f"after its end: {move} comes when the hand is over. Remove it."
    view = game.view(game.seat)
    if view.phase != "play":
        return f"the bidding: {error}"
    place, culprit = f"trick {len(view.past_tricks) + 1}", f"seat {view.seat}"
    if move not in (*view.hand, *(pile.top for pile in view.piles[view.seat])):
        return f"{place}: {culprit} plays {move}, which it does not hold."
    led = view.trick[0].action.suit(view.trump)
    held = tuple(card for card in view.legal_actions if card not in guessed)
    proof = f"it holds {spell(held)}" if held else "the other cards leave it one of that suit"
    return f"{place}: {culprit} revokes. It plays {move} when {led} were led, and {proof}."
