"""Policy gradients from branched play-outs: the "vine" of Schulman et al. (2015).

Each hand is a trunk. Where a seat has a choice, other moves branch off, and the policy's likeliest
moves play each branch out. Moves are thus compared on the same cards, so the luck of the deal
cancels and no critic is needed. This is what `search` does at the table, learned by the network.
"""

from typing import NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from euchre_env.agents.neural.networks import frozen
from euchre_env.agents.neural.policy import PolicyAgent
from euchre_env.agents.seating import play_out
from euchre_env.engine.batch import GameBatch, try_moves
from euchre_env.engine.core.kernels import play_forced_moves
from euchre_env.engine.core.state import MAX_MOVES, Array
from euchre_env.engine.rules import record_of
from euchre_env.engine.view_batch import views_of
from euchre_env.learn import Algorithm, MuonAdam, Settings, Setup, masked_log_softmax
from euchre_env.learn.updates import anneal, decay, importance_sample, means


class VineSettings(Settings):
    learning_rate: float = Field(default=5e-4, gt=0)
    entropy: float = Field(default=0.03, ge=0)
    final_entropy: float = Field(default=0.03, ge=0)
    temperature: float = Field(default=3, gt=0)
    breadth: float = Field(default=4, gt=0)
    wander: float = Field(default=0.3, ge=0, le=1)
    minibatch: int = Field(default=8192, ge=1)
    learn_share: float = Field(default=0.3, gt=0, le=1)


class Choices(NamedTuple):
    """Decisions, each with what its moves gained on the likeliest."""

    features: Tensor  # [n, inputs]
    mask: Tensor  # [n, outputs]
    log_probs: Tensor  # [n, outputs]
    gains: Tensor  # [n, outputs]: unbiased, as those tried stand in for those that were not


class Fork(NamedTuple):
    """One decision in each of some trunks."""

    games: Array  # [n]
    team: Array  # [n], the mover's
    features: Tensor
    mask: Tensor
    log_probs: Tensor
    likeliest: Array  # [n], an output
    taken: Array  # [n], the output that the trunk went on by
    branched: Array  # bool [n, outputs]
    tried_share: Array  # [n, outputs]: the chance of being taken or branched
    branches: GameBatch


class Vine(Algorithm):
    """Refines a trained network by branched play-outs. configs/vine.yaml has its settings."""

    Settings = VineSettings

    def __init__(self, setup: Setup, settings: VineSettings) -> None:
        super().__init__(setup, settings)
        self.descent = MuonAdam(self.policy)

    @torch.no_grad()
    def collect(self, games: GameBatch) -> Choices:
        rules, forks = games.rules, []
        agent = PolicyAgent(rules, 0, self.setup.encoder, frozen(self.policy), sample=False)
        while True:
            play_forced_moves(record_of(rules), games.states, np.arange(len(games)), MAX_MOVES)
            if games.hand_over.all():
                break
            forks.append(fork := self._fork(games, agent))
            play_out(fork.branches, [agent] * rules.seats)

        # A trunk's worth is what it would pay if the likeliest moves were played from there on.
        worth, gains = self.setup.payoffs(games), []
        for fork in reversed(forks):
            rows = np.arange(len(fork.games))
            payoffs = np.zeros((*fork.branched.shape, rules.teams), np.float32)
            payoffs[fork.branched] = self.setup.payoffs(fork.branches)
            payoffs[rows, fork.taken] = worth[fork.games]
            worth[fork.games] = payoffs[rows, fork.likeliest]
            tried = fork.branched.copy()
            tried[rows, fork.taken] = True
            gain = payoffs[rows, :, fork.team] - worth[fork.games, fork.team, None]
            gains.append(torch.from_numpy(gain * tried / fork.tried_share))
        columns = zip(*((f.features, f.mask, f.log_probs) for f in forks), strict=True)
        return Choices(*(torch.cat(c).to(self.setup.device) for c in (*columns, gains[::-1])))

    def _fork(self, games: GameBatch, agent: PolicyAgent) -> Fork:
        settings, live = self.settings, np.flatnonzero(~games.hand_over)
        seats, rows = games.seat[live], np.arange(len(live))
        features, actions = agent.encoder.encode(views_of(games.rules, games.states, live, seats))
        mask, logits = torch.from_numpy(actions >= 0), torch.from_numpy(agent.forward(features))
        log_probs = masked_log_softmax(logits / settings.temperature, mask)
        chances, likeliest = log_probs.softmax(1), log_probs.argmax(1)

        walk = settings.wander * chances
        walk[rows, likeliest] += 1 - settings.wander
        taken = (walk.cumsum(1) <= torch.rand(len(walk), 1) * (1 - 1e-6)).sum(1).numpy()
        branching = (settings.breadth * chances).clamp(max=1)
        branching[rows, likeliest] = 1
        branched = (torch.rand_like(branching) < branching).numpy()
        branched[rows, taken] = False
        tried_share = (walk + (1 - walk) * branching).clamp(min=1e-9).numpy()

        parents, outputs = branched.nonzero()
        branches = games[live[parents]]
        branches.step(actions[parents, outputs])
        try_moves(games, live, actions[rows, taken])
        team = seats % games.rules.teams
        return Fork(
            live,
            team,
            torch.from_numpy(features),
            mask,
            log_probs,
            likeliest.numpy(),
            taken,
            branched,
            tried_share,
            branches,
        )

    def update(self, rollout: Choices, progress: float) -> dict[str, Tensor]:
        settings, logs = self.settings, []
        bonus = decay(settings.entropy, settings.final_entropy, progress)
        chances, merits = rollout.log_probs.softmax(1), rollout.gains - bonus * rollout.log_probs
        sizes = (chances * (merits - (chances * merits).sum(1, keepdim=True))).norm(dim=1)
        parts = max(1, round(len(sizes) / settings.minibatch))
        for rows, weights in importance_sample(sizes, settings.learn_share, parts):
            logits = self.policy(rollout.features.index_select(0, rows)) / settings.temperature
            log_probs = masked_log_softmax(logits, rollout.mask[rows])
            chances = log_probs.softmax(1)
            gain = weights @ (chances * rollout.gains[rows]).sum(1)
            entropy = -weights @ (chances * log_probs).sum(1)
            self.descent.step(-gain - bonus * entropy, anneal(settings.learning_rate, 0, progress))
            logs.append({"policy_loss": -gain, "entropy": entropy})
        return means(logs)
