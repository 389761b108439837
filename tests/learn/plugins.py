"""Plug-ins, good and bad, that the tests name in configs."""

import os
import random
import sys
from collections import defaultdict, deque

import numpy as np
import torch
from pydantic import Field
from torch import nn

from euchre_env.agents import Encoder
from euchre_env.learn import Algorithm, Settings
from euchre_env.learn.algorithms.ppo import PPO


class Census(Algorithm):
    """Learns nothing, and counts what it is shown."""

    bids = cards = most_seats = 0

    def update(self, rollout, progress):
        self.bids += int((rollout.action >= 32).sum())
        self.cards += int((rollout.action < 32).sum())
        seats = [len(rollout.seat[rollout.hand == hand].unique()) for hand in rollout.hand.unique()]
        self.most_seats = max(self.most_seats, *seats)


class Diverges(Algorithm):
    class Settings(Settings):
        after: float = Field(default=0.5, ge=0)

    def update(self, rollout, progress):
        if progress >= self.settings.after:
            next(self.policy.parameters()).data.fill_(torch.nan)
            return {"loss": torch.nan}


class Witness(PPO):
    """Writes down, for each process, the weights that it starts from and the deals that it gets."""

    def update(self, rollout, progress):
        weights = sum(float(tensor.detach().double().sum()) for tensor in self.policy.parameters())
        with open(f"witness-{os.getpid()}", "a") as log:  # noqa: PTH123
            print(weights, float(rollout.features.sum()), file=log)
        return super().update(rollout, progress)


class NoUpdate(Algorithm):
    pass


class WrongShape(Census):
    def act(self, decisions):
        return torch.zeros(3)


class Raises(Algorithm):
    def update(self, rollout, progress):
        return 1 / 0


class Gated(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(inputs, 16), nn.GLU(), nn.Linear(8, outputs))

    def forward(self, features):
        return self.layers(features)


class Narrow(nn.Linear):
    def __init__(self, inputs):
        super().__init__(inputs, 2)


class HandOnly(Encoder):
    def features(self, views):
        return views.observation()[:, : self.rules.deck_size]


class Flat(Encoder):
    def features(self, views):
        return views.observation().ravel()


class Keepsakes(Algorithm):
    """Its policy depends on a learnable tensor, a NumPy number and some containers."""

    def __init__(self, setup, settings):
        super().__init__(setup, settings)
        self.scale, self.total = nn.Parameter(torch.ones(1)), np.float64(0)
        self.optimiser = torch.optim.SGD([self.scale], lr=0.1)
        self.recent, self.counts = deque(maxlen=5), defaultdict(int)

    def update(self, rollout, progress):
        self.recent.append((rollout.action.sum(), [np.int64(len(rollout))]))
        self.counts["rows"] += sum(int(total + size) for total, (size,) in self.recent)
        self.total += self.counts["rows"] % 7
        self.optimiser.zero_grad()
        self.scale.square().sum().backward()
        self.optimiser.step()
        self.total += 1
        next(self.policy.parameters()).data.add_(self.scale.item() * self.total)


class Hoarder(Algorithm):
    def update(self, rollout, progress):
        self.rollouts = [rollout]


class Exits(Algorithm):
    def update(self, rollout, progress):
        sys.exit()


class NumpyRate(Algorithm):
    def __init__(self, setup, settings):
        super().__init__(setup, settings)
        self.optimiser = torch.optim.Adam(self.policy.parameters())

    def update(self, rollout, progress):
        self.optimiser.param_groups[0]["lr"] = np.interp(progress, [0, 1], [1e-2, 1e-3])
        self.optimiser.zero_grad()
        (self.policy(rollout.features) - 1).square().mean().backward()
        self.optimiser.step()


class LateOptimiser(NumpyRate):
    __init__ = Algorithm.__init__

    def update(self, rollout, progress):
        if not hasattr(self, "optimiser"):
            self.optimiser = torch.optim.Adam(self.policy.parameters())
        super().update(rollout, progress)


class OwnState(Algorithm):
    def __init__(self, setup, settings):
        super().__init__(setup, settings)
        self.rng = random.Random(0)

    def update(self, rollout, progress):
        next(self.policy.parameters()).data.add_(self.rng.random())

    def state_dict(self):
        return {"policy": self.policy.state_dict(), "rng": self.rng.getstate()}

    def load_state_dict(self, state):
        self.policy.load_state_dict(state["policy"])
        self.rng.setstate(state["rng"])
