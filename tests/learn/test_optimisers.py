import copy

import pytest
import torch

from euchre_env.learn.optimisers import STEP_SCALE, Muon
from euchre_env.learn.updates import importance_sample


@pytest.mark.parametrize("share", [0.2, 1])
def test_weighted_rows_estimate_the_mean_of_all(share):
    torch.manual_seed(0)
    sizes = torch.rand(100_000) ** 4
    values = sizes + 0.1
    parts = list(importance_sample(sizes, share, parts=2))
    assert sum(len(rows) for rows, _ in parts) == pytest.approx(share * len(sizes), rel=0.1)
    for rows, weights in parts:
        assert float(weights @ values[rows]) == pytest.approx(float(values.mean()), rel=0.04)


def test_muon_steps_down_the_gradient_about_equally_in_every_direction():
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(12, 30), full_matrices=False)
    matrix = torch.nn.Parameter(torch.zeros(12, 30))
    matrix.grad = left @ torch.logspace(0, -1.3, 12).diag() @ right  # from 1 down to 0.05
    muon = Muon([matrix])
    muon.step()
    step = -left.T @ matrix.detach() @ right.T / (muon.defaults["lr"] * STEP_SCALE)
    assert (step - step.diag().diag()).abs().max() < 1e-3
    assert 0.5 < step.diag().min() <= step.diag().max() < 1.5


def test_a_copy_of_muon_takes_the_same_step():
    torch.manual_seed(0)
    muon = Muon([torch.nn.Parameter(torch.zeros(4, 6))], torch.bfloat16)
    gradient, matrices = torch.randn(4, 6), []
    for each in copy.deepcopy(muon), muon:
        matrices += each.param_groups[0]["params"]
        matrices[-1].grad = gradient
        each.step()
    assert matrices[0] is not matrices[1] and matrices[0].any() and torch.equal(*matrices)
