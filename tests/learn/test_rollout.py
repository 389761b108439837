import pytest
import torch

from euchre_env.agents.neural.softmax import Diverged, masked_softmax
from euchre_env.learn import Rollout, masked_log_softmax
from euchre_env.learn.buffers import ReplayBuffer, ReservoirBuffer
from euchre_env.learn.rollout import epsilon_greedy


def rollout(hand, seat, rewards, steps):
    blank, hand, seat = torch.zeros(len(hand)), torch.tensor(hand), torch.tensor(seat)
    return Rollout(
        blank, blank, hand, seat, blank, blank, blank, torch.tensor(rewards), steps, None
    )


def test_returns_follow_the_hand_across_teams():
    """Three seats decide in turn in hand 0, with a decision of hand 1 in between."""
    rewards = [[3, -1.5, -1.5], [1, -2, 1], [-1.5, -1.5, 3], [-1.5, 3, -1.5]]
    played = rollout([0, 1, 0, 0], [0, 2, 1, 2], rewards, (slice(0, 2), slice(2, 3), slice(3, 4)))
    values = torch.tensor([[0.0, 0, 0], [0, 0, 0], [10, 20, 30], [100, 200, 300]])
    assert played.successors().tolist() == [2, -1, 3, -1]
    assert played.lambda_returns(values, 1).tolist() == rewards
    assert played.lambda_returns(values, 0).tolist() == [
        [30, 10, 20],
        rewards[1],
        [300, 100, 200],
        rewards[3],
    ]
    with pytest.raises(ValueError, match="a column for each team"):
        played.lambda_returns(values[:, :1], 0.5)
    assert played.lambda_returns(values, 0.5)[0, 0] == 0.5 * 30 + 0.25 * 200 + 0.25 * 3


def test_a_seats_own_next_decision_skips_the_others():
    played = rollout(
        [0, 0, 0], [0, 1, 0], [[1.0, -1]] * 3, tuple(slice(n, n + 1) for n in range(3))
    )
    assert played.successors(same_seat=True).tolist() == [2, -1, -1]


def test_epsilon_greedy_ignores_a_better_illegal_output():
    logits = epsilon_greedy(torch.tensor([[9.0, 2, 1]]), torch.tensor([[False, True, True]]), 0.2)
    assert logits.exp()[0, 1:].tolist() == pytest.approx([0.9, 0.1])


@pytest.mark.parametrize(
    ("kind", "mean"),
    [
        (ReplayBuffer, 19_500),
        (ReservoirBuffer, 10_000),
    ],
)
def test_a_buffer_keeps_the_latest_rows_or_a_uniform_sample(kind, mean):
    torch.manual_seed(0)
    buffer = kind(1000, torch.device("cpu"))
    for rows in torch.arange(20_000.0).split(400):
        buffer.add(rows)
    assert len(buffer) == 1000 and buffer.sample(5000)[0].mean() == pytest.approx(mean, abs=500)


def test_draws_follow_the_softmax_of_the_legal_logits():
    torch.manual_seed(0)
    logits = torch.tensor([[1.0, 9, 0, -torch.inf, 2]]).repeat(20_000, 1)
    mask = torch.tensor([[True, False, True, True, True]]).repeat(20_000, 1)
    found = masked_softmax(logits.numpy(), mask.numpy(), torch.rand(20_000).numpy())
    probs, log_probs, outputs = map(torch.from_numpy, found)
    expected = masked_log_softmax(logits, mask).exp()
    assert torch.allclose(log_probs.exp(), expected) and log_probs.isfinite().all()
    assert torch.allclose(probs.float(), expected)
    shares = outputs.bincount() / len(outputs)
    assert torch.allclose(shares, expected[0], atol=0.012) and shares[1] == shares[3] == 0
    with pytest.raises(Diverged):
        masked_softmax((logits * torch.nan).numpy(), mask.numpy())
