"""Monte Carlo play-outs on the public batch: euchre eval agents/playout.py:PlayOut simple"""

import numpy as np

from euchre_env import Action, GameBatch, Rules, View
from euchre_env.agents import Agent, make_agent, play_out


class PlayOut(Agent):
    """Tries each move in the same sampled deals, with `simple` playing on in every seat."""

    skips_forced_moves = True

    def __init__(self, rules: Rules, seed: int | None = None, deals: int = 100) -> None:
        super().__init__(rules, seed)
        self.deals = deals
        self.lineup = [make_agent("simple", rules)] * rules.seats

    def act(self, view: View) -> Action:
        moves = view.legal_actions
        games = GameBatch.fitting(view, self.deals, seed=int(self.rng.integers(2**32)))
        branches = games[np.tile(np.arange(self.deals), len(moves))]
        branches.step(np.repeat(moves, self.deals))
        play_out(branches, self.lineup)
        points = branches.rewards()[:, view.team].reshape(len(moves), self.deals)
        return moves[points.mean(1).argmax()]
