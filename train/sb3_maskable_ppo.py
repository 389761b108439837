"""sb3-contrib's MaskablePPO, on one seat of the Gymnasium environment. It needs the `sb3` extra."""

from typing import Any

import gymnasium
import torch
import typer
from outside import measure
from sb3_contrib import MaskablePPO

from euchre_env.envs import with_encoder
from euchre_env.envs.sb3 import SB3VecEnv


def main(
    steps: int = 1_000_000, rules: str = "standard", opponent: str = "heuristic", seed: int = 0
) -> None:
    """Train one seat among copies of `opponent`, then measure it."""
    torch.set_num_threads(1)
    options: dict[str, Any] = {"rules": rules, "opponent": opponent, "idle_mask": "pass"}
    games = min(max(steps // 4000, 16), 256)  # a short run needs small batches, to have many
    envs = gymnasium.make_vec("euchre_env.envs:Euchre-v0", games, episode="hand", **options)
    model = MaskablePPO(
        "MlpPolicy",
        SB3VecEnv(with_encoder(envs), seed),
        learning_rate=lambda left: 2e-3 * left,
        n_steps=16,
        batch_size=4 * games,
        n_epochs=2,
        gamma=1.0,
        gae_lambda=0.8,
        ent_coef=0.05,
        policy_kwargs={"net_arch": [128, 128], "activation_fn": torch.nn.ReLU},
        seed=seed,
    )
    policy = model.learn(steps).policy
    measure(torch.nn.Sequential(policy.mlp_extractor.policy_net, policy.action_net), rules)


if __name__ == "__main__":
    typer.run(main)
