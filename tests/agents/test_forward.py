import numpy as np
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from euchre_env.agents.neural.forward import SparseMLP
from euchre_env.agents.neural.networks import MLP, TorchForward, frozen


@settings(max_examples=30)
@given(st.lists(st.integers(1, 200), min_size=2, max_size=4), st.integers(0, 70))
def test_the_sparse_pass_gives_what_dense_products_do(sizes, rows):
    rng = np.random.default_rng(sizes)
    shapes = zip(sizes[1:], sizes, strict=False)
    layers = [(rng.normal(size=shape) / 10, rng.normal(size=shape[0])) for shape in shapes]
    expected = features = rng.integers(-1, 2, (rows, sizes[0])) / 2
    for depth, (weight, bias) in enumerate(layers):
        expected = (expected.clip(min=0) if depth else expected) @ weight.T + bias
    np.testing.assert_allclose(SparseMLP(layers)(features), expected, atol=1e-4)


def test_a_very_wide_input_reaches_its_own_weight():
    features = np.zeros((1, 70_000))
    features[0, -1] = 1
    assert SparseMLP([(np.arange(70_000.0)[None], np.zeros(1))])(features) == [[69_999]]


def test_a_frozen_network_computes_what_its_owner_made_of_it():
    torch.manual_seed(0)
    plain, hooked, extended, tied = (MLP(5, 3, [4, 4, 4]) for _ in range(4))
    hooked[0].register_forward_hook(lambda _, __, values: -values)
    extended.append(torch.nn.Softmax(1))
    tied[4] = tied[2]
    features = torch.rand(6, 5).numpy()
    assert isinstance(frozen(plain), SparseMLP)
    for network in plain, hooked, extended, tied:
        expected = TorchForward(network)(features)
        np.testing.assert_allclose(frozen(network)(features), expected, atol=1e-6)
