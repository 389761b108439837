"""The built-in algorithms, one to a file. Each can be subclassed."""

from euchre_env.learn.algorithms.deep_cfr import DeepCFR
from euchre_env.learn.algorithms.dmc import DeepMonteCarlo
from euchre_env.learn.algorithms.mmd import MMD
from euchre_env.learn.algorithms.nfsp import NFSP
from euchre_env.learn.algorithms.ppo import PPO
from euchre_env.learn.algorithms.rnad import RNaD
from euchre_env.learn.algorithms.vine import Vine

__all__ = ["MMD", "NFSP", "PPO", "DeepCFR", "DeepMonteCarlo", "RNaD", "Vine"]
