"""An attention network whose only inputs are the hand, the up card and the moves so far.

euchre train --config configs/history.yaml
"""

import numpy as np
import torch
from torch import Tensor, nn

from euchre_env import Rules, ViewBatch
from euchre_env.agents import Encoder, make_encoder

ACTIONS, SEATS, MOVES, RECENT = 40, 7, 32, 4  # the first action and the first seat mean "none"


class History(Encoder):
    """The hand and the up card, and then the latest moves and their seats, the last one first."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.for_critic = make_encoder("relative", rules)

    def features(self, views: ViewBatch) -> np.ndarray:
        history = views.history()
        seats, moves = history[..., 0], history[..., 1]
        latest = (seats >= 0).sum(1, keepdims=True) - 1 - np.arange(MOVES)
        seats = (seats - views.seat[:, None]) % self.rules.seats
        tokens = [
            (np.take_along_axis(part, latest, 1) + 1) * (latest >= 0) for part in (moves, seats)
        ]
        cards = np.zeros((len(views), 2, 32), np.float32)
        size = self.rules.deck_size  # the observation starts with the hand and the up card
        cards[..., :size] = views.observation()[:, : 2 * size].reshape(-1, 2, size)
        # The critic is given these rows too, so the tokens are scaled to lie below 1.
        return np.concatenate([cards.reshape(-1, 64), *(part / 64 for part in tokens)], 1)

    def critic_features(self, views: ViewBatch) -> np.ndarray:
        """Only the critic, which is thrown away after training, gets any more than that."""
        parts = self.for_critic.features(views), self.for_critic.critic_features(views)
        return np.concatenate(parts, 1)


class Attention(nn.Module):
    """Each head reads the moves, weighted by how they suit a query made from the rest."""

    def __init__(self, outputs: int, width: int = 32, heads: int = 4) -> None:
        super().__init__()
        self.move, self.seat = nn.Embedding(ACTIONS, width), nn.Embedding(SEATS, width)
        self.age = nn.Parameter(torch.randn(MOVES, width))
        self.context = nn.Linear(64 + ACTIONS + RECENT * ACTIONS, 256)
        self.queries = nn.Linear(256, heads * width)
        self.head = nn.Sequential(
            nn.Linear(256 + heads * width, 192), nn.ReLU(), nn.Linear(192, outputs)
        )

    def forward(self, features: Tensor) -> Tensor:
        cards, (moves, seats) = features[:, :64], (64 * features[:, 64:]).round().long().chunk(2, 1)
        made = features.new_zeros(len(features), ACTIONS).scatter_(1, moves, 1)
        recent = nn.functional.one_hot(moves[:, :RECENT], ACTIONS).flatten(1)
        context = self.context(torch.cat([cards, made, recent], 1)).relu()

        tokens = self.move(moves) + self.seat(seats) + self.age
        queries = self.queries(context).unflatten(1, (-1, tokens.shape[2]))
        scores = queries @ tokens.mT / tokens.shape[2] ** 0.5 - 1e4 * (seats == 0)[:, None]
        return self.head(torch.cat([context, (scores.softmax(2) @ tokens).flatten(1)], 1))
