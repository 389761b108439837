"""What an agent is."""

from contextvars import ContextVar
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from euchre_env.engine.action import ACTIONS, Action
from euchre_env.engine.chance import MAX_SEED, resolve_seed
from euchre_env.engine.rules import Rules, record_of
from euchre_env.engine.sampler import sample_states
from euchre_env.engine.state import Array
from euchre_env.engine.view import View, ViewBatch, records_of
from euchre_env.errors import EuchreError

# The rules and seed of the agent being loaded, for a constructor that does not pass them on.
SEATING: ContextVar[tuple[Rules | str, int | None]] = ContextVar(
    "seating", default=("four_player", None)
)


# For each card that a seat has not seen: by seat, the chance that it is there, held or face down.
# Whatever chance is left over, it is out of play.
Beliefs: TypeAlias = dict[Action, tuple[float, ...]]
_BELIEF_DEALS = 2000


class Assessment(NamedTuple):
    """An agent's opinion of one move."""

    probability: float
    value: float | None  # expected points for the hand, if the agent estimates them


class Agent:
    """A player. Write `act`, or `act_batch` to decide many games at once; each supplies the other.

    Draw any randomness from `self.rng`, so that a seed repeats a result.
    """

    sees_all_cards = False  # if set, views show every card, and every report says so

    def __init__(self, rules: Rules | str | None = None, seed: int | None = None) -> None:
        usual_rules, usual_seed = SEATING.get()
        self.rules = Rules.parse(usual_rules if rules is None else rules)
        self.rng = np.random.default_rng(resolve_seed(usual_seed if seed is None else seed))

    def act(self, view: View) -> Action | int | str:
        """One of `view.legal_actions`, or its number or text."""
        if type(self).act_batch is Agent.act_batch:
            raise NotImplementedError(f"{type(self).__name__} must define act or act_batch")
        require_turn(view)
        return ACTIONS[self.act_batch(ViewBatch.of([view]))[0]]

    def act_batch(self, views: ViewBatch) -> Array:
        """An action number for each view."""
        return np.array([Action.parse(self.act(view)) for view in views], np.int64)

    def analyse(self, view: View) -> dict[Action, Assessment]:
        """Each legal move's probability and value. By default, only the move that `act` makes."""
        choice = Action.parse(self.act(view))
        return {move: Assessment(float(move == choice), None) for move in view.legal_actions}

    def beliefs(self, view: View) -> Beliefs:
        """Where the unseen cards lie. By default, every deal that fits the view counts alike."""
        states = sample_states(
            record_of(view.rules), records_of(view), _BELIEF_DEALS, draw_key(self)
        )
        return beliefs_in(view, states, np.full(len(states), 1 / len(states)))


def beliefs_in(view: View, states: Array, weights: Array) -> Beliefs:
    """How much of the weight of some sampled deals puts each unseen card at each seat."""
    held = states["hands"][:, : view.rules.seats].copy()
    for pile in range(view.rules.piles):
        held |= np.int64(1) << states["bottoms"][:, :, pile]
    return {card: tuple((weights @ (held >> int(card) & 1)).tolist()) for card in view.unseen}


def plays_batches(agent: Any) -> bool:
    """Whether an agent has an `act_batch` of its own, which no subclass's `act` has overridden."""
    for ancestor in type(agent).__mro__:
        if ancestor is not Agent and vars(ancestor).keys() & {"act", "act_batch"}:
            return "act_batch" in vars(ancestor)
    return False


def sees_all_cards(agent: Any) -> bool:
    """Any object with `act` is an agent, so the declaration may be missing."""
    return bool(getattr(agent, "sees_all_cards", False))


def labelled(name: str, sees_all: bool) -> str:
    """An agent's name as every report, record and table shows it."""
    return f"{name} (sees all cards)" if sees_all else name


def require_turn(view: View) -> None:
    if view.turn != view.seat:
        reason = "the hand is over" if view.turn is None else f"seat {view.turn} is to move"
        raise EuchreError(f"Seat {view.seat} cannot act: {reason}. Pass game.view(game.seat).")


def require_all_cards(view: View) -> None:
    if not view.shows_all_cards:
        raise EuchreError("An oracle sees every card: pass game.view(seat, all_cards=True).")


def draw_key(agent: Agent) -> int:
    """A key for compiled code, from the agent's random stream."""
    return int(agent.rng.integers(MAX_SEED))


def actions_for(agent: Any, views: ViewBatch) -> Array:
    """`act_batch`, for any object with `act`."""
    return agent.act_batch(views) if plays_batches(agent) else Agent.act_batch(agent, views)


def choose(agent: Any, view: View) -> Action:
    """`act`, for any object with `act` or `act_batch`."""
    return Action.parse(agent.act(view) if hasattr(agent, "act") else Agent.act(agent, view))
