"""Measuring agents against each other on duplicate deals."""

from euchre_env.arena.contest import evaluate
from euchre_env.arena.judge import Review, review
from euchre_env.arena.player import AgentError
from euchre_env.arena.result import Result

__all__ = ["AgentError", "Result", "Review", "evaluate", "review"]
