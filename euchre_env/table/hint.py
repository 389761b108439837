"""An agent's advice on one position."""

from typing import Any, NamedTuple

from euchre_env.agents.base import Agent, Assessment, Beliefs, choose
from euchre_env.agents.player import AgentError
from euchre_env.engine.action import Action
from euchre_env.engine.view import View
from euchre_env.plugins import describe


class Hint(NamedTuple):
    adviser: str
    view: View
    moves: dict[Action, Assessment]  # the likeliest first
    beliefs: Beliefs


def hint_from(agent: Any, name: str, view: View) -> Hint:
    """An agent need have no more than `act`. The base class supplies what else it lacks."""
    plain = Agent(view.rules, seed=0)
    plain.act = lambda view: choose(agent, view)  # type: ignore[method-assign]
    try:
        opinions = getattr(agent, "analyse", plain.analyse)(view)
        moves = {Action.parse(move): Assessment(*opinion) for move, opinion in opinions.items()}
        ranked = sorted(moves.items(), key=lambda pair: -pair[1].probability)
        return Hint(name, view, dict(ranked), getattr(agent, "beliefs", plain.beliefs)(view))
    except Exception as error:
        raise AgentError(f"The agent {name} gave no hint: {describe(error)}") from error
