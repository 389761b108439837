"""The environments, under the names that PettingZoo gives its own."""

from euchre_env.envs import EuchreEnv as raw_env
from euchre_env.envs import env, parallel_env

__all__ = ["env", "parallel_env", "raw_env"]
