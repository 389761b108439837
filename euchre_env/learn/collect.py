"""Playing a batch of whole hands, and recording the learner's decisions."""

from itertools import accumulate, pairwise

import numpy as np
import torch
from torch import Tensor

from euchre_env.agents.stakes import hand_results, stakes_of
from euchre_env.engine.batch import GameBatch
from euchre_env.engine.cards import NONE
from euchre_env.engine.chance import derive_seed
from euchre_env.engine.state import Array
from euchre_env.learn.learner import Diverged, Learner
from euchre_env.learn.opponents import LEARNER, Opponents
from euchre_env.learn.rollout import Decisions, Rollout, masked_log_softmax


def deal(learner: Learner, seed: int, hands: int) -> GameBatch:
    """New hands. If the goal is the match, each is taken from a random point in one."""
    rules = learner.config.rules
    batch = GameBatch(rules, seed, hands)
    if learner.config.trainer.goal == "match":
        rng = np.random.default_rng(derive_seed(seed, 0))
        scores = stakes_of(rules).draw_scores(batch.states["dealer"], rng)
        batch.states["score"][:, : rules.teams] = scores
    return batch


@torch.no_grad()
def collect(learner: Learner, opponents: Opponents, batch: GameBatch) -> Rollout | None:
    """Play every hand in `batch` to its end. None if the learner never had a choice to make."""
    steps: list[list[Tensor]] = []
    while True:
        batch.play_forced_moves()
        seats = batch.seats
        hands = np.flatnonzero(seats != NONE)
        if not len(hands):
            return _assemble(steps, _rewards(learner, batch)) if steps else None
        seats = seats[hands]
        controllers = opponents.controllers(batch.states, hands, seats)
        own = controllers == LEARNER
        if own.any():
            steps.append(_decide(learner, batch, hands[own], seats[own]))
        for controller in np.unique(controllers[~own]).tolist():
            for seat in np.unique(seats[controllers == controller]).tolist():
                waiting = hands[(controllers == controller) & (seats == seat)]
                opponents.player(controller, seat).move(batch, waiting)


def _decide(learner: Learner, batch: GameBatch, hands: Array, seats: Array) -> list[Tensor]:
    """Move in each of `hands`, and return the first columns of a `Rollout`."""
    features, actions = learner.encoder.encode(batch.views(hands))
    if learner.uses_hidden_cards:
        for_critic = learner.encoder.critic_features(batch.views(hands, all_cards=True))
    else:
        for_critic = np.empty((len(hands), 0), np.float32)
    columns = [
        torch.from_numpy(a).to(learner.device) for a in (features, actions != NONE, hands, seats)
    ]
    decisions = Decisions(*columns)

    log_probs = masked_log_softmax(learner.act(decisions), decisions.mask)
    if log_probs.sum().isnan():
        raise Diverged("the policy's outputs")
    # The first output whose running total of probability passes a uniform draw.
    totals = log_probs.softmax(1).cumsum(1)
    draws = torch.rand_like(totals[:, :1]) * totals[:, -1:] * (1 - 1e-6)
    outputs = (totals <= draws).sum(1)
    if batch.play(hands, actions[np.arange(len(hands)), outputs.cpu().numpy()]) is not None:
        raise Diverged("the policy's outputs")
    return [*columns, torch.from_numpy(for_critic).to(learner.device), outputs, log_probs]


def _rewards(learner: Learner, batch: GameBatch) -> Array:
    if learner.config.trainer.goal == "match":
        return stakes_of(batch.rules).payoffs(*hand_results(batch))
    return batch.rewards()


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
