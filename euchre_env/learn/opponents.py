"""Who plays each seat of each training hand: the learner, a past self, or a fixed agent."""

import copy
import reprlib
from collections.abc import Callable
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np
from torch import nn

from euchre_env.agents.composite import MixAgent
from euchre_env.agents.loading import AgentSource, name_of
from euchre_env.agents.neural.encoder import Encoder
from euchre_env.agents.neural.networks import TorchForward
from euchre_env.agents.neural.policy import PolicyAgent, policy_agent
from euchre_env.agents.player import Player
from euchre_env.agents.seating import Seating
from euchre_env.engine import Array, GameBatch, Rules
from euchre_env.engine.core.rng import derive_seed
from euchre_env.errors import EuchreError
from euchre_env.learn.settings import TrainerSettings

PARALLEL_GAMES = 16  # for an agent that takes one view at a time
OWN = SELF, PAST = "self", "past"


class Table(NamedTuple):
    seating: Seating
    roles: Array  # [games, seats], by their places in `Opponents.names`
    own_team: Array  # bool [games, seats]


class Opponents:
    """`source` gives the agent for a name in the settings.

    `mixes` has the weights of the `opponents` and the `partners`, which an algorithm may change.
    """

    def __init__(
        self, settings: TrainerSettings, encoder: Encoder, source: Callable[[str], AgentSource]
    ) -> None:
        self._settings, self._encoder = settings, encoder
        self._sources: dict[str, AgentSource] = {SELF: SELF, PAST: PAST}
        self.mixes = {
            "opponents": self._members(settings.opponents, source),
            "partners": self._members(settings.partners, source),
        }
        self._meets_past = any(PAST in mix for mix in self.mixes.values())
        self._sources.setdefault(_plain(settings.rest), source(settings.rest))
        self.names = tuple(self._sources)  # by role
        self.past: list[dict[str, Any]] = []  # policy weights, oldest first

    def _members(self, mix: dict[str, float], source: Callable[[str], Any]) -> dict[str, float]:
        """An agent that is a mix itself, as `strangers` is, stands for its members."""
        weights = dict[str, float]()
        for name, weight in mix.items():
            members = {_plain(name): (source(name), 1.0)}
            if name.lower() not in OWN:
                with closing(Player(source(name), self._encoder.rules, 0)) as player:
                    if isinstance(agent := player.agent, MixAgent):
                        shares = zip(agent.mix, agent.weights.tolist(), strict=True)
                        members = {name_of(each): (each, share) for each, share in shares}
            for member, (own, share) in members.items():
                self._sources.setdefault(member, own)
                weights[member] = weights.get(member, 0) + weight * share
        return weights

    def weights(self) -> dict[str, dict[str, float]]:
        """`mixes` as a checkpoint can keep them, whatever numbers the algorithm gave."""
        return {kind: {k: float(mix[k]) for k in mix} for kind, mix in self.mixes.items()}

    def restore(self, past: list[dict[str, Any]], weights: dict[str, dict[str, float]]) -> None:
        self.past = past
        for kind, mix in weights.items():
            self.mixes[kind].clear()  # in place, as the algorithm may hold it too
            self.mixes[kind] |= mix

    def remember(self, policy: nn.Module, iteration: int) -> None:
        """Add the policy to the pool of past selves, if one is due."""
        settings = self._settings
        if self._meets_past and (iteration % settings.past_every == 0 or not self.past):
            weights = policy.state_dict()
            kept = {name: tensor.to("cpu", copy=True) for name, tensor in weights.items()}
            self.past = [*self.past, kept][-settings.past_selves :]

    def seat(self, learner: Player, policy: nn.Module, games: GameBatch, seed: int) -> Table:
        """New agents for a batch. The learner's own seat moves round the table."""
        rules, settings, hands = games.rules, self._settings, len(games)
        rng, seats = np.random.default_rng(seed), np.arange(rules.seats)
        own_seat = rng.integers(rules.seats, size=(hands, 1))
        own_team = (seats - own_seat) % rules.teams == 0
        roles = np.where(own_team, 0, self._draw("opponents", hands, rng))
        sources = [*self._sources.values()]
        if self.past:
            sources[1] = self._past_self(policy, self.past[rng.integers(len(self.past))])
        partners = self._draw("partners", hands, rng)
        roles = np.where(own_team & (seats != own_seat), partners, roles)
        if rules.teams == 3:  # the second of the other teams draws for itself
            is_second = (seats - own_seat) % 3 == 2
            roles = np.where(is_second, self._draw("opponents", hands, rng), roles)

        unlearned = np.where(roles <= 1, self.names.index(_plain(settings.rest)), roles)
        bidding = unlearned if settings.learn == "play" else roles
        play = unlearned if settings.learn == "bidding" else roles
        players, places = [learner], np.zeros((len(self.names), rules.seats), np.int64)
        for role in np.setdiff1d([bidding, play], 0).tolist():
            for seat in seats.tolist():
                if seat == 0 or players[-1].traits.keeps_memory:
                    own_seed = derive_seed(seed, role, seat)
                    players.append(Player(sources[role], rules, own_seed, PARALLEL_GAMES))
                    players[-1].origin = "a training hand"
                places[role, seat] = len(players) - 1
        bidders = None if bidding is play else places[bidding, seats]
        return Table(Seating(players, places[play, seats], bidders), roles, own_team)

    def _draw(self, kind: str, hands: int, rng: np.random.Generator) -> Array:
        mix, known = self.mixes[kind], {name for name in self.names if name != PAST or self.past}
        weights = np.array([*map(float, mix.values())])
        if mix.keys() - known or not 0 < weights.sum() < np.inf or weights.min() < 0:
            raise EuchreError(
                f"setup.{kind} is {reprlib.repr(mix)}. Give weights of 0 or more, and not all 0, "
                "to the agents that the config names."
            )
        roles = [*map(self.names.index, mix)]
        return rng.choice(roles, size=(hands, 1), p=weights / weights.sum())

    def _past_self(self, policy: nn.Module, weights: dict[str, Any]) -> AgentSource:
        (network := copy.deepcopy(policy)).load_state_dict(weights)

        def past(rules: Rules, seed: int) -> PolicyAgent:
            return policy_agent(rules, seed, self._encoder, TorchForward(network), sample=True)

        return past


def _plain(name: str) -> str:
    return name.lower() if name.lower() in OWN else name
