"""An agent in a seat: asking it for moves, timing it, and reporting what it does wrong."""

import reprlib
import time
from textwrap import indent
from typing import Any

import numpy as np

from euchre_env.agents.base import (
    Agent,
    Traits,
    agents_within,
    close_agent,
    hears_batches,
    labelled,
)
from euchre_env.agents.composite import MixAgent
from euchre_env.agents.external.program import ProgramAgent
from euchre_env.agents.loading import AgentSource, fresh_agent, name_of, require_own_rules
from euchre_env.engine.action import Action, spell
from euchre_env.engine.batch import MAX_GAMES, GameBatch, try_moves
from euchre_env.engine.core.cards import NONE, NUM_ACTIONS
from euchre_env.engine.core.kernels import play_forced_moves
from euchre_env.engine.core.rng import derive_seed
from euchre_env.engine.core.state import Array
from euchre_env.engine.game import Game
from euchre_env.engine.rules import Rules, record_of
from euchre_env.engine.view import View
from euchre_env.engine.view_batch import ViewBatch, records_of, views_of
from euchre_env.errors import EuchreError, IllegalActionError
from euchre_env.support.plugins import describe
from euchre_env.support.waiting import awaited


class AgentError(EuchreError):
    """An agent failed. The message names it, and has the code to replay the position.

    Attributes:
        result: From `evaluate`, the `Result` of the deals that were finished first, if any.
    """

    result: Any = None


class IllegalMoveError(AgentError, IllegalActionError):
    """An agent answered with something that is not a legal move."""


def failure_text(name: str, problem: str, origin: str, game: Game) -> str:
    """`origin` says where `game` came from, such as which deal of which seed."""
    place = f"It was seat {game.seat} in {origin}, and could play: {spell(game.legal_actions())}."
    return (
        f"The agent {name} {problem}\n"
        f"{f'That was at the end of {origin}.' if game.hand_over else place}\n"
        f"To replay the position:\n{indent(replay_code(game), '    ')}"
    )


def replay_code(game: Game) -> str:
    deal = ", ".join(f"{key}={value!r}" for key, value in game.deal.items())
    moves = spell(tuple(move.action for move in game.history))
    return (
        "from euchre_env import Game\n"
        f"game = Game.from_deal({str(game.rules)!r}, {deal})\n"
        f"for move in {moves!r}.split(): game.play(move)\n"
        f"view = game.view({0 if game.hand_over else 'game.seat'})"
    )


class Host:
    """Whoever seats the players. It is told before each call to an agent, in case that hangs."""

    forgives = False  # whether a random legal move replaces an answer that is not one

    def origin(self, row: int) -> str:
        return f"game {row}"

    def calling(self, name: str, games: GameBatch | None = None, row: int = 0) -> None:
        """With no game, the call is to create or close the agent."""

    def note(self, text: str) -> None:
        """Something to add to the report, should the call under way never return."""

    def returned(self) -> None:
        pass

    def replaced(self, row: int, move: int) -> None:
        """The hand's move of that number is about to be made for the agent."""


class Player:
    """One agent's part in a batch of games.

    An agent that takes one view at a time is seated in `parallel_games` at once, with an instance
    for each if it may keep a memory. A `borrowed` one plays itself, and stays open. The
    seats of a team that hold one mix in one `role` draw the same agent from it.
    """

    def __init__(
        self,
        source: AgentSource,
        rules: Rules,
        seed: int,
        host: Host | None = None,
        parallel_games: int = 1,
        borrowed: bool = False,
        role: int = 0,
    ) -> None:
        self._role, self._mixes = role, list[MixAgent]()
        self.name, self.host, self.seconds = name_of(source), host or Host(), 0.0
        self._source, self._rules, self._seed, self._borrowed = source, rules, seed, borrowed
        self.agent: Any = self._seated(source) if borrowed else self._create(seed)
        require_own_rules(self.name, self.agent, rules)
        self.traits = Traits.of(self.agent)
        self.label = labelled(self.name, self.traits.sees_all_cards)
        self.capacity = MAX_GAMES if self.traits.plays_batches else parallel_games
        one_each = self.traits.keeps_memory and not self.traits.plays_batches
        self._copies = parallel_games if one_each else 1
        self._instances = {0: self.agent}
        self.decisions = self.illegal_moves = 0

    def move(self, games: GameBatch, rows: Array) -> None:
        """Make the agent's move in each of `rows`."""
        if self.traits.skips_forced_moves:
            before = games.states["move_count"][rows]
            play_forced_moves(record_of(games.rules), games.states, rows, 1)
            rows = rows[games.states["move_count"][rows] == before]
        if len(rows):
            actions = self.decide(games, rows)
            if (place := try_moves(games, rows, actions)) is not None:
                move = self._parse(games, rows[place], actions[place])
                problem = f"played {move}, which is illegal."
                raise IllegalMoveError(self._failure(games, rows[place], problem))

    def decide(self, games: GameBatch, rows: Array) -> Array:
        views = self._views(games, rows, games.states["seat"][rows].astype(np.int64))
        started = time.perf_counter()
        if self.traits.plays_batches:
            actions = self._ask_batch(games, rows, views)
        else:
            actions = np.array([self._ask(games, view) for view in views], np.int64)
        self.seconds += time.perf_counter() - started
        self.decisions += len(rows)
        return self._made_legal(views, actions) if self.host.forgives else actions

    def _made_legal(self, views: ViewBatch, actions: Array) -> Array:
        masks, actions = views.action_mask(), actions.astype(np.int64)
        for row in np.flatnonzero(~(masks & (np.arange(NUM_ACTIONS) == actions[:, None])).any(1)):
            self.illegal_moves += 1
            self.host.replaced(int(views.game[row]), int(records_of(views)["move_count"][row]))
            legal = np.flatnonzero(masks[row])
            actions[row] = legal[derive_seed(self._seed, 0, self.illegal_moves) % len(legal)]
        return actions

    def end_hands(self, games: GameBatch, rows: Array, seats: Array) -> None:
        views = self._views(games, rows, seats)
        if not hears_batches(self.agent):
            for view in views:
                self._call(games, view.game, "end_hand", view)
        elif self._copies > 1:
            for place, row in enumerate(rows.tolist()):
                self._call(games, row, "end_hand_batch", views[[place]])
        elif len(rows):
            self._call(games, rows[0], "end_hand_batch", views)

    def close(self) -> None:
        instances, self._instances = self._instances, {}
        for agent in () if self._borrowed else instances.values():
            self.host.calling(self.name)
            try:
                close_agent(agent)
            except Exception as error:
                raise AgentError(f"The agent {self.name} raised {describe(error)}") from error
            finally:
                self.host.returned()

    def _create(self, seed: int) -> Agent:
        self.host.calling(self.name)
        try:
            agent = fresh_agent(self._source, self._rules, seed)
        finally:
            self.host.returned()
        return self._seated(agent)

    def _seated(self, agent: Any) -> Agent:
        for held in agents_within(agent):
            if isinstance(held, ProgramAgent):
                held.while_waiting = self.host.note
            elif isinstance(held, MixAgent) and held not in self._mixes:
                self._mixes.append(held)
        return agent

    def _views(self, games: GameBatch, rows: Array, seats: Array) -> ViewBatch:
        """What it is about to be shown."""
        for copy in (rows % self._copies).tolist() if self._copies > 1 else ():
            if copy not in self._instances:
                self._instances[copy] = self._create(derive_seed(self._seed, copy))
        for mix in self._mixes:
            mix.draw(games.states, rows, self._role)
        return views_of(games.rules, games.states, rows, seats, self.traits.sees_all_cards)

    def _call(self, games: GameBatch, row: int, method: str, shown: View | ViewBatch) -> Any:
        self.host.calling(self.name, games, row)
        try:
            return awaited(getattr(self._instances[row % self._copies], method)(shown))
        except (Exception, SystemExit) as error:
            illegal = isinstance(error, IllegalActionError) and method == "act"
            if illegal and self.host.forgives:
                return None
            text = self._failure(games, row, f"raised {describe(error)}")
            raise (IllegalMoveError if illegal else AgentError)(text) from error
        finally:
            self.host.returned()

    def _ask(self, games: GameBatch, view: View) -> int:
        return self._parse(games, view.game, self._call(games, view.game, "act", view))

    def _ask_batch(self, games: GameBatch, rows: Array, views: ViewBatch) -> Array:
        self.host.calling(self.name, games, rows[0])
        try:
            answers = awaited(self.agent.act_batch(views))
            actions = np.asarray(answers)
        except (Exception, SystemExit) as error:
            for view in views if isinstance(self.agent, Agent) else ():
                self._ask(games, view)  # finds the position, if one alone is to blame
            problem = f"raised {describe(error)} on a batch that starts with this position."
            raise AgentError(self._failure(games, rows[0], problem)) from error
        finally:
            self.host.returned()
        if actions.shape != rows.shape:
            problem = (
                f"returned {reprlib.repr(answers)} for {len(rows)} views: "
                f"shape {actions.shape}, where a move for each is {rows.shape}."
            )
            raise AgentError(self._failure(games, rows[0], problem))
        if actions.dtype.kind in "iu":
            return actions
        pairs = zip(rows, answers, strict=True)
        return np.array([self._parse(games, row, answer) for row, answer in pairs], np.int64)

    def _parse(self, games: GameBatch, row: int, answer: Any) -> int:
        try:
            return Action.parse(answer)
        except IllegalActionError:
            if self.host.forgives:
                return NONE
            problem = f"returned {reprlib.repr(answer)}, which is not a move."
            raise IllegalMoveError(self._failure(games, row, problem)) from None

    def _failure(self, games: GameBatch, row: int, problem: str) -> str:
        return failure_text(self.name, problem, self.host.origin(row), games.game(row))
