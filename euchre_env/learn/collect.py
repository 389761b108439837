"""Playing a batch of hands, and recording the learner's decisions."""

from contextlib import closing
from itertools import accumulate, pairwise

import numpy as np
import torch
from torch import Tensor

from euchre_env.agents.equity import hand_results, match_equity
from euchre_env.agents.player import Player
from euchre_env.engine.batch import GameBatch
from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.rng import derive_seed
from euchre_env.engine.core.state import Array
from euchre_env.engine.view_batch import views_of
from euchre_env.learn.learner import Diverged, Learner
from euchre_env.learn.opponents import LANES, Opponents
from euchre_env.learn.rollout import Decisions, Rollout, masked_log_softmax


def deal(learner: Learner, seed: int, hands: int) -> GameBatch:
    """New hands. If the goal is the match, each is taken from a random point in one."""
    rules = learner.config.rules
    games = GameBatch.deal(rules, hands, seed)
    if learner.config.trainer.goal == "match":
        rng = np.random.default_rng(derive_seed(seed, 0))
        scores = match_equity(rules).draw_scores(games.states["dealer"], rng)
        games.states["score"][:, : rules.teams] = scores
    return games


@torch.no_grad()
def collect(learner: Learner, opponents: Opponents, games: GameBatch, seed: int) -> Rollout | None:
    """Play every hand to its end. None if the learner never had a choice to make."""
    recorder = _Recorder(learner)
    with closing(opponents.seating(recorder, len(games), seed)) as seating:
        for rows in seating.waves(np.arange(len(games)), LANES):
            seating.play(games, rows)
    return _assemble(recorder.steps, _rewards(learner, games)) if recorder.steps else None


class _Recorder(Player):
    """The learner, in all of its seats. Each call for moves becomes one step of the rollout."""

    def __init__(self, learner: Learner) -> None:
        super().__init__(learner.agent(), learner.config.rules, 0, borrowed=True)
        self._learner = learner
        self.steps: list[list[Tensor]] = []

    def decide(self, games: GameBatch, rows: Array) -> Array:
        learner, seats = self._learner, games.seat[rows]
        features, actions = learner.encoder.encode(views_of(games.rules, games.states, rows, seats))
        for_critic = np.empty((len(rows), 0), np.float32)
        if learner.uses_hidden_cards:
            all_cards = views_of(games.rules, games.states, rows, seats, all_cards=True)
            for_critic = learner.encoder.critic_features(all_cards)
        *columns, critic_features = (
            torch.from_numpy(column).to(learner.device)
            for column in (features, actions != NONE, rows, seats, for_critic)
        )
        decisions = Decisions(*columns)

        log_probs = masked_log_softmax(learner.act(decisions), decisions.mask)
        if log_probs.sum().isnan():
            raise Diverged("the policy's outputs")
        # The first output whose running total of probability passes a uniform draw.
        totals = log_probs.softmax(1).cumsum(1)
        draws = torch.rand_like(totals[:, :1]) * totals[:, -1:] * (1 - 1e-6)
        outputs = (totals <= draws).sum(1)
        moves = actions[np.arange(len(rows)), outputs.cpu().numpy()]
        if (moves == NONE).any():
            raise Diverged("the policy's outputs")
        self.steps.append([*columns, critic_features, outputs, log_probs])
        return moves


def _rewards(learner: Learner, games: GameBatch) -> Array:
    if learner.config.trainer.goal == "match":
        return match_equity(games.rules).payoffs(*hand_results(games))
    return games.rewards()


def _assemble(steps: list[list[Tensor]], rewards: Array) -> Rollout:
    features, mask, hand, seat, for_critic, action, log_probs = map(
        torch.cat, zip(*steps, strict=True)
    )
    teams = rewards.shape[1]
    own_first = (seat[:, None] + torch.arange(teams, device=seat.device)) % teams
    by_row = torch.from_numpy(rewards).to(seat.device)[hand[:, None], own_first]
    bounds = pairwise(accumulate((len(step[0]) for step in steps), initial=0))
    spans = tuple(slice(*pair) for pair in bounds)
    return Rollout(features, mask, hand, seat, for_critic, action, log_probs, by_row, spans)
