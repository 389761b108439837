"""The native vector environment, as Stable-Baselines3 wants it. It needs the `sb3` extra."""

from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env import VecEnv


class SB3VecEnv(VecEnv):
    """Wraps what `gymnasium.make_vec` gives with `idle_mask="pass"`.

    SB3 takes an episode's last observation for the next one's first. That does no harm here, as
    that observation has one action, which pays nothing.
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
