"""An agent in a seat: asking it for moves, timing it, and reporting what it does wrong."""

import reprlib
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from euchre_env.agents.base import Agent, labelled, plays_batches, sees_all_cards
from euchre_env.agents.loading import AgentSource, fresh_agent, name_of
from euchre_env.engine.action import Action, spell
from euchre_env.engine.batch import GameBatch
from euchre_env.engine.game import Game
from euchre_env.engine.rules import Rules
from euchre_env.engine.state import Array
from euchre_env.errors import EuchreError, IllegalActionError
from euchre_env.plugins import describe


class AgentError(EuchreError):
    """An agent failed to move. The message has the code to replay the position."""

    result: Any = None  # set by `evaluate`: the `Result` of the deals finished first, if any


def failure(name: str, problem: str, origin: str, game: Game) -> AgentError:
    """`origin` says which deal of which seed `game` is."""
    deal = ", ".join(f"{key}={value!r}" for key, value in game.deal.items())
    moves = spell(tuple(move.action for move in game.history))
    return AgentError(
        f"The agent {name} {problem}\n"
        f"It was seat {game.seat} in {origin}, and could play: {spell(game.legal_actions())}.\n"
        "To replay the position:\n"
        "    from euchre_env import Game\n"
        f"    game = Game.from_deal({str(game.rules)!r}, {deal})\n"
        f"    for move in {moves!r}.split(): game.play(move)\n"
        "    view = game.view(game.seat)"
    )


class Player:
    """One seat's agent. `origin` words where a game of the batch came from."""

    def __init__(
        self, source: AgentSource, rules: Rules, seed: int, origin: Callable[[int], str]
    ) -> None:
        self.name = name_of(source)
        self.agent = fresh_agent(source, rules, seed)
        self.label = labelled(self.name, sees_all_cards(self.agent))
        self.batches = plays_batches(self.agent)
        self.origin = origin
        self.decisions = 0
        self.seconds = 0.0

    def move(self, batch: GameBatch, games: Array) -> None:
        """Make the agent's move in each of `games`."""
        views = batch.views(games, sees_all_cards(self.agent))
        started = time.perf_counter()
        if self.batches:
            actions = self._ask_batch(batch, games, views)
        else:
            pairs = zip(games, views, strict=True)
            actions = np.array([self._ask(batch, game, view) for game, view in pairs], np.int64)
        self.seconds += time.perf_counter() - started
        self.decisions += len(games)
        row = batch.play(games, actions)
        if row is not None:
            move = self._parse(batch, games[row], actions[row])
            raise self._failure(batch, games[row], f"played {move}, which is illegal.")

    def _ask(self, batch: GameBatch, game: int, view: Any) -> Action:
        try:
            answer = self.agent.act(view)
        except (Exception, SystemExit) as error:
            raise self._failure(batch, game, f"raised {describe(error)}") from error
        return self._parse(batch, game, answer)

    def _ask_batch(self, batch: GameBatch, games: Array, views: Any) -> Array:
        try:
            answers = self.agent.act_batch(views)
            actions = np.asarray(answers)
        except (Exception, SystemExit) as error:
            for game, view in zip(games, views, strict=True):
                if isinstance(self.agent, Agent):
                    self._ask(batch, game, view)  # finds the position, if one alone is to blame
            problem = f"raised {describe(error)} on a batch that starts with this position."
            raise self._failure(batch, games[0], problem) from error
        if actions.shape != games.shape:
            problem = f"returned {reprlib.repr(answers)} for {len(games)} views, not a move each."
            raise self._failure(batch, games[0], problem)
        if actions.dtype.kind in "iu":
            return actions
        pairs = zip(games, answers, strict=True)
        return np.array([self._parse(batch, game, answer) for game, answer in pairs], np.int64)

    def _parse(self, batch: GameBatch, game: int, answer: Any) -> Action:
        try:
            return Action.parse(answer)
        except IllegalActionError:
            problem = f"returned {reprlib.repr(answer)}, which is not a move."
            raise self._failure(batch, game, problem) from None

    def _failure(self, batch: GameBatch, game: int, problem: str) -> AgentError:
        return failure(self.name, problem, self.origin(game), batch.game(game))
