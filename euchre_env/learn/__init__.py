"""Training by self-play, and what an algorithm is written with."""

from euchre_env.agents.neural.saving import network_agent, save_network
from euchre_env.learn.algorithm import Algorithm, Settings, Setup
from euchre_env.learn.exploit.response import best_response
from euchre_env.learn.memory import Memory
from euchre_env.learn.optimisers import MuonAdam
from euchre_env.learn.rollout import Decisions, Rollout, masked_log_softmax
from euchre_env.learn.run.compare import compare
from euchre_env.learn.run.launch import train
from euchre_env.learn.run.sweep import sweep

__all__ = [
    "Algorithm",
    "Decisions",
    "Memory",
    "MuonAdam",
    "Rollout",
    "Settings",
    "Setup",
    "best_response",
    "compare",
    "masked_log_softmax",
    "network_agent",
    "save_network",
    "sweep",
    "train",
]
