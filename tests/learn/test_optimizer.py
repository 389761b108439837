import copy

import pytest
import torch

from euchre_env.learn.algorithms.base import importance_sample
from euchre_env.learn.optimizer import STEP_SCALE, MuonAdam


@pytest.mark.parametrize("share", [0.2, 1])
def test_weighted_rows_estimate_the_mean_of_all(share):
    torch.manual_seed(0)
    sizes = torch.rand(100_000) ** 4
    values = sizes + 0.1
    parts = list(importance_sample(sizes, share, parts=2))
    assert sum(len(rows) for rows, _ in parts) == pytest.approx(share * len(sizes), rel=0.1)
    for rows, weights in parts:
        assert float(weights @ values[rows]) == pytest.approx(float(values.mean()), rel=0.04)


def two_layers():
    torch.manual_seed(0)
    return torch.nn.Sequential(torch.nn.Linear(30, 12), torch.nn.ReLU(), torch.nn.Linear(12, 3))


def test_muon_steps_down_the_gradient_about_equally_in_every_direction():
    network = two_layers()
    left, _, right = torch.linalg.svd(torch.randn(12, 30), full_matrices=False)
    gradient = left @ torch.logspace(0, -1.3, 12).diag() @ right  # from 1 down to 0.05
    matrix = torch.nn.init.zeros_(network[0].weight)
    MuonAdam(network).step((matrix * gradient).sum(), 1e-3)
    step = -left.T @ matrix.detach() @ right.T / (1e-3 * STEP_SCALE)
    assert (step - step.diag().diag()).abs().max() < 1e-3
    assert 0.5 < step.diag().min() <= step.diag().max() < 1.5


def test_a_head_takes_the_steps_of_torchs_own_adam():
    ours, theirs = two_layers()[2], two_layers()[2]
    optimizer, adam = MuonAdam(ours), torch.optim.Adam(theirs.parameters(), 0.01)
    for inputs in torch.randn(5, 7, 12):
        optimizer.step(ours(inputs).square().sum(), 0.01)
        theirs(inputs).square().sum().backward()
        adam.step(), adam.zero_grad()
    assert torch.allclose(ours.weight, theirs.weight, atol=1e-6)


def test_a_copy_of_an_optimizer_takes_the_same_step():
    network, inputs = two_layers(), torch.randn(7, 30)
    network.bfloat16_layers = True
    optimizer = MuonAdam(network)
    for each in (pair := [copy.deepcopy(optimizer), optimizer]):
        each.step(each.networks[0](inputs).sum(), 0.01)
    copied, first = (each.networks[0][0].weight for each in pair)
    assert copied is not first and torch.equal(copied, first)
    assert not torch.equal(first, two_layers()[0].weight)
