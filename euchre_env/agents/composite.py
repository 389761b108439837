"""Agents made of others: one's bidding with another's play, or a weighted mix."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from euchre_env.agents.base import (
    Agent,
    Assessment,
    Traits,
    actions_for,
    choose,
    close_agent,
    draw_key,
    labelled,
    probabilities_for,
    tell_ends,
)
from euchre_env.agents.loading import AgentSource, fresh_agent, name_of
from euchre_env.agents.memory import EpisodeMemory
from euchre_env.engine import Action, Array, Rules, View, ViewBatch
from euchre_env.engine.core.cards import NUM_ACTIONS
from euchre_env.engine.core.jit import kernel
from euchre_env.engine.core.rng import fork
from euchre_env.engine.core.state import DISCARD
from euchre_env.engine.view_batch import concealed, records_of


class Composite(Agent):
    """Hands each view to one of its `parts`, and declares what any of them does."""

    def __init__(self, rules: Rules | str, seed: int | None, parts: Sequence[Agent]) -> None:
        super().__init__(rules, seed)
        self.parts, traits = parts, [*map(Traits.of, parts)]
        self.sees_all_cards = any(part.sees_all_cards for part in traits)
        self.keeps_memory = any(part.keeps_memory for part in traits)
        self.forgets = all(part.forgets for part in traits)
        self.starts_slowly = any(part.starts_slowly for part in traits)
        self.skips_forced_moves = all(part.skips_forced_moves for part in traits)
        self.plays_batches = all(part.plays_batches for part in traits)
        if any(part.hears_hand_ends for part in traits):
            self.end_hand_batch = self._tell_parts  # type: ignore[method-assign]
        if any(part.gives_probabilities for part in traits):
            self.action_probabilities = self._probabilities  # type: ignore[method-assign]

    def places(self, views: ViewBatch) -> Array:
        """For each view, which of the parts it is for."""
        raise NotImplementedError

    def act(self, view: View) -> Action:
        ((part, _, views),) = self._shared_out(ViewBatch.of([view]))
        return choose(part, views[0])

    def act_batch(self, views: ViewBatch) -> Array:
        return self._by_part(actions_for, views, np.empty(len(views), np.int64))

    def analyse(self, view: View) -> dict[Action, Assessment]:
        ((part, _, views),) = self._shared_out(ViewBatch.of([view]))
        return part.analyse(views[0]) if isinstance(part, Agent) else super().analyse(view)

    def close(self) -> None:
        for part in self.parts:
            close_agent(part)

    def _probabilities(self, views: ViewBatch) -> Array:
        return self._by_part(probabilities_for, views, np.empty((len(views), NUM_ACTIONS)))

    def _tell_parts(self, views: ViewBatch) -> None:
        for part, _, own in self._shared_out(views):
            tell_ends(part, own)

    def _by_part(
        self, ask: Callable[[Any, ViewBatch], Array], views: ViewBatch, out: Array
    ) -> Array:
        for part, rows, own in self._shared_out(views):
            out[rows] = ask(part, own)
        return out

    def _shared_out(self, views: ViewBatch) -> list[tuple[Agent, Array, ViewBatch]]:
        places = self.places(views)
        shares = [(self.parts[place], places == place) for place in np.unique(places)]
        return [(part, rows, _shown_to(part, views[rows])) for part, rows in shares]


def _shown_to(part: Agent, views: ViewBatch) -> ViewBatch:
    """A part that plays fair must not get the cards that another part is shown."""
    return views if getattr(part, "sees_all_cards", False) else concealed(views)


class SplitAgent(Composite):
    """`bid` calls trump and decides on going alone. `play` discards and plays the cards."""

    def __init__(
        self,
        rules: Rules | str = "four_player",
        seed: int | None = None,
        bid: Agent | str = "heuristic",
        play: Agent | str = "heuristic",
    ) -> None:
        Agent.__init__(self, rules, seed)
        self.bid, self.play = (
            fresh_agent(part, self.rules, draw_key(self))
            if isinstance(part, str | Mapping)
            else part
            for part in (bid, play)
        )
        super().__init__(self.rules, None, [self.bid, self.play])

    def places(self, views: ViewBatch) -> Array:
        return np.where(records_of(views)["phase"] < DISCARD, 0, 1)

    def _tell_parts(self, views: ViewBatch) -> None:
        for part in self.parts:
            tell_ends(part, _shown_to(part, views))


class Lottery(NamedTuple):
    """How a mix draws. It goes by each game's key, so that a team's seats agree."""

    labels: tuple[str, ...]
    weights: Array
    salt: int  # so that mixes draw independently

    def draw(self, keys: Array, teams: int, role: int) -> Array:
        """`[games, teams]`: the members. Another `role` in a team draws for itself."""
        _draw(keys.copy(), self.salt + role, uniforms := np.empty((len(keys), teams)))
        return self.members(uniforms)

    def members(self, uniforms: Array) -> Array:
        return self.weights.cumsum()[:-1].searchsorted(uniforms, "right")


class MixAgent(Composite):
    """One of some weighted agents, drawn once for each episode."""

    def __init__(self, rules: Rules, seed: int | None, mix: Mapping[AgentSource, float]) -> None:
        Agent.__init__(self, rules, seed)
        super().__init__(rules, None, [fresh_agent(each, rules, draw_key(self)) for each in mix])
        self.mix, self.weights = mix, np.array([*mix.values()]) / sum(mix.values())
        pairs = zip(mix, map(Traits.of, self.parts), strict=True)
        labels = tuple(labelled(name_of(each), traits.sees_all_cards) for each, traits in pairs)
        self.lottery = Lottery(labels, self.weights, zlib.crc32(ascii(name_of(mix)).encode()))
        self._drawn: Array | None = None  # by game and team
        self._episodes = EpisodeMemory()

    def draw(self, states: Array, rows: Array, role: int, first_team: int) -> None:
        """Its seat calls this before each question. Teams draw in turn from `first_team`."""
        if self._drawn is None or len(self._drawn) != len(states):
            self._drawn = np.empty((len(states), self.rules.teams), np.int64)
        members = self.lottery.draw(states["key"][rows], self.rules.teams, role)
        self._drawn[rows] = np.roll(members, first_team, 1) if first_team else members

    def places(self, views: ViewBatch) -> Array:
        if self._drawn is not None:
            return self._drawn[views.game, views.seat % views.rules.teams]
        fresh = [self.lottery.members(self.rng.random(len(views)))]  # it is being called directly
        return self._episodes.step(views, fresh, lambda state: (state[0], state))


@kernel
def _draw(keys: Array, salt: int, uniforms: Array) -> None:
    for row in range(len(keys)):
        for team in range(uniforms.shape[1]):
            key = fork(fork(keys[row], -(2**40) - salt), team)  # far from any hand's
            uniforms[row, team] = (key & 0xFFFFFFFF) / 2**32
