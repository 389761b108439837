import pytest
import torch

from euchre_env.learn.updates import weighty_rows


@pytest.mark.parametrize("share", [0.2, 1])
def test_weighted_rows_estimate_the_mean_of_all(share):
    torch.manual_seed(0)
    sizes = torch.rand(100_000) ** 4
    values = sizes + 0.1
    parts = list(weighty_rows(sizes, share, parts=2))
    assert sum(len(rows) for rows, _ in parts) == pytest.approx(share * len(sizes), rel=0.1)
    for rows, weights in parts:
        assert float(weights @ values[rows]) == pytest.approx(float(values.mean()), rel=0.04)
