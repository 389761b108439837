"""Training by self-play, and what an algorithm is written with."""

from euchre_env.agents.neural.networks import MLP
from euchre_env.agents.neural.saving import load_network, network_agent, save_network
from euchre_env.learn.algorithm import Algorithm, Setup
from euchre_env.learn.buffers import ReplayBuffer, ReservoirBuffer
from euchre_env.learn.optimizer import MuonAdam
from euchre_env.learn.probing import best_response
from euchre_env.learn.rollout import Decisions, Rollout, masked_log_softmax
from euchre_env.learn.run.compare import compare
from euchre_env.learn.run.launch import train
from euchre_env.learn.run.sweep import sweep
from euchre_env.learn.settings import Settings
from euchre_env.learn.tensor.env import TensorEnv

__all__ = [
    "MLP",
    "Algorithm",
    "Decisions",
    "MuonAdam",
    "ReplayBuffer",
    "ReservoirBuffer",
    "Rollout",
    "Settings",
    "Setup",
    "TensorEnv",
    "best_response",
    "compare",
    "load_network",
    "masked_log_softmax",
    "network_agent",
    "save_network",
    "sweep",
    "train",
]
