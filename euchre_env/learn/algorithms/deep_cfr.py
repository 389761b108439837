"""Deep counterfactual regret minimisation (Brown et al., 2019), with external sampling.

In each deal one seat, the traverser, tries all of its moves, while the others draw theirs by regret
matching. One network learns the mean regrets from a reservoir of those trials. The policy learns
the average strategy from a reservoir of the others' decisions. Later iterations weigh more in both.

Departures from the paper:
- All seats share the networks, which go on from their last weights, with Muon.
- The policy is fitted as the run goes, by cross-entropy.
- A traversal stops branching at `max_leaves`. In a long hand it therefore starts branching at a
  random decision, and moves at random before that.
- It is run on games of more than two players, where CFR need not near an equilibrium.
"""

from typing import Annotated, NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from euchre_env.agents.neural.networks import policy_head
from euchre_env.engine import GameBatch
from euchre_env.learn.algorithm import Setup
from euchre_env.learn.algorithms import base
from euchre_env.learn.buffers import ReservoirBuffer
from euchre_env.learn.optimizer import MuonAdam
from euchre_env.learn.rollout import masked_log_softmax
from euchre_env.learn.settings import Capacity, Count, Settings


class DeepCFRSettings(Settings):
    learning_rate: base.LearningRate = 3e-3
    reservoir_size: Capacity = 200_000
    """The capacity of the regrets' reservoir buffer, and of the strategies'."""
    steps: Count = 8
    """The gradient steps in each update."""
    minibatch: base.Minibatch = 1024
    max_leaves: Annotated[Count, Field(le=1024)] = 64
    """A traversal stops branching at this many."""


class Level(NamedTuple):
    """Games that have had equally many moves, and the branches that grow from them."""

    features: Tensor  # [games, inputs]
    mask: Tensor  # [games, outputs]
    strategy: Tensor  # [games, outputs]
    branched: Tensor  # bool [games]: whether every move is tried
    is_other: Tensor  # bool [games]: whether a seat other than the traverser has a choice
    parent: Tensor  # [branches], a game
    output: Tensor  # [branches], the move made there
    ended: Tensor  # bool [branches]
    reward: Tensor  # [branches], the traverser's


class DeepCFR(base.BuiltIn):
    """Deep CFR (Brown et al., 2019)."""

    Settings = DeepCFRSettings
    defaults = {"hidden": [128, 128], "batch_hands": 128, "eval_policy": "sampled"}

    def __init__(self, setup: Setup, settings: DeepCFRSettings) -> None:
        super().__init__(setup, settings)
        self.regrets = setup.new_policy()
        self.optimizer = MuonAdam(self.policy, self.regrets)
        self.trials = ReservoirBuffer(settings.reservoir_size, setup.device)
        self.strategies = ReservoirBuffer(settings.reservoir_size, setup.device)
        self.iteration = 0
        self._refuse_start("deep_cfr", "regrets and a reservoir of past strategies")

    @torch.no_grad()
    def collect(self, games: GameBatch) -> list[Level]:
        rules, device, levels = games.rules, self.setup.device, []
        traverser = torch.randint(rules.seats, (len(games),), device=device)
        wait = torch.randint_like(traverser, max(1, rules.tricks - 4))  # choices before branching
        leaves = torch.ones_like(traverser)
        while len(games):
            inputs, actions = self.setup.encoder.encode(games.views())
            features, mask = (torch.as_tensor(x, device=device) for x in (inputs, actions >= 0))
            strategy, options = self._strategy(features, mask), mask.sum(1)
            is_own = torch.as_tensor(games.seat, device=device) == traverser
            chooses = is_own & (options > 1)
            branched = chooses & (wait <= 0) & (leaves <= self.settings.max_leaves)

            weights = mask.float().where((chooses & (wait > 0))[:, None], strategy)
            marks = torch.rand_like(weights[:, :1]) * weights.sum(1, keepdim=True) * (1 - 1e-6)
            drawn = (weights.cumsum(1) <= marks).sum(1, keepdim=True)
            only = torch.zeros_like(mask).scatter_(1, drawn, True)
            parent, output = mask.where(branched[:, None], only).nonzero().T
            rows = parent.cpu().numpy()
            games = games[rows]
            games.step(actions[rows, output.cpu().numpy()])

            ended = torch.as_tensor(games.hand_over, device=device)
            reward = torch.as_tensor(self.setup.payoffs(games), device=device)
            reward = reward.gather(1, traverser[parent, None] % rules.teams)[:, 0]
            is_other = ~is_own & (options > 1)
            levels.append(
                Level(features, mask, strategy, branched, is_other, parent, output, ended, reward)
            )
            live, games = parent[~ended], games[np.flatnonzero(~games.hand_over)]
            leaves = (leaves * options.where(branched, 1))[live]
            wait, traverser = (wait - chooses.long())[live], traverser[live]
        return levels

    def count_decisions(self, rollout: list[Level]) -> int:
        return int(torch.cat([level.mask.sum(1) > 1 for level in rollout]).sum())

    def _strategy(self, features: Tensor, mask: Tensor) -> Tensor:
        strategy, rows = mask.float(), mask.sum(1) > 1
        if rows.any():
            strategy[rows] = regret_matching(policy_head(self.regrets(features[rows])), mask[rows])
        return strategy

    def update(self, rollout: list[Level], progress: float) -> dict[str, Tensor]:
        self.iteration += 1
        self._remember(rollout)
        losses = {}
        for _ in range(self.settings.steps if len(self.trials) and len(self.strategies) else 0):
            features, mask, regrets, iteration = self.trials.sample(self.settings.minibatch)
            predicted = policy_head(self.regrets(features.float()))
            losses["regret_loss"] = regret_loss(predicted, regrets, mask, iteration)

            features, mask, strategy, iteration = self.strategies.sample(self.settings.minibatch)
            log_probs = masked_log_softmax(self.policy(features.float()), mask)
            losses["policy_loss"] = strategy_loss(log_probs, strategy, iteration)
            loss = losses["regret_loss"] + losses["policy_loss"]
            self._gradient_step(loss, self.settings.learning_rate * (1 - progress))
        return losses

    def _remember(self, levels: list[Level]) -> None:
        """Back the rewards up the tree, and keep each regret and strategy."""
        values = levels[-1].reward[:0]
        for level in reversed(levels):
            q_values = torch.zeros_like(level.strategy)
            q_values[level.parent, level.output] = level.reward.masked_scatter(~level.ended, values)
            values = (q_values * level.strategy.where(level.branched[:, None], 1)).sum(1)
            iteration = torch.full_like(values, self.iteration)
            for buffer, rows, targets in (
                (self.trials, level.branched, q_values - values[:, None]),
                (self.strategies, level.is_other, level.strategy),
            ):
                features = level.features[rows].half()
                buffer.add(features, level.mask[rows], targets[rows].half(), iteration[rows])


def regret_matching(regrets: Tensor, mask: Tensor) -> Tensor:
    """`[n, outputs]`: p(a) in proportion to max(R(a), 0), or else all on the highest legal R."""
    regrets = regrets.where(mask, -torch.inf)
    weights = regrets.clamp(min=0) + 1e-9 * (regrets == regrets.amax(1, keepdim=True))
    return weights / weights.sum(1, keepdim=True)


def regret_loss(predicted: Tensor, regrets: Tensor, mask: Tensor, iteration: Tensor) -> Tensor:
    """sum_a (R'(a) - R(a))^2 over the legal a, `[n, outputs]`, averaged with weights t, `[n]`."""
    return iteration @ ((predicted - regrets).square() * mask).sum(1) / iteration.sum()


def strategy_loss(log_probs: Tensor, strategy: Tensor, iteration: Tensor) -> Tensor:
    """-sum_a strategy(a) log p(a), from `[n, outputs]`, averaged with weights t, `[n]`."""
    return -iteration @ (strategy * log_probs).sum(1) / iteration.sum()
