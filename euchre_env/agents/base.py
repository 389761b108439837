"""What an agent is, and how to ask any object with `act` or `act_batch` for a move."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from euchre_env.engine import Action, Array, Rules, View, ViewBatch
from euchre_env.engine.action import ACTIONS
from euchre_env.engine.core.cards import NONE, NUM_ACTIONS, PASS
from euchre_env.engine.core.rng import MAX_SEED, resolve_seed
from euchre_env.engine.core.sampler import sample_states
from euchre_env.engine.rules import record_of
from euchre_env.engine.view_batch import records_of
from euchre_env.errors import EuchreError, printable
from euchre_env.support.waiting import awaited

# For each card that a seat has not seen: by seat, the chance that it is there, held or face down.
# Whatever chance is left over, it is out of play.
Beliefs: TypeAlias = dict[Action, tuple[float, ...]]
METHODS = "act", "act_batch", "action_probabilities", "end_hand", "end_hand_batch", "close"
_BELIEF_DEALS = 2000
_MOST_PARTS = 256  # a longer list is data


class Assessment(NamedTuple):
    """An agent's opinion of one move.

    Attributes:
        probability: How likely the agent thinks it is to be the right move.
        value: The expected points for the hand, if the agent estimates them.
    """

    probability: float
    value: float | None


class Agent:
    """A player. Write `act`, or `act_batch` to decide many games at once; each supplies the other.

    Wherever it sits, an agent with only `act` follows one seat through one game at a time, in
    order, and is asked for every move of that seat. So it may keep a memory. One with `act_batch`
    follows a seat through many games, which `views.game` tells apart.

    Args:
        rules: The game, kept as `self.rules`. If left out, the one that the agent is seated at.
        seed: Seeds `self.rng`. Draw from that in `act`, and from `views.random()` in `act_batch`.

    Attributes:
        sees_all_cards: Set it to be shown every card. Every report then says so.
        skips_forced_moves: Set it if the agent need not be asked when only one move is legal.
        keeps_memory: Clear it if earlier calls never change a move. One instance may then serve
            several seats, or games side by side.
        forgets: Set it if its memory of one episode never reaches another. The arena then need
            not create one for each.
        starts_slowly: Set it if creating one costs as much as many moves. Unless it forgets, the
            arena then keeps each for 250 episodes.
        plays_batches: Whether `act_batch` is the method to call. It is set for you.
    """

    sees_all_cards = False
    skips_forced_moves = False
    keeps_memory = True
    forgets = False
    starts_slowly = False
    plays_batches = False

    def __init__(self, rules: Rules | str | None = None, seed: int | None = None) -> None:
        guessed = set()  # for `settle_in` to replace
        if rules is not None or not hasattr(self, "rules"):
            self.rules = Rules.parse("four_player" if rules is None else rules)
            guessed |= {"rules"} if rules is None else set()
        if seed is not None or not hasattr(self, "rng"):
            self.rng = np.random.default_rng(resolve_seed(seed))
            guessed |= {"rng"} if seed is None else set()
        self._guessed = guessed

    def __init_subclass__(cls, **options: Any) -> None:
        """A class that moves in a new way inherits no claim about how its parent moved."""
        super().__init_subclass__(**options)
        act, act_batch, probabilities = cls._inherited
        if (cls.act, cls.act_batch) != (act, act_batch):
            names = "skips_forced_moves", "keeps_memory", "forgets"
            claims = {name: vars(Agent)[name] for name in names}
            claims["plays_batches"] = cls.act_batch is not act_batch
            if cls.action_probabilities is probabilities:
                claims["action_probabilities"] = Agent.action_probabilities
            for name in claims.keys() - vars(cls).keys():
                setattr(cls, name, claims[name])
        cls._inherited = cls.act, cls.act_batch, cls.action_probabilities

    def act(self, view: View) -> Action | int | str:
        """One of `view.legal_actions`, or its number or text. It may be `async`."""
        if type(self).act_batch is Agent.act_batch:
            raise NotImplementedError(f"{type(self).__name__} must define act or act_batch")
        require_turn(view)
        luck = getattr(self, "rng", None)
        views = ViewBatch(view.rules, records_of(view).copy(), np.array([view.game]), luck)
        return ACTIONS[awaited(self.act_batch(views))[0]]

    def act_batch(self, views: ViewBatch) -> Array:
        """`int [views]`: an action for each. For a hand that is over, any number will do."""
        moves = [PASS if view.turn is None else choose(self, view) for view in views]
        return np.array(moves, np.int64)

    def action_probabilities(self, views: ViewBatch) -> Array:
        """`float [views, 39]`: how the agent really moves. By default, all on its one move.

        An agent that draws its moves at random should override this, for exact exploitability.
        """
        return np.eye(NUM_ACTIONS)[actions_for(self, views)]

    def analyse(self, view: View) -> dict[Action, Assessment]:
        """Each legal move's probability and value. By default, only the move that `act` makes."""
        choice = choose(self, view)
        return {move: Assessment(float(move == choice), None) for move in view.legal_actions}

    def beliefs(self, view: View) -> Beliefs:
        """For each unseen card, the chance that each seat has it.

        By default, every deal that fits the view counts alike.
        """
        states = sample_states(
            record_of(view.rules), records_of(view), _BELIEF_DEALS, draw_key(self)
        )
        return beliefs_in(view, states, np.full(len(states), 1 / len(states)))

    def end_hand(self, view: View) -> None:
        """Told of the end of each hand, with the seat's last view of it, even if it sat out.

        If an environment is reset or forfeited in mid-hand, `view.phase` is not yet `over`.
        """
        if has_own(self, "end_hand_batch"):
            awaited(self.end_hand_batch(ViewBatch.of([view])))  # type: ignore[func-returns-value]

    def end_hand_batch(self, views: ViewBatch) -> None:
        """`end_hand` for many games at once. Write either, as each supplies the other."""
        for view in views:
            awaited(self.end_hand(view))  # type: ignore[func-returns-value]

    def close(self) -> None:
        """Called once, when the agent leaves its seat, to release whatever it holds."""

    _inherited: tuple[Any, ...] = act, act_batch, action_probabilities


def beliefs_in(view: View, states: Array, weights: Array) -> Beliefs:
    """How much of the weight of some sampled deals puts each unseen card at each seat."""
    held = states["hands"][:, : view.rules.seats].copy()
    for pile in range(view.rules.piles):
        held |= np.int64(1) << states["bottoms"][:, :, pile]
    return {card: tuple((weights @ (held >> int(card) & 1)).tolist()) for card in view.unseen}


class Traits(NamedTuple):
    """What an agent declares. Any object with `act` is an agent, so each may be missing."""

    sees_all_cards: bool
    plays_batches: bool
    skips_forced_moves: bool
    keeps_memory: bool
    forgets: bool  # as one that keeps no memory does too
    starts_slowly: bool
    hears_hand_ends: bool
    hears_batches: bool  # whether by `end_hand_batch`
    gives_probabilities: bool

    @classmethod
    def of(cls, agent: Any) -> "Traits":
        # A plain wrapper may pass unknown names on to an agent, whose claims are not its own.
        kind, is_subclass = type(agent), isinstance(agent, Agent)
        claims = agent if is_subclass else kind
        batches = hasattr(kind, "act_batch") and (
            "act_batch" in vars(kind) or not hasattr(kind, "act")
        )
        keeps_memory = bool(getattr(claims, "keeps_memory", True))
        hears_one, hears_many = has_own(agent, "end_hand"), has_own(claims, "end_hand_batch")
        return cls(
            sees_all_cards=bool(getattr(agent, "sees_all_cards", False)),
            plays_batches=bool(getattr(claims, "plays_batches", batches)),
            skips_forced_moves=bool(getattr(claims, "skips_forced_moves", False)),
            keeps_memory=keeps_memory,
            forgets=bool(getattr(claims, "forgets", False)) or not keeps_memory,
            starts_slowly=bool(getattr(claims, "starts_slowly", False)),
            hears_hand_ends=hears_one or hears_many,
            # A subclass's `end_hand` must not be passed over for its parent's `end_hand_batch`.
            hears_batches=hears_many and not (is_subclass and hears_one),
            gives_probabilities=has_own(claims, "action_probabilities"),
        )


def has_own(agent: Any, name: str) -> bool:
    method = getattr(agent, name, None)
    return callable(method) and getattr(method, "__func__", method) is not getattr(Agent, name)


def is_agent(candidate: Any) -> bool:
    return _makes_agents(type(candidate))  # type: ignore[arg-type]


@lru_cache(1024)
def _makes_agents(kind: type) -> bool:
    return has_own(kind, "act") or has_own(kind, "act_batch")


def within(holder: Any, enters: Callable[[Any], bool], depth: int = 6) -> list[Any]:
    """`holder`, and what is in its containers and in the objects that it `enters`."""
    found, level = dict[int, Any](), [holder]
    for _ in range(depth + 1):
        level = [item for item in level if id(item) not in found]
        found |= {id(item): item for item in level}
        level = [inner for item in level for inner in _contents(item, enters)]
    return [*found.values()]


def _contents(holder: Any, enters: Callable[[Any], bool]) -> Iterable[Any]:
    if isinstance(holder, dict | list | tuple):
        return islice(holder.values() if isinstance(holder, dict) else holder, _MOST_PARTS)
    return getattr(holder, "__dict__", {}).values() if enters(holder) else ()


def agents_within(holder: Any) -> list[Agent]:
    """Each `Agent` that is `holder`, or that it holds through other agents."""
    return [held for held in within(holder, is_agent) if isinstance(held, Agent)]


def is_ours(agent: Any) -> bool:
    """Whether the package's own code makes all of its moves."""
    modules = [type(held).__module__ for held in within(agent, is_agent) if is_agent(held)]
    return all(name.startswith("euchre_env.") and ".external." not in name for name in modules)


def labelled(name: str, sees_all: bool) -> str:
    """An agent's name as every report, record and table shows it."""
    return printable(name) + " (sees all cards)" * sees_all


def require_turn(view: View) -> None:
    if view.turn != view.seat:
        reason = "the hand is over" if view.turn is None else f"seat {view.turn} is to move"
        raise EuchreError(f"Seat {view.seat} cannot act: {reason}. Pass game.view(game.seat).")


def records_on_turn(views: ViewBatch) -> Array:
    """The records of views in each of which the seat is to move, or the hand is over."""
    records = records_of(views)
    off_turn = (records["seat"] != records["viewer"]) & (records["seat"] != NONE)
    if np.count_nonzero(off_turn):
        require_turn(views[int(off_turn.argmax())])
    return records


def require_all_cards(view: View) -> None:
    if not view.shows_all_cards:
        raise EuchreError("An oracle sees every card: pass game.view(seat, all_cards=True).")


def draw_key(agent: Agent) -> int:
    """A key for compiled code, from the agent's random stream."""
    return int(agent.rng.integers(MAX_SEED))


def actions_for(agent: Any, views: ViewBatch) -> Array:
    """`act_batch`, for any object with `act`."""
    if Traits.of(agent).plays_batches:
        return np.asarray(awaited(agent.act_batch(views)))
    return Agent.act_batch(agent, views)


def probabilities_for(agent: Any, views: ViewBatch) -> Array:
    """`action_probabilities`, for any object with `act`."""
    if Traits.of(agent).gives_probabilities:
        return np.asarray(awaited(agent.action_probabilities(views)), np.float64)
    return Agent.action_probabilities(agent, views)


def tell_ends(agent: Any, views: ViewBatch) -> None:
    """`end_hand_batch`, for any object with `act`."""
    if Traits.of(agent).hears_batches:
        awaited(agent.end_hand_batch(views))
    elif has_own(agent, "end_hand"):
        Agent.end_hand_batch(agent, views)


def choose(agent: Any, view: View) -> Action:
    """`act`, for any object with `act` or `act_batch`."""
    answer = agent.act(view) if hasattr(agent, "act") else Agent.act(agent, view)
    return Action.parse(awaited(answer))


def close_agent(agent: Any) -> None:
    if has_own(agent, "close"):
        awaited(agent.close())
