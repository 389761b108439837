"""Who plays each seat of each training hand: the learner, a past self, or a fixed agent."""

import copy
from typing import Any

import numpy as np
from torch import nn

from euchre_env.agents.base import Agent
from euchre_env.agents.loading import AgentSource, fresh_agent
from euchre_env.agents.networks import forward_of
from euchre_env.agents.policy import PolicyAgent
from euchre_env.agents.split import is_bidding
from euchre_env.arena.player import Player
from euchre_env.engine.chance import derive_seed
from euchre_env.engine.rules import Rules
from euchre_env.engine.state import Array
from euchre_env.learn.config import Config
from euchre_env.learn.learner import Learner

# A seat's controller is one of these, or from FIXED up, an index among the config's opponents.
LEARNER, PAST, PARTNER, REST, FIXED = range(5)
_SELVES = {"self": LEARNER, "past": PAST}


def check_agents(config: Config) -> None:
    """Load every agent that a run names, so that a bad one is reported before it starts."""
    settings = config.trainer
    names = [name for name in settings.opponents if name.lower() not in _SELVES]
    names += [settings.rest] * (settings.learn != "all") + settings.baselines
    for name in filter(None, [*names, settings.partner]):
        fresh_agent(name, config.rules, 0)


class Opponents:
    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self._rules, self._settings = learner.config.rules, learner.config.trainer
        mix = self._settings.opponents
        self._kinds = [_SELVES.get(name.lower(), FIXED + n) for n, name in enumerate(mix)]
        self._shares = np.array(list(mix.values())) / sum(mix.values())
        self._sources: dict[int, AgentSource] = {
            kind: name for kind, name in zip(self._kinds, mix, strict=True) if kind >= FIXED
        }
        if self._settings.partner is not None:
            self._sources[PARTNER] = self._settings.partner
        if self._settings.learn != "all":
            self._sources[REST] = self._settings.rest
        self.past: list[dict[str, Any]] = []  # policy weights, oldest first
        self._past_self: nn.Module | None = None

    def remember(self, iteration: int) -> None:
        """Add the current policy to the pool of past selves, if one is due."""
        if PAST in self._kinds and (iteration % self._settings.past_every == 0 or not self.past):
            weights = copy.deepcopy(self._learner.algorithm.policy.state_dict())
            self.past = [*self.past, weights][-self._settings.past_selves :]

    def seat(self, hands: int, seed: int) -> None:
        """Choose the controllers for a batch. The learner's own seat moves round the table."""
        rng, seats = np.random.default_rng(seed), np.arange(self._rules.seats)
        own_seat = rng.integers(len(seats), size=(hands, 1))
        own_team = (seats - own_seat) % self._rules.teams == 0
        others = rng.choice(self._kinds, size=(hands, 1), p=self._shares)
        self._controllers = np.where(own_team, LEARNER, others)
        if PARTNER in self._sources:
            self._controllers[own_team & (seats != own_seat)] = PARTNER
        if self.past:
            self._past_self = (
                self._past_self or copy.deepcopy(self._learner.algorithm.policy).eval()
            )
            self._past_self.load_state_dict(self.past[rng.integers(len(self.past))])
        self._seed = seed
        self._players: dict[tuple[int, int], Player] = {}

    def controllers(self, states: Array, hands: Array, seats: Array) -> Array:
        """Who decides now in each of `hands`."""
        controllers = self._controllers[hands, seats]
        if self._settings.learn != "all":
            skipped = is_bidding(states)[hands] != (self._settings.learn == "bidding")
            controllers[skipped & (controllers <= PAST)] = REST
        return controllers

    def player(self, controller: int, seat: int) -> Player:
        if (controller, seat) not in self._players:
            source = self._past_agent if controller == PAST else self._sources[controller]
            seed = derive_seed(self._seed, controller, seat)
            self._players[controller, seat] = Player(source, self._rules, seed, _origin)
        return self._players[controller, seat]

    def _past_agent(self, rules: Rules, seed: int) -> Agent:
        assert self._past_self is not None
        forward = forward_of(self._past_self)
        return PolicyAgent(rules, seed, self._learner.encoder, forward, sample=True)


def _origin(hand: int) -> str:
    return "a training hand"
