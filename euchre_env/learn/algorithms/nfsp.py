"""Neural fictitious self-play (Heinrich and Silver, 2016).

A Q-network learns a best response by DQN. The policy learns the average of all the best responses
so far, by imitating a uniform sample of their moves. For each hand, a seat plays one or the other.

Departures from the paper:
- All seats share the two networks and the two buffers, and Muon takes the steps.
- The anticipatory parameter is 0.3, not 0.1, and epsilon falls linearly, which suit short runs.
"""

import copy
from typing import Annotated

import torch
from torch import Tensor

from euchre_env.agents.neural.networks import policy_head
from euchre_env.learn.algorithm import Setup
from euchre_env.learn.algorithms import base
from euchre_env.learn.algorithms.base import anneal, chosen, imitation_loss, means, value_loss
from euchre_env.learn.buffers import ReplayBuffer, ReservoirBuffer
from euchre_env.learn.optimizer import MuonAdam
from euchre_env.learn.rollout import Decisions, Rollout, epsilon_greedy, masked_log_softmax
from euchre_env.learn.settings import Capacity, Count, Fraction, OnGpu, Settings, Share


class NFSPSettings(Settings):
    learning_rate: base.LearningRate = 4e-3
    anticipation: Share = 0.3
    """The probability that a seat plays the best response for an episode."""
    epsilon: Fraction = 0.15
    """The best response's share of random moves. It falls linearly to 0."""
    replay_size: Annotated[Capacity, OnGpu(32, per_hand=True)] = 30_000
    """The capacity of the replay buffer, for the best response."""
    reservoir_size: Capacity = 100_000
    """The capacity of the reservoir buffer, for the average policy."""
    target_every: Count = 5
    """The updates between copies to the target network."""
    minibatch: base.Minibatch = 1024


class NFSP(base.BuiltIn):
    """Neural fictitious self-play (Heinrich and Silver, 2016)."""

    Settings = NFSPSettings
    defaults = {"hidden": [128, 128], "batch_hands": 256, "eval_policy": "sampled"}
    gpu_batch_hands = 4096  # every checkpoint holds its buffers, which grow with the batch

    def __init__(self, setup: Setup, settings: NFSPSettings) -> None:
        super().__init__(setup, settings)
        self.values = setup.new_policy()
        self.target = copy.deepcopy(self.values)
        self.optimizer = MuonAdam(self.policy, self.values)
        self.replay = ReplayBuffer(settings.replay_size, setup.device)
        self.reservoir = ReservoirBuffer(settings.reservoir_size, setup.device)
        self.epsilon, self.updates = settings.epsilon, 0
        self._choose_responders()
        self._refuse_start("nfsp", "action values and a reservoir of past moves")

    def _choose_responders(self) -> None:
        draws = torch.rand(self.setup.batch_hands, self.setup.rules.seats, device=self.setup.device)
        self.responding = draws < self.settings.anticipation

    def _responds(self, hand: Tensor, seat: Tensor) -> Tensor:
        return self.responding[hand % len(self.responding), seat]  # a resumed batch may be larger

    def act(self, decisions: Decisions) -> Tensor:
        features, mask, hand, seat = decisions
        responding, logits = self._responds(hand, seat), super().act(decisions)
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
            self._gradient_step(torch.stack(list(losses.values())).sum(), learning_rate)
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
        rows = self._responds(rollout.hand, rollout.seat)
        self.reservoir.add(features[rows], rollout.mask[rows], rollout.action[rows])

    def _value_loss(self) -> Tensor:
        sample = self.replay.sample(self.settings.minibatch)
        features, action, reward, was_last, next_features, next_mask, paid_between = sample
        with torch.no_grad():
            next_q = policy_head(self.target(next_features.float()))
        targets = q_targets(next_q, next_mask, reward.where(was_last, paid_between), was_last)
        return value_loss(chosen(self.values(features.float()), action), targets)

    def _imitation_loss(self) -> Tensor:
        features, mask, action = self.reservoir.sample(self.settings.minibatch)
        return imitation_loss(masked_log_softmax(self.policy(features.float()), mask), action)


def q_targets(next_q: Tensor, next_mask: Tensor, rewards: Tensor, done: Tensor) -> Tensor:
    """`[n]`: r + max_a Q'(a) over the legal a, or r if `done`. The first two are `[n, outputs]`."""
    return rewards.where(done, rewards + next_q.where(next_mask, -torch.inf).amax(1))
