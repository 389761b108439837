"""The agents who fill the table round a single learner, which has seat 0."""

import numpy as np

from euchre_env.agents.base import Agent
from euchre_env.agents.loading import AgentSource, fresh_agent
from euchre_env.engine.chance import MAX_SEED
from euchre_env.engine.rules import Rules
from euchre_env.errors import EuchreError

# A learner may never be asked to move: its partner can go alone before it has bid.
MAX_REDEALS = 1000


def seat_agents(
    rules: Rules, opponent: AgentSource, partner: AgentSource | None, rng: np.random.Generator
) -> dict[int, Agent]:
    """An agent of its own for each seat from 1 up. By default partners play as opponents do."""
    if partner is not None and rules.seats == rules.teams:
        raise EuchreError(f"Nobody has a partner in {rules.name}. Leave partner out.")
    sources = [opponent if partner is None else partner] + [opponent] * (rules.teams - 1)
    return {
        seat: fresh_agent(sources[seat % rules.teams], rules, int(rng.integers(MAX_SEED)))
        for seat in range(1, rules.seats)
    }


def never_asked() -> EuchreError:
    return EuchreError(
        f"Seat 0 had no move to make in {MAX_REDEALS:,} deals, as its partner went alone in each. "
        "Change the deal or the partner."
    )
