"""Neural fictitious self-play (Heinrich and Silver, 2016).

A Q-network learns a best response by DQN. The policy learns the average of all the best responses
so far, by imitating a uniform sample of their moves. For each hand, a seat plays one or the other.
"""

import copy
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from euchre_env.agents.neural.networks import policy_head
from euchre_env.learn.algorithm import (
    Algorithm,
    Capacity,
    Count,
    Fraction,
    Positive,
    Settings,
    Setup,
)
from euchre_env.learn.memory import Memory
from euchre_env.learn.optimisers import MuonAdam
from euchre_env.learn.rollout import Decisions, Rollout, epsilon_greedy, masked_log_softmax
from euchre_env.learn.updates import anneal, means


class NFSPSettings(Settings):
    learning_rate: Positive = 4e-3
    anticipation: Annotated[float, Field(gt=0, le=1)] = 0.3  # the share that plays the response
    epsilon: Fraction = 0.15
    replay_size: Capacity = 30_000
    reservoir_size: Capacity = 100_000
    target_every: Count = 5
    minibatch: Count = 1024


class NFSP(Algorithm):
    """Fictitious self-play (Heinrich and Silver, 2016). configs/nfsp.yaml has its settings."""

    Settings = NFSPSettings

    def __init__(self, setup: Setup, settings: NFSPSettings) -> None:
        super().__init__(setup, settings)
        self.values = setup.new_policy()
        self.target = copy.deepcopy(self.values)
        self.descent = MuonAdam(self.policy, self.values)
        self.replay = Memory(settings.replay_size, setup.device, reservoir=False)
        self.reservoir = Memory(settings.reservoir_size, setup.device, reservoir=True)
        self.epsilon, self.updates = settings.epsilon, 0
        self._choose_responders()

    def _choose_responders(self) -> None:
        draws = torch.rand(self.setup.batch_hands, self.setup.rules.seats, device=self.setup.device)
        self.responding = draws < self.settings.anticipation

    def act(self, decisions: Decisions) -> Tensor:
        features, mask, hand, seat = decisions
        responding, logits = self.responding[hand, seat], super().act(decisions)
        if responding.any():
            values = self.values(features[responding])
            logits[responding] = epsilon_greedy(values, mask[responding], self.epsilon)
        return logits

    def update(self, rollout: Rollout, progress: float) -> dict[str, Tensor]:
        self._remember(rollout)
        logs = []
        for _ in range(max(1, len(rollout) // self.settings.minibatch)):
            losses = {"value_loss": self._value_loss()}
            if len(self.reservoir):
                losses["policy_loss"] = self._imitation_loss()
            learning_rate = anneal(self.settings.learning_rate, 0, progress)
            self.descent.step(torch.stack(list(losses.values())).sum(), learning_rate)
            logs.append(losses)
        self.updates += 1
        if self.updates % self.settings.target_every == 0:
            self.target.load_state_dict(self.values.state_dict())
        self.epsilon = anneal(self.settings.epsilon, 0, progress)
        self._choose_responders()
        return means(logs)

    def _remember(self, rollout: Rollout) -> None:
        features, after = rollout.features.half(), rollout.successors(same_seat=True)
        self.replay.add(
            features,
            rollout.action,
            rollout.rewards[:, 0],
            after < 0,
            features[after],
            rollout.mask[after],
            rollout.rewards[:, 0] - rollout.rewards[after, 0],
        )
        rows = self.responding[rollout.hand, rollout.seat]
        self.reservoir.add(features[rows], rollout.mask[rows], rollout.action[rows])

    def _value_loss(self) -> Tensor:
        sample = self.replay.sample(self.settings.minibatch)
        features, action, reward, was_last, next_features, next_mask, paid_between = sample
        with torch.no_grad():
            onward = policy_head(self.target(next_features.float()))
            onward = paid_between + onward.where(next_mask, -torch.inf).amax(1)
        values = policy_head(self.values(features.float())).gather(1, action[:, None])[:, 0]
        return (values - reward.where(was_last, onward)).square().mean()

    def _imitation_loss(self) -> Tensor:
        features, mask, action = self.reservoir.sample(self.settings.minibatch)
        log_probs = masked_log_softmax(self.policy(features.float()), mask)
        return -log_probs.gather(1, action[:, None]).mean()
