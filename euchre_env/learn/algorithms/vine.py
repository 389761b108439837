"""Policy gradients from branched play-outs: the "vine" of Schulman et al. (2015).

Each hand is a trunk. Where a seat has a choice, other moves branch off, and the policy's likeliest
moves play each branch out. Moves are thus compared on the same cards, so the luck of the deal
cancels and no critic is needed. This is what `search` does at the table, learned by the network.

Departures from the paper:
- It takes plain policy-gradient steps with an entropy bonus and Muon, with no trust region.
- Play-outs are greedy, and moves are tried more widely than the policy plays them.
- Rows are thinned and weighted as for PPO.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from euchre_env.agents.neural.networks import frozen, policy_head
from euchre_env.agents.neural.policy import PolicyAgent
from euchre_env.agents.neural.softmax import masked_softmax
from euchre_env.agents.seating import play_out
from euchre_env.engine import Array, GameBatch
from euchre_env.engine.batch import try_moves
from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.kernels import play_forced_moves
from euchre_env.engine.core.state import MAX_MOVES
from euchre_env.engine.rules import boxed
from euchre_env.engine.view_batch import views_of
from euchre_env.learn.algorithm import Setup
from euchre_env.learn.algorithms import base
from euchre_env.learn.algorithms.base import anneal, decay, importance_sample, means
from euchre_env.learn.optimizer import MuonAdam
from euchre_env.learn.rollout import masked_log_softmax, tensors
from euchre_env.learn.settings import Fraction, NonNegative, Positive, Settings


class VineSettings(Settings):
    learning_rate: base.LearningRate = 4e-4
    entropy: NonNegative = 0.028
    """The entropy bonus at the start, in points a nat. It decays exponentially."""
    final_entropy: NonNegative = 0.022
    """The entropy bonus at the end."""
    temperature: Positive = 2.5
    """Divides the logits, so that moves that the policy has written off are tried."""
    breadth: Positive = 4
    """A move is played out with this many times its probability."""
    wander: Fraction = 0.2
    """The share of a hand's own moves that are sampled, and not the likeliest."""
    minibatch: base.Minibatch = 8192
    learn_share: base.LearnShare = 0.3


class Choices(NamedTuple):
    """Decisions, each with what its moves gained on the likeliest."""

    features: Tensor  # [n, inputs]
    mask: Tensor  # [n, outputs]
    log_probs: Tensor  # [n, outputs]
    gains: Tensor  # [n, outputs], unbiased: the moves tried stand in for those that were not


class Fork(NamedTuple):
    """One decision in each of some trunks."""

    trunks: Array  # [n]
    seats: Array  # [n]
    seen: tuple[Array, Array, Array]  # the first three columns of `Choices`
    likeliest: Array  # [n], an output
    taken: Array  # [n], the output that the trunk went on by
    weights: Array  # [n, outputs]: one over the chance of being tried, or 0 if it was not
    payoffs: Array  # [n, outputs, teams], of the branches


class Vine(base.BuiltIn):
    """Refines a trained network by branched play-outs."""

    Settings = VineSettings
    defaults = {"batch_hands": 1024}

    def __init__(self, setup: Setup, settings: VineSettings) -> None:
        super().__init__(setup, settings)
        self.optimizer = MuonAdam(self.policy)

    def collect(self, games: GameBatch) -> Choices:
        agent = PolicyAgent(games.rules, 0, self.setup.encoder, frozen(self.policy), sample=False)
        forks, trunks = [], np.arange(len(games))
        while len(trunks):
            forks.append(self._fork(games, trunks, agent))
            play_forced_moves(boxed(games.rules), games.states, trunks, MAX_MOVES)
            trunks = np.flatnonzero(~games.hand_over)

        # Going back, a trunk's value is what it pays if the likeliest moves are played from there.
        values, columns = self.setup.payoffs(games), []
        for trunks, seats, seen, likeliest, taken, weights, payoffs in reversed(forks):
            rows, teams = np.arange(len(trunks)), seats % games.rules.teams
            payoffs[rows, taken] = values[trunks]
            values[trunks] = payoffs[rows, likeliest]
            gains = payoffs[rows, :, teams] - values[trunks, teams, None]
            columns.append((*seen, weights * gains))
        arrays = map(np.concatenate, zip(*columns, strict=True))
        return Choices(*tensors(self.setup.device, *arrays))

    def count_decisions(self, rollout: Choices) -> int:
        return int((rollout.mask.sum(1) > 1).sum())

    def _fork(self, games: GameBatch, trunks: Array, agent: PolicyAgent) -> Fork:
        """Move on in each trunk, and play out some of its other moves."""
        settings, rules = self.settings, games.rules
        seats, rows = games.seat[trunks], np.arange(len(trunks))
        features, actions = agent.encoder.encode(views_of(rules, games.states, trunks, seats))
        logits, mask = agent.forward(features) / settings.temperature, actions != NONE
        _, log_probs, drawn = masked_softmax(logits, mask, torch.rand(len(rows)).numpy())
        probs, likeliest = np.exp(log_probs), log_probs.argmax(1)
        taken = np.where(torch.rand(len(rows)).numpy() < settings.wander, drawn, likeliest)

        branching = np.minimum(settings.breadth * probs, 1)
        branching[rows, likeliest] = 1
        branched = torch.rand(branching.shape).numpy() < branching
        branched[rows, taken] = False
        parents, outputs = branched.nonzero()
        branches = games[trunks[parents]]
        branches.step(actions[parents, outputs])
        play_out(branches, [agent] * rules.seats)
        payoffs = np.zeros((*branched.shape, rules.teams), np.float32)
        payoffs[branched] = self.setup.payoffs(branches)

        try_moves(games, trunks, actions[rows, taken])
        branched[rows, taken] = True
        weights = branched / (branching + (1 - branching) * settings.wander * probs + 1e-9)
        seen = features, mask, log_probs
        return Fork(trunks, seats, seen, likeliest, taken, weights, payoffs)

    def update(self, rollout: Choices, progress: float) -> dict[str, Tensor]:
        settings, logs = self.settings, []
        bonus = decay(settings.entropy, settings.final_entropy, progress)
        probs, advantages = rollout.log_probs.softmax(1), rollout.gains - bonus * rollout.log_probs
        sizes = (probs * (advantages - (probs * advantages).sum(1, keepdim=True))).norm(dim=1)
        parts = max(1, round(len(sizes) / settings.minibatch))
        for rows, weights in importance_sample(sizes, settings.learn_share, parts):
            logits = policy_head(self.policy(rollout.features.index_select(0, rows)))
            log_probs = masked_log_softmax(logits / settings.temperature, rollout.mask[rows])
            loss, entropy = vine_losses(log_probs, rollout.gains[rows], weights)
            self._gradient_step(loss - bonus * entropy, anneal(settings.learning_rate, 0, progress))
            logs.append({"policy_loss": loss, "entropy": entropy})
        return means(logs)


def vine_losses(log_probs: Tensor, gains: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
    """-sum_a p(a) gain(a), and the entropy: from `[n, outputs]`, summed with `weights`, `[n]`."""
    probs = log_probs.softmax(1)
    return -weights @ (probs * gains).sum(1), -weights @ (probs * log_probs).sum(1)
