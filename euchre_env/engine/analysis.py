"""The solver and the deal sampler, over games and views."""

import numpy as np

from euchre_env.engine.action import Action
from euchre_env.engine.cards import NUM_ACTIONS
from euchre_env.engine.chance import resolve_seed
from euchre_env.engine.face_up import Workspace, add_move_values, count_makers_tricks
from euchre_env.engine.game import Game, game_from, states_of
from euchre_env.engine.rules import record_of
from euchre_env.engine.sampler import sample_states
from euchre_env.engine.view import View, records_of
from euchre_env.errors import EuchreError, whole_number

MAX_SAMPLES = 1_000_000


def solve(game: Game, exact_tricks: int = 12) -> dict[Action, float]:
    """Each legal move's reward for the mover's team, if all cards are seen and played best.

    Tricks before the last `exact_tricks` are played by rule of thumb instead of searched.
    """
    values = np.zeros(NUM_ACTIONS)
    add_move_values(record_of(game.rules), states_of(game), _workspace(exact_tricks), values)
    return {action: float(values[action]) for action in game.legal_actions()}


def makers_tricks(game: Game, exact_tricks: int = 12) -> int:
    """The tricks that the makers end with, if all cards are seen and played best from here."""
    if game.view(0).phase != "play":
        raise EuchreError("makers_tricks needs a hand in play. Before that, use solve(game).")
    tricks = np.zeros(1, np.int64)
    count_makers_tricks(record_of(game.rules), states_of(game), _workspace(exact_tricks), tricks)
    return int(tricks[0])


def sample_deals(view: View, count: int, seed: int | None = None) -> list[Game]:
    """Games drawn uniformly from all those in which the seat would have this view."""
    if view.shows_all_cards:
        raise EuchreError("This view shows every card. Sample from game.view(seat) instead.")
    count = whole_number("count", count, 1, MAX_SAMPLES)
    states = sample_states(record_of(view.rules), records_of(view), count, resolve_seed(seed))
    return [game_from(view.rules, state.tobytes()) for state in states]


def _workspace(exact_tricks: int) -> Workspace:
    return Workspace.new(whole_number("exact_tricks", exact_tricks, 0, 12))
