"""PettingZoo and Gymnasium environments. Importing this registers each as `Euchre-v0`."""

import gymnasium
import pettingzoo

from euchre_env.envs.aec import EuchreEnv, env
from euchre_env.envs.encoded import with_encoder
from euchre_env.envs.parallel import EuchreParallelEnv, parallel_env

__all__ = ["EuchreEnv", "EuchreParallelEnv", "env", "parallel_env", "with_encoder"]

ENV_ID = "Euchre-v0"

gymnasium.register(
    ENV_ID,
    entry_point=f"{__name__}.single:EuchreSeatEnv",
    vector_entry_point=f"{__name__}.single_vector:EuchreSeatVectorEnv",
)
if hasattr(pettingzoo, "register"):  # from version 1.28
    pettingzoo.register("aec", ENV_ID, env)
    pettingzoo.register("parallel", ENV_ID, parallel_env)
