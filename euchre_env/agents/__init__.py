"""The agent contract, the built-in agents, loading any agent by name, and playing games out."""

from euchre_env.agents.base import Agent, Assessment
from euchre_env.agents.loading import make_agent
from euchre_env.agents.neural.encoder import Encoder, make_encoder
from euchre_env.agents.seating import play_out

__all__ = ["Agent", "Assessment", "Encoder", "make_agent", "make_encoder", "play_out"]
