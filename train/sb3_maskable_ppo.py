"""sb3-contrib's MaskablePPO on the Gymnasium environment. It needs the `sb3` extra."""

import gymnasium
import numpy as np
import torch
import typer
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

from euchre_env import Rules, ViewBatch
from euchre_env.agents import Agent
from euchre_env.arena import evaluate


class MaskablePPOAgent(Agent):
    def __init__(self, rules: Rules, model: MaskablePPO) -> None:
        super().__init__(rules)
        self.model = model

    def act_batch(self, views: ViewBatch) -> np.ndarray:
        masks = views.action_mask().astype(bool)
        return self.model.predict(views.observation(), action_masks=masks, deterministic=True)[0]


def main(
    steps: int = 20_000, rules: str = "standard", opponent: str = "random", seed: int = 0
) -> None:
    """Train one seat, then play a team of its copies against each baseline."""
    torch.set_num_threads(1)

    def make_env() -> gymnasium.Env:
        return gymnasium.make(
            "euchre_env.envs:Euchre-v0", rules=rules, opponent=opponent, episode="hand"
        )

    settings = {
        "n_steps": 128,
        "batch_size": 256,
        "n_epochs": 4,
        "learning_rate": 2e-3,
        "gamma": 1.0,
    }
    model = MaskablePPO("MlpPolicy", DummyVecEnv([make_env] * 8), seed=seed, **settings)  # type: ignore[arg-type]
    model.learn(steps)

    def sb3_maskable_ppo(rules: Rules) -> Agent:
        return MaskablePPOAgent(rules, model)

    for baseline in "random", "heuristic":
        print(evaluate(sb3_maskable_ppo, baseline, rules, deals=2000))


if __name__ == "__main__":
    typer.run(main)
