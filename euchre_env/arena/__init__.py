"""Measuring agents against each other on duplicate deals."""

from euchre_env.agents.failures import AgentError
from euchre_env.arena.evaluation import evaluate
from euchre_env.arena.exploit.exact import exploitability
from euchre_env.arena.league import run_league
from euchre_env.arena.result import Result
from euchre_env.arena.suites import run_suite
from euchre_env.review.advice import Advice, advise
from euchre_env.review.judge import Review, review
from euchre_env.review.position import position

__all__ = [
    "Advice",
    "AgentError",
    "Result",
    "Review",
    "advise",
    "evaluate",
    "exploitability",
    "position",
    "review",
    "run_league",
    "run_suite",
]
