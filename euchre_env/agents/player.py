"""An agent in a seat: creating it, asking it for moves, and reporting what it does wrong."""

import math
import reprlib
import time
from typing import Any, Literal

import numpy as np

from euchre_env.agents.base import Agent, Traits, agents_within, close_agent, is_ours, labelled
from euchre_env.agents.composite import MixAgent
from euchre_env.agents.failures import AgentError, IllegalMoveError, call, failure
from euchre_env.agents.loading import AgentSource, agent_maker, name_of, require_own_rules
from euchre_env.agents.streams import global_streams, positions, reseed, streams_in
from euchre_env.engine import Action, Array, GameBatch, Rules, View, ViewBatch
from euchre_env.engine.batch import MAX_GAMES, try_moves
from euchre_env.engine.core.cards import NUM_ACTIONS
from euchre_env.engine.core.kernels import play_forced_moves
from euchre_env.engine.core.rng import derive_seed
from euchre_env.engine.rules import boxed
from euchre_env.engine.view_batch import records_of, views_of
from euchre_env.errors import IllegalActionError
from euchre_env.support.hashing import content_identity
from euchre_env.support.plugins import describe

# One instance for all games, one for each game, or one that plays them in turn and remembers.
Tenure = Literal["shared", "apart", "lasting"]
_NO_ANSWER = -(2**40)


class Player:
    """One agent's part in a batch of games.

    An agent that takes one view at a time is seated in `parallel_games` at once, with an instance
    for each if it may keep a memory. A `borrowed` one plays itself, and stays open. The
    seats of a team that hold one mix in one `role` draw the same agent from it.
    """

    origin, first = "game {}", 0  # how a report names a game, and the number of the first
    first_team = 0  # to draw from a mix, so that a deal has the same members from either side
    move_timeout = math.inf  # for a call that returns. The workers see to any other.

    def __init__(
        self,
        source: AgentSource,
        rules: Rules,
        seed: int,
        parallel_games: int = 1,
        borrowed: bool = False,
        role: int = 0,
        name: str | None = None,
    ) -> None:
        self.name = name or name_of(source)
        self._seed, self._borrowed, self._role = seed, borrowed, role
        self._make = lambda seed: source
        if not borrowed:
            self._make = call(self.name, agent_maker, source, rules, {})
        self.instances: dict[int, Any] = {}
        self._mixes: list[MixAgent] = []
        self.agent = self._seat(0)
        require_own_rules(self.name, self.agent, rules)
        self.traits = Traits.of(self.agent)
        self.label = labelled(self.name, self.traits.sees_all_cards)
        self.capacity = MAX_GAMES if self.traits.plays_batches else parallel_games
        one_each = self.traits.keeps_memory and not self.traits.plays_batches
        self._copies = parallel_games if one_each else 1

    def move(self, games: GameBatch, rows: Array) -> None:
        """Make the agent's move in each of `rows`."""
        if self.traits.skips_forced_moves:
            before = games.states["move_count"][rows]
            play_forced_moves(boxed(games.rules), games.states, rows, 1)
            rows = rows[games.states["move_count"][rows] == before]
        if len(rows):
            actions = self.decide(games, rows)
            if (place := try_moves(games, rows, actions)) is not None:
                move = self._parse(games, rows[place], actions[place])
                problem = f"played {move}, which is illegal."
                raise self._failure(games, rows[place], problem, is_illegal=True)

    def decide(self, games: GameBatch, rows: Array) -> Array:
        views = self._views(games, rows, games.states["seat"][rows].astype(np.int64))
        if not self.traits.plays_batches:
            return np.array([self._ask(games, view) for view in views], np.int64)
        return np.concatenate([self._ask_batch(games, own) for own in self._by_instance(views)])

    def end_hands(self, games: GameBatch, rows: Array, seats: Array) -> None:
        views = self._views(games, rows, seats)
        if not self.traits.hears_batches:
            for view in views:
                self._call(games, view.game, "end_hand", view)
        elif len(rows):
            for own in self._by_instance(views):
                self._call(games, own.game[0], "end_hand_batch", own)

    def close(self) -> None:
        instances, self.instances = self.instances, {}
        if self._borrowed:
            return
        for agent in instances.values():
            try:
                call(self.name, close_agent, agent)
            except (Exception, SystemExit) as error:
                raise failure(self.name, f"raised {describe(error)}") from error

    def _seat(self, copy: int) -> Any:
        agent = self.instances[copy] = call(self.name, self._create, copy)
        self._mixes += [held for held in agents_within(agent) if isinstance(held, MixAgent)]
        return agent

    def _create(self, copy: int) -> Any:
        return self._make(derive_seed(self._seed, copy) if copy else self._seed)

    def _views(self, games: GameBatch, rows: Array, seats: Array) -> ViewBatch:
        """What it is about to be shown."""
        if self._copies > 1:
            for copy in sorted(set((rows % self._copies).tolist()) - self.instances.keys()):
                self._seat(copy)
        for mix in self._mixes:
            mix.draw(games.states, rows, self._role, self.first_team)
        all_cards = self.traits.sees_all_cards
        return views_of(games.rules, games.states, rows, seats, all_cards, self._luck())

    def _luck(self) -> Any:
        """What `views.random` draws from."""
        return self.agent.rng if isinstance(self.agent, Agent) else None

    def _by_instance(self, views: ViewBatch) -> list[ViewBatch]:
        return [views] if self._copies == 1 else [views[[row]] for row in range(len(views))]

    def _call(self, games: GameBatch, row: int, method: str, shown: View | ViewBatch) -> Any:
        started = time.perf_counter()
        try:
            ask, origin = getattr(self.instances[row % self._copies], method), self._origin(row)
            answer = call(self.name, ask, shown, origin=origin, state=games.states[row])
            if time.perf_counter() - started > self.move_timeout:
                raise TimeoutError
        except (Exception, SystemExit) as error:
            problem = f"raised {describe(error)}"
            if isinstance(shown, ViewBatch) and len(shown) > 1:
                problem += " on a batch that starts with this position."
            is_illegal = isinstance(error, IllegalActionError) and method == "act"
            raise self._failure(games, row, problem, is_illegal) from error
        return answer

    def _ask(self, games: GameBatch, view: View) -> int:
        return self._parse(games, view.game, self._call(games, view.game, "act", view))

    def _ask_batch(self, games: GameBatch, views: ViewBatch) -> Array:
        rows = views.game
        try:
            answers = self._call(games, rows[0], "act_batch", views)
        except AgentError as error:
            if len(rows) > 1 and not isinstance(error.__cause__, TimeoutError):
                for place, row in enumerate(rows):  # one position alone may be to blame
                    self._call(games, row, "act_batch", views[[place]])
            raise
        try:
            actions = np.asarray(answers)
        except (Exception, SystemExit) as error:
            problem = f"returned {reprlib.repr(answers)}, which is no array: {describe(error)}"
            raise self._failure(games, rows[0], problem) from error
        if actions.shape != rows.shape:
            problem = (
                f"returned {reprlib.repr(answers)} for {len(rows)} views: "
                f"shape {actions.shape}, where a move for each is {rows.shape}."
            )
            raise self._failure(games, rows[0], problem)
        if actions.dtype.kind in "iu":
            return actions
        pairs = zip(rows, answers, strict=True)
        return np.array([self._parse(games, row, answer) for row, answer in pairs], np.int64)

    def _parse(self, games: GameBatch, row: int, answer: Any) -> int:
        try:
            return Action.parse(answer)
        except IllegalActionError:
            problem = f"returned {reprlib.repr(answer)}, which is not a move."
            raise self._failure(games, row, problem, is_illegal=True) from None

    def _failure(
        self, games: GameBatch, row: int, problem: str, is_illegal: bool = False
    ) -> AgentError:
        return failure(self.name, problem, self._origin(row), games.game(row), is_illegal)

    def _origin(self, row: int) -> str:
        return self.origin.format(self.first + int(row))


class Contestant(Player):
    """A player in the arena, whose part in a game does not depend on the other games.

    `keys` decide all that it draws, by game. Only a `shared` instance is created from `seed`.
    Before each call, any stream that other games draw from too is set from the game's key.
    """

    forgiven: tuple[str, ...] = ()  # the kinds of `faults` for which a random move is made

    def __init__(
        self,
        source: AgentSource,
        rules: Rules,
        seed: int,
        keys: Array,
        tenure: Tenure,
        role: int,
        name: str,
        seeds_globals: bool,
    ) -> None:
        self._keys, self._tenure = keys, tenure
        self._globals = global_streams() if seeds_globals else []
        super().__init__(source, rules, seed, len(keys), role=role, name=name)
        traits, is_shared = self.traits, tenure == "shared"
        self._copies = len(keys) if tenure == "apart" else 1
        if tenure == "lasting" or (is_shared and traits.keeps_memory and not traits.plays_batches):
            self.capacity = 1
        self._reseeded, self._watched = self._globals, list[Any]()
        if is_shared and not traits.plays_batches:
            self._reseeded = streams_in(self.agent) + self._globals
        elif is_shared and not is_ours(self.agent):  # a batch must draw from none of them
            self._watched = streams_in(self.agent) + self._globals
        self._has_drawn, self._attributes = False, self._fingerprint()
        self.seconds = 0.0
        # By game. `replaced` is a mask of the moves of its hand that were made for the agent.
        self.decisions = np.zeros(len(keys), np.uint32)
        self.faults = {kind: np.zeros_like(self.decisions) for kind in ("illegal", "error")}
        self.replaced = np.zeros(len(keys), np.int64)

    @property
    def has_mixed_games(self) -> bool:
        """Whether a shared instance has changed, so that one game may have swayed another."""
        return self._has_drawn or self._fingerprint() != self._attributes

    def decide(self, games: GameBatch, rows: Array) -> Array:
        started = time.perf_counter()
        actions = super().decide(games, rows)
        self.seconds += time.perf_counter() - started
        self.decisions[rows] += 1
        return self._made_legal(games, rows, actions) if self.forgiven else actions

    def _made_legal(self, games: GameBatch, rows: Array, actions: Array) -> Array:
        views, actions = self._views(games, rows, games.seat[rows]), actions.astype(np.int64)
        masks = views.action_mask()
        is_replaced = actions == _NO_ANSWER
        if "illegal" in self.forgiven:
            is_legal = (masks & (np.arange(NUM_ACTIONS) == actions[:, None])).any(1)
            self.faults["illegal"][rows] += ~is_legal & ~is_replaced
            is_replaced = ~is_legal
        self.replaced[rows] |= is_replaced.astype(np.int64) << records_of(views)["move_count"]
        return np.where(is_replaced, (masks * views.random(NUM_ACTIONS)).argmax(1), actions)

    def _ask(self, games: GameBatch, view: View) -> int:
        try:
            return super()._ask(games, view)
        except AgentError as error:
            self._forgive(error, view.game)
            return _NO_ANSWER

    def _ask_batch(self, games: GameBatch, views: ViewBatch) -> Array:
        try:
            return super()._ask_batch(games, views)
        except AgentError as error:
            self._forgive(error, views.game if len(views) == 1 else [])
        if len(views) == 1:
            return np.array([_NO_ANSWER])
        # Only the games that fail alone are to pay for it.
        return np.concatenate([Player.decide(self, games, row) for row in views.game[:, None]])

    def _forgive(self, error: AgentError, rows: Any) -> None:
        kind = "illegal" if isinstance(error, IllegalMoveError) else "error"
        if kind not in self.forgiven:
            raise error
        self.faults[kind][rows] += 1

    def _create(self, copy: int) -> Any:
        seed = self._seed if self._tenure == "shared" else int(self._keys[copy])
        reseed(self._globals, seed)
        return self._make(seed)

    def _luck(self) -> Any:
        return self._keys.copy()

    def _call(self, games: GameBatch, row: int, method: str, shown: View | ViewBatch) -> Any:
        if self._reseeded:
            state = games.states[row]
            move = int(self._keys[row]), int(state["hands_played"]), int(state["move_count"])
            reseed(self._reseeded, hash(move) % 2**62)
        before = self._watched and positions(self._watched)
        try:
            return super()._call(games, row, method, shown)
        except AgentError as error:
            if method.startswith("act"):  # whoever asked must find a move
                raise
            self._forgive(error, row)
        finally:
            self._has_drawn |= bool(before) and positions(self._watched) != before

    def _fingerprint(self) -> str | None:
        """Of an instance that is shared on trial, as it does not say that it forgets."""
        if self._tenure == "shared" and not self.traits.forgets:
            return content_identity(getattr(self.agent, "__dict__", self.agent))
        return None
