"""One agent's bidding with another's card play, to measure the two skills apart."""

import numpy as np

from euchre_env.agents.base import Agent, Assessment, actions_for, draw_key, sees_all_cards
from euchre_env.agents.loading import make_agent
from euchre_env.engine.action import Action
from euchre_env.engine.rules import Rules
from euchre_env.engine.state import DISCARD, Array
from euchre_env.engine.view import View, ViewBatch, concealed, records_of


class SplitAgent(Agent):
    """`bid` calls trump and decides on going alone. `play` discards and plays the cards."""

    def __init__(
        self,
        rules: Rules | str = "four_player",
        seed: int | None = None,
        bid: Agent | str = "heuristic",
        play: Agent | str = "heuristic",
    ) -> None:
        super().__init__(rules, seed)
        self.bid, self.play = (
            make_agent(part, self.rules, draw_key(self)) if isinstance(part, str) else part
            for part in (bid, play)
        )
        self.sees_all_cards = sees_all_cards(self.bid) or sees_all_cards(self.play)

    def act_batch(self, views: ViewBatch) -> Array:
        actions, bidding = np.empty(len(views), np.int64), is_bidding(records_of(views))
        for agent, rows in (self.bid, bidding), (self.play, ~bidding):
            if rows.any():
                actions[rows] = actions_for(agent, self._shown_to(agent, views, rows))
        return actions

    def analyse(self, view: View) -> dict[Action, Assessment]:
        agent = self.bid if is_bidding(records_of(view))[0] else self.play
        if not isinstance(agent, Agent):
            return super().analyse(view)
        return agent.analyse(self._shown_to(agent, ViewBatch.of([view]), np.array([0]))[0])

    def _shown_to(self, agent: Agent, views: ViewBatch, rows: Array) -> ViewBatch:
        """A part that plays fair must not get the cards that the other part is shown."""
        return concealed(views, np.arange(len(views))[rows], sees_all_cards(agent))


def is_bidding(states: Array) -> Array:
    """Which states or views await a call, or a decision about playing alone."""
    return states["phase"] < DISCARD
