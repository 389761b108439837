"""The agent interface, the built-in agents, and loading any agent by name."""

from euchre_env.agents.base import Agent, Assessment
from euchre_env.agents.encoder import Encoder
from euchre_env.agents.loading import make_agent

__all__ = ["Agent", "Assessment", "Encoder", "make_agent"]
