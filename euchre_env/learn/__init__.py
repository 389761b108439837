"""Training by self-play, and the interface for plugging in an algorithm."""

from euchre_env.learn.algorithm import Algorithm, Settings, Setup
from euchre_env.learn.rollout import Decisions, Rollout, masked_log_softmax
from euchre_env.learn.run.launch import train

__all__ = [
    "Algorithm",
    "Decisions",
    "Rollout",
    "Settings",
    "Setup",
    "masked_log_softmax",
    "train",
]
