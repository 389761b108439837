"""A network, improved at the table by playing out the deals that it thinks likely."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from euchre_env.agents.base import Agent, Assessment, Beliefs, beliefs_in, draw_key
from euchre_env.agents.inference import Deals, likely_deals
from euchre_env.agents.loading import make_agent
from euchre_env.agents.policy import PolicyAgent
from euchre_env.agents.stakes import fits_table, hand_results, stakes_of
from euchre_env.engine.action import Action
from euchre_env.engine.batch import GameBatch
from euchre_env.engine.cards import NONE
from euchre_env.engine.rules import Rules
from euchre_env.engine.state import Array
from euchre_env.engine.view import View, ViewBatch, concealed
from euchre_env.errors import EuchreError, whole_number

MAX_SAMPLES = 20_000
SAMPLES = {2: 200, 3: 600, 4: 240, 6: 180}  # by seats: within 50 ms a decision, on one core
LONG_SHOT = 1e-6  # `act` does not search a move that the network gives less chance than this
TRUST = 2  # in the network's log-odds, against the play-outs' squared error


class Trial(NamedTuple):
    """Some moves, each played out in the same deals."""

    moves: list[Action]
    priors: Array  # [moves], the network's probabilities
    weights: Array  # [deals]
    points: Array  # [moves, deals], the mover's reward for the hand
    payoffs: Array  # [moves, deals], what that is worth to the match, on a like scale
    wins: Array | None  # [moves, deals], the chance of the match afterwards, if it can be told

    def edges(self, results: Array, over: int) -> tuple[Array, Array]:
        """By move, its mean gain in `results` on the move numbered `over`, and a standard error."""
        gains = results - results[over]
        means = gains @ self.weights
        variances = np.square(gains - means[:, None]) @ np.square(self.weights)
        # A few deals can agree by luck, so suppose one more in which the moves are a point apart.
        return means, np.sqrt(variances + np.square(self.weights @ self.weights))

    def best_move(self) -> Action:
        """The noisier the play-outs, the more the network's own opinion counts."""
        usual = int(self.priors.argmax())
        gains, errors = self.edges(self.payoffs, usual)
        log_odds = np.log(np.maximum(self.priors, 1e-30) / self.priors[usual])
        return self.moves[(gains + TRUST * np.square(errors) * log_odds).argmax()]


class SearchAgent(Agent):
    """Tries each move in `samples` likely deals, with the network playing on in every seat."""

    def __init__(
        self,
        rules: Rules | str = "four_player",
        seed: int | None = None,
        samples: int | None = None,
        policy: str = "pretrained",
    ) -> None:
        super().__init__(rules, seed)
        samples = SAMPLES[self.rules.seats] if samples is None else samples
        self.samples = whole_number("samples", samples, 1, MAX_SAMPLES)
        network = make_agent(str(policy), self.rules, draw_key(self))
        if not isinstance(network, PolicyAgent):
            raise EuchreError(f"search needs a network, not {policy}. Name a weights file.")
        self._policy = network
        self._stakes = stakes_of(self.rules) if fits_table(self.rules) else None

    def act(self, view: View) -> Action:
        moves = [move for move, prior in self._priors(view).items() if prior >= LONG_SHOT]
        return moves[0] if len(moves) == 1 else self.trial(view, moves).best_move()

    def analyse(self, view: View) -> dict[Action, Assessment]:
        """Each move's probability under the network alone, and its mean points when played out."""
        trial = self.trial(view, view.legal_actions)
        rows = zip(trial.moves, trial.priors, trial.points @ trial.weights, strict=True)
        return {move: Assessment(float(prior), float(value)) for move, prior, value in rows}

    def beliefs(self, view: View) -> Beliefs:
        return beliefs_in(view, *self._deals(view))

    def trial(self, view: View, moves: Sequence[Action]) -> Trial:
        """Play out some of the legal moves."""
        priors, deals = self._priors(view), self._deals(view)
        batch = GameBatch.of(view.rules, np.tile(deals.states, len(moves)))
        games, actions = np.arange(len(batch.states)), np.repeat(moves, len(deals.states))
        while len(games):
            batch.play(games, actions)
            batch.play_forced_moves()
            games = np.flatnonzero(batch.seats != NONE)
            actions = self._policy.act_batch(batch.views(games))

        def by_move(by_team: Array) -> Array:
            return by_team[:, view.team].reshape(len(moves), -1)

        payoffs = points = by_move(batch.rewards())
        wins = None
        if self._stakes:
            score, dealer, won = hand_results(batch)
            payoffs = by_move(self._stakes.payoffs(score, dealer, won))
            wins = by_move(self._stakes.chances(score + won, dealer + 1))
        chances = np.array([priors[move] for move in moves])
        return Trial(list(moves), chances, deals.weights, points, payoffs, wins)

    def _priors(self, view: View) -> dict[Action, float]:
        opinions = self._policy.analyse(_fair(view))
        return {move: opinion.probability for move, opinion in opinions.items()}

    def _deals(self, view: View) -> Deals:
        return likely_deals(_fair(view), self._policy, self.samples, self.rng)


def _fair(view: View) -> View:
    """Without any cards that a spectator's view shows."""
    return concealed(ViewBatch.of([view]), np.array([0]), keep_all_cards=False)[0]
