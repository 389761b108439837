"""sb3-contrib's MaskablePPO, on one seat of the Gymnasium environment. It needs the `sb3` extra."""

from typing import Any

import gymnasium
import numpy as np
import torch
import typer
from outside import measure
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnv

from euchre_env.envs import with_encoder


class Games(VecEnv):
    """The native vector environment, as SB3 wants it.

    SB3 takes an episode's last observation for the next one's first. That does no harm here, as
    `idle_mask="pass"` gives it one action, which pays nothing.
    """

    def __init__(self, envs: gymnasium.vector.VectorEnv, seed: int) -> None:
        self.envs, self.first_seed = envs, seed
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> np.ndarray:
        return self.envs.reset(seed=self.first_seed)[0]

    def step_async(self, actions: np.ndarray) -> None:
        self.actions = actions

    def step_wait(self) -> Any:
        seen, rewards, terminated, truncated, _ = self.envs.step(self.actions)
        return seen, rewards, terminated | truncated, [{}] * self.num_envs

    def env_method(self, method_name: str, *arguments: Any, **options: Any) -> Any:
        return getattr(self.envs, method_name)()  # `action_masks`, which has a row for each game

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.envs, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.envs, attr_name, value)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        self.envs.close()


def main(
    steps: int = 1_000_000, rules: str = "standard", opponent: str = "heuristic", seed: int = 0
) -> None:
    """Train one seat among copies of `opponent`, then measure it."""
    torch.set_num_threads(1)
    options: dict[str, Any] = {"rules": rules, "opponent": opponent, "idle_mask": "pass"}
    envs = gymnasium.make_vec("euchre_env.envs:Euchre-v0", 256, episode="hand", **options)
    model = MaskablePPO(
        "MlpPolicy",
        Games(with_encoder(envs), seed),
        learning_rate=lambda left: 2e-3 * left,
        n_steps=16,
        batch_size=1024,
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
