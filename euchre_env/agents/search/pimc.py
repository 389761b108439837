"""Double-dummy agents: `pimc` solves determinizations, and `oracle` the real deal."""

import numpy as np

from euchre_env.agents.base import Agent, Assessment, draw_key, require_all_cards, require_turn
from euchre_env.engine import Action, Array, Rules, View
from euchre_env.engine.analysis import MAX_SAMPLES
from euchre_env.engine.core.cards import NUM_ACTIONS
from euchre_env.engine.core.sampler import sample_states
from euchre_env.engine.rules import record_of
from euchre_env.engine.solver.double_dummy import Workspace, add_move_values
from euchre_env.engine.view_batch import records_of
from euchre_env.errors import whole_number

# By seats, where a full solve of every sampled deal is too slow. Earlier tricks are played out by
# the solver's first guess at each move.
EXACT_TRICKS = {2: 7, 6: 3}


class Analyst(Agent):
    """It makes the move to which its `analyse` gives the highest probability."""

    keeps_memory, skips_forced_moves = False, True

    def act(self, view: View) -> Action:
        if len(view.legal_actions) == 1:
            return view.legal_actions[0]
        assessments = self.analyse(view)
        return max(assessments, key=lambda move: assessments[move].probability)


class PimcAgent(Analyst):
    """Perfect-information Monte Carlo: the move with the best mean over `deals` sampled deals."""

    def __init__(
        self,
        rules: Rules | str = "four_player",
        seed: int | None = None,
        deals: int = 50,
        exact_tricks: int | None = None,
    ) -> None:
        super().__init__(rules, seed)
        self.deals = whole_number("deals", deals, 1, MAX_SAMPLES)
        if exact_tricks is None:
            exact_tricks = EXACT_TRICKS.get(self.rules.seats, self.rules.tricks)
        self._work = Workspace.new(whole_number("exact_tricks", exact_tricks, 0, 12))

    def analyse(self, view: View) -> dict[Action, Assessment]:
        require_turn(view)
        states, totals = self._states(view), np.zeros(NUM_ACTIONS)
        add_move_values(record_of(view.rules), states, self._work, totals)
        values = {move: float(totals[move]) / len(states) for move in view.legal_actions}
        best = _best(view, values)
        return {move: Assessment(float(move == best), value) for move, value in values.items()}

    def _states(self, view: View) -> Array:
        return sample_states(record_of(view.rules), records_of(view), self.deals, draw_key(self))


class OracleAgent(PimcAgent):
    """A ceiling, not a player: it sees every card, and expects everyone else to."""

    sees_all_cards = True

    def __init__(
        self,
        rules: Rules | str = "four_player",
        seed: int | None = None,
        exact_tricks: int = 12,
    ) -> None:
        super().__init__(rules, seed, 1, exact_tricks)

    def _states(self, view: View) -> Array:
        require_all_cards(view)
        return records_of(view)


def _best(view: View, values: dict[Action, float]) -> Action:
    """Of equally good moves, the weakest card or the most modest bid."""

    def preference(move: Action) -> tuple[float, int]:
        if move.is_card and view.trump:
            return values[move], -move.power(view.trump)
        return values[move], move in (Action.PASS, Action.PARTNER)

    return max(values, key=preference)
