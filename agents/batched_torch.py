"""A torch network that decides thousands of games at a time.

python agents/batched_torch.py weights.pt     # imitate `heuristic`, to have some weights
euchre eval agents/batched_torch.py:BatchedTorch:weights=weights.pt random
"""

import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn

from euchre_env import Rules, VectorEnv, ViewBatch
from euchre_env.agents import Agent, make_agent


class BatchedTorch(Agent):
    """Without `weights`, the network is untrained."""

    keeps_memory = False

    def __init__(self, rules: Rules, seed: int = 0, weights: str | None = None) -> None:
        super().__init__(rules, seed)
        inputs = VectorEnv(rules, 1).layout.size
        with torch.random.fork_rng():
            torch.manual_seed(0)  # the same network in every seat
            self.network = nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 39))
        if weights is not None:
            self.network.load_state_dict(torch.load(weights, weights_only=True))

    def logits(self, views: ViewBatch) -> torch.Tensor:
        scores = self.network(torch.from_numpy(views.observation()).float())
        return scores.masked_fill(torch.from_numpy(views.action_mask() == 0), -torch.inf)

    def act_batch(self, views: ViewBatch) -> np.ndarray:
        with torch.no_grad():
            return self.logits(views).argmax(1).numpy()


def imitate(path: Path, steps: int = 1000) -> None:
    if path.exists():
        sys.exit(f"{path} exists. Give a new file name.")
    rules = Rules.preset("four_player")
    student, teacher, envs = (
        BatchedTorch(rules),
        make_agent("heuristic", rules),
        VectorEnv(rules, 512),
    )
    optimiser = torch.optim.Adam(student.network.parameters(), lr=5e-3)
    envs.reset()
    for _ in range(steps):
        views = envs.views()
        moves = teacher.act_batch(views)
        optimiser.zero_grad()
        nn.functional.cross_entropy(student.logits(views), torch.from_numpy(moves)).backward()
        optimiser.step()
        envs.step(moves)
    torch.save(student.network.state_dict(), path)


if __name__ == "__main__":
    imitate(Path(sys.argv[1] if len(sys.argv) > 1 else "weights.pt"))
