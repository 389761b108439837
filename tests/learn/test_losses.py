"""Each loss, against values worked out by hand."""

from math import log

import pytest
import torch
from torch import tensor

from euchre_env.learn import masked_log_softmax
from euchre_env.learn.algorithms.base import chosen, entropy, imitation_loss, value_loss
from euchre_env.learn.algorithms.deep_cfr import regret_loss, regret_matching, strategy_loss
from euchre_env.learn.algorithms.mmd import mmd_losses
from euchre_env.learn.algorithms.nfsp import q_targets
from euchre_env.learn.algorithms.ppo import clipped_loss, gradient_sizes
from euchre_env.learn.algorithms.rnad import neurd_loss, regularised_advantages
from euchre_env.learn.algorithms.vine import vine_losses

MASK = tensor([[True, True, False], [True, True, True]])
PROBS = tensor([[0.75, 0.25, 0], [0.5, 0.25, 0.25]])
LOG_PROBS = masked_log_softmax(PROBS.log(), MASK)
ACTIONS = tensor([1, 0])
ENTROPIES = [2 * log(2) - 0.75 * log(3), 1.5 * log(2)]


def equals(found, expected):
    return torch.allclose(found, tensor(expected, dtype=found.dtype), atol=1e-6)


def test_entropy_and_imitation():
    assert equals(entropy(LOG_PROBS), ENTROPIES)
    assert equals(imitation_loss(LOG_PROBS, ACTIONS), (log(4) + log(2)) / 2)


def test_the_value_loss_is_a_mean_or_a_weighted_sum_of_rows():
    values, targets = tensor([[1.0, -1], [0, 2]]), tensor([[2.0, -4], [0, 0]])
    assert equals(value_loss(values, targets), (1 + 9 + 0 + 4) / 4)
    assert equals(value_loss(values, targets, tensor([0.2, 3])), 0.2 * 5 + 3 * 2)


def test_ppo_clips_a_ratio_only_where_that_is_the_worse_case():
    ratio = tensor([1.5, 1.5, 0.5, 0.5, 1.1], requires_grad=True)
    loss = clipped_loss(ratio, tensor([2.0, -2, 2, -2, 2]), clip=0.2)
    assert equals(loss, [-2.4, 3, -1, 1.6, -2.2])
    assert equals(torch.autograd.grad(loss.sum(), ratio)[0], [0, 2, -2, 0, -2])


def test_ppos_gradient_sizes_are_those_that_autograd_finds():
    advantages = tensor([2.0, -1])
    assert equals(gradient_sizes(LOG_PROBS, ACTIONS, advantages, 0), [4.5**0.5, 0.375**0.5])
    logits = LOG_PROBS.clone().requires_grad_()
    log_probs = masked_log_softmax(logits, MASK)
    (advantages * chosen(log_probs, ACTIONS) + 0.7 * entropy(log_probs)).sum().backward()
    assert equals(
        gradient_sizes(LOG_PROBS, ACTIONS, advantages, 0.7), logits.grad.norm(dim=1).tolist()
    )


def test_mmd():
    old = masked_log_softmax(tensor([[0.5, 0.5, 0], [0.25, 0.5, 0.25]]).log(), MASK)
    losses = mmd_losses(LOG_PROBS, old, MASK, ACTIONS, tensor([2.0, -1]))
    assert equals(losses["policy_loss"], -(0.5 * 2 + 2 * -1) / 2)
    assert equals(losses["magnet_kl"], (log(2) + log(3) - sum(ENTROPIES)) / 2)
    assert equals(losses["step_kl"], (0.75 * log(1.5) - 0.25 * log(2) + 0.25 * log(2)) / 2)


def test_rnad_caps_the_importance_weight_and_centres_on_the_policy():
    penalties = tensor([[0.4, -0.4, 0], [0, 0, 1.0]])
    # The weights are min(4, 3) and 2, so Q is (-0.4, 3.4, 0) and (-2, 0, -1), with means below.
    found = regularised_advantages(PROBS, penalties, ACTIONS, tensor([1.0, -1]), limit=3)
    assert equals(found, [[-0.4 - 0.55, 3.4 - 0.55, -0.55], [-2 + 1.25, 1.25, -1 + 1.25]])


@pytest.mark.parametrize(("limit", "expected"), [(5, -(2 + 2 + 3) / 2), (1.5, -(0 + 3) / 2)])
def test_neurd_drops_a_term_that_pushes_a_logit_past_the_limit(limit, expected):
    logits = tensor([[5.0, 1, 9], [1, 0, -1]])  # centred: (2, -2) and (1, 0, -1)
    assert equals(neurd_loss(logits, MASK, tensor([[1.0, -1, 7], [2, 5, -1]]), limit), expected)


def test_a_q_target_takes_the_best_legal_move_unless_the_episode_is_over():
    next_q = tensor([[1.0, 2, 9], [1, 2, 9]])
    assert equals(q_targets(next_q, MASK, tensor([0.5, -2]), tensor([False, True])), [2.5, -2])


def test_deep_cfr():
    regrets, iteration = tensor([[-2.0, -1, 9], [3, -1, 1]]), tensor([1.0, 3])
    assert equals(regret_matching(regrets, MASK), [[0, 1, 0], [0.75, 0, 0.25]])
    assert equals(regret_loss(torch.zeros(2, 3), regrets, MASK, iteration), (5 + 3 * 11) / 4)
    strategy = tensor([[0, 1, 0], [0.5, 0.5, 0]])
    assert equals(strategy_loss(LOG_PROBS, strategy, iteration), (2 + 3 * 1.5) * log(2) / 4)


def test_vine():
    loss, spread = vine_losses(LOG_PROBS, tensor([[0, 4.0, 0], [0, -2, 1]]), tensor([0.5, 2]))
    assert equals(loss, -(0.5 * 1 + 2 * -0.25))
    assert equals(spread, 0.5 * ENTROPIES[0] + 2 * ENTROPIES[1])
