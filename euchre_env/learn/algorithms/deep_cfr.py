"""Deep counterfactual regret minimisation (Brown et al., 2019), with external sampling.

In each deal one seat, the traverser, tries all of its moves, while the others draw theirs by regret
matching. One network learns the mean regrets from a reservoir of those trials. The policy learns
the average strategy from a reservoir of the others' decisions. Later iterations weigh more in both.

Departures from the paper: all seats share the networks, which go on from their last weights; the
policy is fitted as the run goes, by cross-entropy; and a traversal stops branching at `max_leaves`.
In a long hand it therefore starts branching at a random decision, and moves at random before that.
"""

from typing import NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from euchre_env import GameBatch
from euchre_env.agents.neural.networks import policy_head
from euchre_env.learn import Algorithm, Memory, MuonAdam, Settings, Setup, masked_log_softmax


class DeepCFRSettings(Settings):
    learning_rate: float = Field(default=3e-3, gt=0)
    reservoir_size: int = Field(default=200_000, ge=1, le=2_000_000)
    steps: int = Field(default=8, ge=1)
    minibatch: int = Field(default=1024, ge=1)
    max_leaves: int = Field(default=64, ge=1, le=1024)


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


class DeepCFR(Algorithm):
    """Deep CFR (Brown et al., 2019). configs/deep_cfr.yaml has its settings."""

    Settings = DeepCFRSettings

    def __init__(self, setup: Setup, settings: DeepCFRSettings) -> None:
        super().__init__(setup, settings)
        self.regrets = setup.new_policy()
        self.descent = MuonAdam(self.policy, self.regrets)
        self.trials = Memory(settings.reservoir_size, setup.device, reservoir=True)
        self.strategies = Memory(settings.reservoir_size, setup.device, reservoir=True)
        self.iteration = 0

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

            odds = mask.float().where((chooses & (wait > 0))[:, None], strategy)
            drawn = odds.cumsum(1) <= torch.rand_like(odds[:, :1]) * odds.sum(1, True) * (1 - 1e-6)
            only = torch.zeros_like(mask).scatter_(1, drawn.sum(1, keepdim=True), True)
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
            leaves, wait = (
                (leaves * options.where(branched, 1))[live],
                (wait - chooses.long())[live],
            )
            traverser = traverser[live]
        return levels

    def _strategy(self, features: Tensor, mask: Tensor) -> Tensor:
        """Regret matching. If no regret is above 0, the move with the highest is played."""
        strategy, rows = mask.float(), mask.sum(1) > 1
        if rows.any():
            regrets = policy_head(self.regrets(features[rows])).where(mask[rows], -torch.inf)
            weights = regrets.clamp(min=0) + 1e-9 * (regrets == regrets.amax(1, keepdim=True))
            strategy[rows] = weights / weights.sum(1, keepdim=True)
        return strategy

    def update(self, rollout: list[Level], progress: float) -> dict[str, Tensor]:
        self.iteration += 1
        self._remember(rollout)
        losses = {}
        for _ in range(self.settings.steps if len(self.trials) and len(self.strategies) else 0):
            features, mask, regrets, age = self.trials.sample(self.settings.minibatch)
            errors = (policy_head(self.regrets(features.float())) - regrets).square() * mask
            losses["regret_loss"] = age @ errors.sum(1) / age.sum()

            features, mask, strategy, age = self.strategies.sample(self.settings.minibatch)
            log_probs = masked_log_softmax(self.policy(features.float()), mask)
            losses["policy_loss"] = -age @ (strategy * log_probs).sum(1) / age.sum()
            loss = losses["regret_loss"] + losses["policy_loss"]
            self.descent.step(loss, self.settings.learning_rate * (1 - progress))
        return losses

    def _remember(self, levels: list[Level]) -> None:
        """Back the rewards up the tree, and keep each regret and strategy."""
        values = levels[-1].reward[:0]
        for level in reversed(levels):
            outcomes = torch.zeros_like(level.strategy)
            outcomes[level.parent, level.output] = level.reward.masked_scatter(~level.ended, values)
            values = (outcomes * level.strategy.where(level.branched[:, None], 1)).sum(1)
            age = torch.full_like(values, self.iteration)
            for memory, rows, targets in (
                (self.trials, level.branched, outcomes - values[:, None]),
                (self.strategies, level.is_other, level.strategy),
            ):
                features = level.features[rows].half()
                memory.add(features, level.mask[rows], targets[rows].half(), age[rows])
