"""A network that learns to move as an agent does, to stand in for it where speed matters."""

from contextlib import closing
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from euchre_env.agents.loading import AgentSource
from euchre_env.agents.player import Player
from euchre_env.agents.seating import Seating
from euchre_env.engine import GameBatch
from euchre_env.engine.batch import decisions_in
from euchre_env.learn.algorithm import Algorithm, Setup
from euchre_env.learn.algorithms.base import BuiltIn, imitation_loss
from euchre_env.learn.buffers import ReplayBuffer
from euchre_env.learn.optimizer import MuonAdam
from euchre_env.learn.rollout import masked_log_softmax

_LEARNING_RATE, _MINIBATCH, _REUSE = 1.5e-3, 256, 8  # the examples cost more than the steps


class _Imitation(BuiltIn):
    """Behavioural cloning, on hands that the agent plays against itself."""

    teacher: ClassVar[list[AgentSource]]

    def __init__(self, setup: Setup, settings: Any) -> None:
        super().__init__(setup, settings)
        self.optimizer = MuonAdam(self.policy)
        self.examples = ReplayBuffer(100_000, setup.device)

    def collect(self, games: GameBatch) -> list[Tensor]:
        seeds = torch.randint(2**62, (games.rules.seats,)).tolist()
        teachers = [Player(self.teacher[0], games.rules, seed) for seed in seeds]
        with closing(Seating(teachers, range(len(seeds)))) as seating:
            seating.play(games, np.arange(len(games)))
        views, moves = decisions_in(games.rules, games.states)
        features, actions = self.setup.encoder.encode(views)
        legal, made = actions >= 0, (actions == moves[:, None]).argmax(1)
        columns = features.astype(np.float16), legal, made
        return [torch.as_tensor(c[legal.sum(1) > 1], device=self.setup.device) for c in columns]

    def count_decisions(self, rollout: list[Tensor]) -> int:
        return len(rollout[0])

    def update(self, rollout: list[Tensor], progress: float) -> dict[str, Tensor]:
        if not len(rollout[0]):
            return {}
        self.examples.add(*rollout)
        for _ in range(1 + _REUSE * len(rollout[0]) // _MINIBATCH):
            features, mask, made = self.examples.sample(_MINIBATCH)
            log_probs = masked_log_softmax(self.policy(features.float()), mask)
            loss = imitation_loss(log_probs, made)
            self._gradient_step(loss, _LEARNING_RATE * (1 - progress))
        return {"loss": loss, "agreement": (log_probs.argmax(1) == made).float().mean()}


def imitation_of(agent: AgentSource) -> type[Algorithm]:
    return type("Imitation", (_Imitation,), {"teacher": [agent], "__module__": __name__})
