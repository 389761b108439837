"""One match at a table, where a person has one seat or only watches."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from euchre_env.agents.base import Agent, Beliefs, close_agent
from euchre_env.agents.neural.policy import is_recurrent_agent
from euchre_env.agents.neural.shipped import has_shipped
from euchre_env.agents.player import Player
from euchre_env.agents.seating import OUTSIDER, Seating
from euchre_env.engine import Action, Game, GameBatch, Rules, View
from euchre_env.engine.core.rng import derive_seed, resolve_seed
from euchre_env.engine.game import states_of
from euchre_env.engine.view import ONLY_GAME
from euchre_env.errors import EuchreError
from euchre_env.records.egn.document import MAX_DEALS
from euchre_env.records.egn.ruleset import ruleset_of
from euchre_env.records.record import GameRecord, HandRecord
from euchre_env.records.replaying import ReplayedHand, replay, replay_hand
from euchre_env.records.transcript import seat_names
from euchre_env.review.advice import Advice, advice_from, advising, fair_adviser
from euchre_env.review.judge import Judge, Review, Verdict
from euchre_env.table.saving import Saver

PERSON = "You"


class TableGame:
    """`lineup` names an agent for each seat, with None for the person's.

    `saver` is given the record as each hand ends.
    """

    def __init__(
        self,
        rules: Rules,
        lineup: Sequence[str | None],
        adviser: str,
        seed: int | None = None,
        saver: Saver | None = None,
    ) -> None:
        if len(lineup) != rules.seats:
            raise EuchreError(f"{rules} has {rules.seats} seats, not {len(lineup)}. Fill each.")
        if lineup.count(None) > 1:
            raise EuchreError("Only one seat can be yours. Put an agent in the others.")
        seed = resolve_seed(seed)
        self.rules, self.saver = rules, saver
        self.person = lineup.index(None) if None in lineup else None
        self.step = 0  # counts every change, so that a request can say what it was looking at
        self._game = Game(rules, seed)
        self._finished: list[tuple[HandRecord, tuple[int, ...]]] = []  # with the score before

        self._seed, self._batch = seed, GameBatch(rules, states_of(self._game))
        self._players = {
            seat: Player(name, rules, derive_seed(seed, seat))
            for seat, name in enumerate(lineup)
            if name is not None
        }
        seats, places = range(rules.seats), {seat: n for n, seat in enumerate(self._players)}
        self._seating = Seating([*self._players.values()], [places.get(n, OUTSIDER) for n in seats])
        labels = {seat: player.label for seat, player in self._players.items()}
        self.names = seat_names([labels.get(seat, PERSON) for seat in seats])

        try:
            with warnings.catch_warnings(record=True) as caught:
                self._adviser = fair_adviser(adviser, rules, derive_seed(seed, rules.seats))
        except EuchreError as error:
            self._seating.close()
            raise EuchreError(f"The adviser, which gives hints, was refused. {error}") from error
        for warning in caught:  # which would seem to be about a player
            warnings.warn(f"About the hints, from {adviser}: {warning.message}", stacklevel=1)
        self._adviser_name = adviser
        self._hint: tuple[Advice, Beliefs] | None = None
        self._verdicts: dict[int, tuple[Verdict, ...]] = {}  # by the number of the hand

    def close(self) -> None:
        self._seating.close()
        close_agent(self._adviser)

    @property
    def view(self) -> View:
        """What the person may see. A watcher has no seat to keep cards from."""
        return self._game.view(self.person or 0, all_cards=self.person is None)

    @property
    def hands_finished(self) -> int:
        return len(self._finished)

    @property
    def hand_number(self) -> int:
        return self.hands_finished + (not self._game.hand_over)

    @property
    def hand_points(self) -> tuple[int, ...]:
        return self._game.hand_points

    @property
    def outcome(self) -> str | None:
        """Who won, once the match is over."""
        if not self._game.over:
            return None
        if self._game.winner is None:
            return f"Nobody has won after {self.rules.max_hands} hands, so the match ends."
        winners = self.names[self._game.winner :: self.rules.teams]
        return f"The match goes to {' and '.join(winners)}."

    @property
    def why_no_egn(self) -> str | None:
        try:
            ruleset_of(self.rules)
        except EuchreError as error:
            return str(error)
        return f"EGN holds at most {MAX_DEALS} hands." if self.hands_finished > MAX_DEALS else None

    def play(self, move: Action | str) -> None:
        """Make the person's move."""
        # Out of turn, the engine's error would list another seat's legal cards.
        if self._game.seat != self.person:
            raise EuchreError("It is not your turn. Wait for the other seats.")
        view = self.view
        self._game.play(move)
        self._keep_adviser_up(view)
        self._changed()

    def advance(self) -> None:
        """Let the agent on turn move, or deal the next hand."""
        if self._game.seat == self.person:
            raise EuchreError("It is your turn. Make a move.")
        if self._game.hand_over:
            self._game.next_hand()
        else:
            self._keep_adviser_up(self._game.view(self._game.seat))
            for player in self._players.values():
                player.origin = f"hand {self.hand_number} of seed {self._seed}"
            self._players[self._game.seat].move(self._batch, ONLY_GAME)
        self._changed()

    def _keep_adviser_up(self, view: View) -> None:
        """A recurrent adviser must follow each seat that it may advise, whether asked or not."""
        if self.person in (None, view.seat) and is_recurrent_agent(self._adviser):
            (self._adviser.end_hand if view.turn is None else self._adviser.act)(view)

    def _changed(self) -> None:
        self.step, self._hint = self.step + 1, None
        if self._game.hand_over:
            before = np.subtract(self._game.score, self._game.hand_points)
            self._finished.append((HandRecord.of(self._game), tuple(before.tolist())))
            if self.saver:
                self.saver.write(self.record())
            self._seating.end_hands(self._batch, ONLY_GAME)
            for seat in range(self.rules.seats):
                self._keep_adviser_up(self._game.view(seat))

    def hint(self) -> tuple[Advice, Beliefs]:
        """Advice for the seat on turn, and where the unseen cards may be, from its view alone."""
        seat = self._game.seat
        if self._game.hand_over or self.person not in (None, seat):
            raise EuchreError("You have no move to make. Ask for a hint on your turn.")
        if self._hint is None:
            view, name = self._game.view(seat), self._adviser_name
            beliefs = getattr(self._adviser, "beliefs", Agent(self.rules, seed=0).beliefs)
            with advising(name):
                self._hint = advice_from(self._adviser, name, view), beliefs(view)
        return self._hint

    def finished_hand(self, number: int) -> ReplayedHand:
        """With every card showing, so never the hand being played. The first is number 1."""
        if not 1 <= number <= self.hands_finished:
            raise EuchreError(f"Hand {number} is not finished. Only finished hands are shown.")
        return replay_hand(self.rules, *self._finished[number - 1])

    def verdicts(self, number: int) -> tuple[Verdict, ...]:
        """A finished hand's decisions, judged once."""
        if number not in self._verdicts:
            self._verdicts[number] = self._judge.verdicts(self.finished_hand(number), number - 1)
        return self._verdicts[number]

    def review(self, first: int, last: int) -> Review:
        """Of the finished hands from `first` to `last`."""
        if first > last:
            raise EuchreError(f"Hand {first} comes after hand {last}. Name the earlier one first.")
        verdicts = tuple(map(self.verdicts, range(first, last + 1)))
        whole, score = self.record(), self._finished[first - 1][1]
        part = replace(whole, hands=whole.hands[first - 1 : last], start_score=score)
        return Review(replay(part), self._judge.samples, verdicts)

    @cached_property
    def _judge(self) -> Judge:
        if not has_shipped(self.rules):
            raise EuchreError("No shipped network plays these house rules well enough to judge.")
        return Judge(self.rules)

    def record(self) -> GameRecord:
        """The finished hands. The seed is left out, as it would give away the rest."""
        hands = tuple(hand for hand, _ in self._finished)
        return GameRecord(self.rules, tuple(self.names), hands, (0,) * self.rules.teams)
