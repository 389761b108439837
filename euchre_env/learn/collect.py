"""Playing a batch of episodes, and recording the learner's decisions."""

from contextlib import closing
from itertools import accumulate, pairwise

import numpy as np
import torch

from euchre_env.agents.equity import from_team_of, match_equity
from euchre_env.agents.neural.networks import frozen
from euchre_env.agents.player import Player
from euchre_env.engine.batch import GameBatch
from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.kernels import deal_next
from euchre_env.engine.core.rng import derive_seed
from euchre_env.engine.core.state import Array, copy_rows
from euchre_env.engine.events import count_events
from euchre_env.engine.rules import record_of
from euchre_env.engine.view_batch import ViewBatch, joined, views_of
from euchre_env.learn.algorithm import Algorithm
from euchre_env.learn.drawing import draw
from euchre_env.learn.learner import Learner
from euchre_env.learn.opponents import LANES, Opponents
from euchre_env.learn.rollout import Decisions, Rollout


def deal(learner: Learner, seed: int, hands: int) -> GameBatch:
    """About so many hands' worth of episodes. For the match's sake, a hand comes with a score."""
    rules, settings = learner.config.rules, learner.config.trainer
    if settings.episode == "match":
        hands_a_match = rules.target / (rules.tricks / 2 if rules.scoring == "tricks" else 1)
        return GameBatch.deal(rules, min(hands, -int(-hands // hands_a_match)), seed)
    games = GameBatch.deal(rules, hands, seed)
    if settings.goal == "match":
        rng = np.random.default_rng(derive_seed(seed, 0))
        scores = match_equity(rules).draw_scores(games.states["dealer"], rng)
        games.states["score"][:, : rules.teams] = scores
    return games


class Collector:
    """Plays one iteration's games for the learner, and keeps count for the logs."""

    def __init__(self, learner: Learner, opponents: Opponents, seed: int) -> None:
        self._learner, self._opponents, self._seed = learner, opponents, seed
        self.calls = self.decisions = 0
        self.events: list[Array] = []

    @torch.no_grad()
    def __call__(self, games: GameBatch) -> Rollout | None:
        """Play every episode to its end. None if the learner never had a choice to make."""
        seed = derive_seed(self._seed, self.calls) if self.calls else self._seed
        recorder, settings = _Recorder(self._learner, len(games)), self._learner.config.trainer
        with closing(self._opponents.seating(recorder, len(games), seed)) as seating:
            for rows in seating.waves(np.arange(len(games)), LANES):
                while len(rows):
                    seating.play(games, rows)
                    ended = GameBatch(games.rules, copy_rows(games.states, rows))
                    recorder.paid[rows] += self._rewards(ended)
                    self.events.append(count_events(games.rules, ended.states))
                    rows = rows[~ended.over & (settings.episode == "match")]
                    deal_next(record_of(games.rules), games.states, rows)
        self.calls += 1
        self.decisions += sum(map(len, recorder.views))
        return recorder.rollout() if recorder.views else None

    def _rewards(self, ended: GameBatch) -> Array:
        settings = self._learner.config.trainer
        if settings.episode == "hand":
            return self._learner.setup.payoffs(ended)
        return ended.rewards(for_match=settings.goal == "match")


class _Recorder(Player):
    """The learner, in all of its seats. Each call for moves becomes one step of the rollout."""

    def __init__(self, learner: Learner, games: int) -> None:
        super().__init__(learner.agent(), learner.config.rules, 0, borrowed=True)
        self._learner = learner
        acts_itself = getattr(learner.algorithm.act, "__func__", None) is not Algorithm.act
        self._forward = None if acts_itself else frozen(learner.algorithm.policy)
        self._steps: list[tuple[Array, ...]] = []
        self._paid_before: list[Array] = []
        self.views: list[ViewBatch] = []
        self.paid = np.zeros((games, learner.config.rules.teams), np.float32)  # so far, by team

    def decide(self, games: GameBatch, rows: Array) -> Array:
        learner, seats = self._learner, games.seat[rows]
        views = views_of(games.rules, games.states, rows, seats)
        features, actions = learner.encoder.encode(views)
        for_critic = np.empty((len(rows), 0), np.float32)
        if learner.uses_hidden_cards:
            all_cards = views_of(games.rules, games.states, rows, seats, all_cards=True)
            for_critic = learner.encoder.critic_features(all_cards)
        mask = actions != NONE
        if self._forward:
            logits = self._forward(features)
        else:
            columns = (
                torch.from_numpy(x).to(learner.device) for x in (features, mask, rows, seats)
            )
            logits = learner.act(Decisions(*columns, views)).float().cpu().numpy()  # type: ignore[call-arg]
        log_probs, outputs = draw(logits, mask)
        self._steps.append((features, mask, rows, seats, for_critic, outputs, log_probs))
        self._paid_before.append(self.paid[rows])
        self.views.append(views)
        return actions[np.arange(len(rows)), outputs]

    def rollout(self) -> Rollout:
        features, mask, hand, seat, for_critic, action, log_probs = (
            torch.from_numpy(np.concatenate(column)).to(self._learner.device)
            for column in zip(*self._steps, strict=True)
        )
        views = joined(self.views)
        to_come = self.paid[views.game] - np.concatenate(self._paid_before)
        rewards = torch.from_numpy(from_team_of(to_come, views.seat)).to(seat.device)
        bounds = pairwise(accumulate(map(len, self.views), initial=0))
        steps = tuple(slice(*pair) for pair in bounds)
        return Rollout(
            features, mask, hand, seat, for_critic, action, log_probs, rewards, steps, views
        )
