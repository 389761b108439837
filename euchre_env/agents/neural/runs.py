"""A weights file as an agent, which plays exactly as its run's report measured it."""

from pathlib import Path

from euchre_env.agents.base import Agent, draw_key
from euchre_env.agents.composite import SplitAgent
from euchre_env.agents.loading import AgentSource, fresh_agent, names_code
from euchre_env.agents.neural.policy import PolicyAgent, load_policy
from euchre_env.agents.neural.weights import read_policy
from euchre_env.engine.rules import Rules
from euchre_env.errors import EuchreError


def load_run(
    path: Path,
    rules: Rules,
    seed: int | None,
    sample: bool | None = None,
    network: str | None = None,
    encoder: str | None = None,
    rest: str | None = None,
) -> Agent:
    card, _ = read_policy(path)
    if rest is None and card.learn != "all" and names_code(card.rest):
        raise EuchreError(
            f"{path} learned only the {card.learn}, beside {card.rest}. A file cannot name code, "
            f"so name that yourself: {path}:rest=({card.rest})"
        )
    if rest is not None and card.learn == "all":
        raise EuchreError(f"{path} learned every decision. Leave out rest, or use split.")
    agent = load_policy(path, rules, seed, sample, network, encoder)
    return with_the_rest(agent, card.learn, rest or card.rest, seed)


def with_the_rest(agent: PolicyAgent, learn: str, rest: AgentSource, seed: int | None) -> Agent:
    """The network, with another agent for any part that it did not `learn`."""
    if learn == "all":
        return agent
    other = fresh_agent(rest, agent.rules, draw_key(agent))
    bid, play = (agent, other) if learn == "bidding" else (other, agent)
    return SplitAgent(agent.rules, seed, bid, play)
