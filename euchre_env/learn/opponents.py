"""Who plays each seat of each training hand: the learner, a past self, or a fixed agent."""

import copy
from typing import Any

import numpy as np
from torch import nn

from euchre_env.agents.loading import AgentSource
from euchre_env.agents.neural.networks import TorchForward
from euchre_env.agents.neural.policy import PolicyAgent
from euchre_env.agents.player import Host, Player
from euchre_env.agents.seating import Seating
from euchre_env.engine.core.rng import derive_seed
from euchre_env.engine.core.state import Array
from euchre_env.engine.rules import Rules
from euchre_env.learn.learner import Learner
from euchre_env.learn.run.config import Config

LANES = 16  # hands played side by side, when an agent follows one at a time
SELF, PAST = "self", "past"


def check_agents(config: Config) -> None:
    """Load every agent that a run names, so that a bad one is reported before it starts."""
    settings = config.trainer
    names = [*settings.opponents, *settings.partners]
    names = [name for name in names if name.lower() not in (SELF, PAST)]
    for name in [*names, *[settings.rest] * (settings.learn != "all"), *settings.baselines]:
        Player(config.source(name), config.rules, 0).close()


class Opponents(Host):
    def __init__(self, learner: Learner) -> None:
        self._learner, self._config = learner, learner.config
        settings = self._config.trainer
        named = [SELF, PAST, *settings.opponents, *settings.partners, settings.rest]
        self._names = list(dict.fromkeys(map(_plain, named)))  # a seat's role is a place in these
        self._meets_past = PAST in map(_plain, [*settings.opponents, *settings.partners])
        self.past: list[dict[str, Any]] = []  # policy weights, oldest first
        self._past_self: nn.Module | None = None

    def origin(self, row: int) -> str:
        return "a training hand"

    def remember(self, iteration: int) -> None:
        """Add the current policy to the pool of past selves, if one is due."""
        settings = self._config.trainer
        if self._meets_past and (iteration % settings.past_every == 0 or not self.past):
            weights = self._learner.algorithm.policy.state_dict()
            kept = {name: tensor.to("cpu", copy=True) for name, tensor in weights.items()}
            self.past = [*self.past, kept][-settings.past_selves :]

    def seating(self, learner: Player, hands: int, seed: int) -> Seating:
        """New agents for a batch. The learner's own seat moves round the table."""
        rules, settings = self._config.rules, self._config.trainer
        rng, seats = np.random.default_rng(seed), np.arange(rules.seats)
        own_seat = rng.integers(rules.seats, size=(hands, 1))
        own_team = (seats - own_seat) % rules.teams == 0
        roles = np.where(own_team, 0, self._draw(settings.opponents, hands, rng))
        if self.past:
            self._past_self = self._past_self or copy.deepcopy(self._learner.algorithm.policy)
            self._past_self.eval().load_state_dict(self.past[rng.integers(len(self.past))])
        partners = self._draw(settings.partners, hands, rng)
        roles = np.where(own_team & (seats != own_seat), partners, roles)

        unlearned = np.where(roles <= 1, self._names.index(_plain(settings.rest)), roles)
        bidding = unlearned if settings.learn == "play" else roles
        play = unlearned if settings.learn == "bidding" else roles
        players, places = [learner], np.zeros((len(self._names), rules.seats), np.int64)
        for role in np.setdiff1d([bidding, play], 0).tolist():
            for seat in seats.tolist():
                if seat == 0 or players[-1].traits.keeps_memory:
                    own_seed = derive_seed(seed, role, seat)
                    players.append(Player(self._source(role), rules, own_seed, self, LANES))
                places[role, seat] = len(players) - 1
        bidders = None if bidding is play else places[bidding, seats]
        return Seating(players, places[play, seats], bidders)

    def _draw(self, mix: dict[str, float], hands: int, rng: np.random.Generator) -> Array:
        roles, weights = (
            [self._names.index(_plain(name)) for name in mix],
            np.array([*mix.values()]),
        )
        return rng.choice(roles, size=(hands, 1), p=weights / weights.sum())

    def _source(self, role: int) -> AgentSource:
        name = self._names[role]
        return self._past_agent if name == PAST else self._config.source(name)

    def _past_agent(self, rules: Rules, seed: int) -> PolicyAgent:
        assert self._past_self is not None
        forward = TorchForward(self._past_self)
        agent = PolicyAgent(rules, seed, self._learner.encoder, forward, sample=True)
        agent.skips_forced_moves = True
        return agent


def _plain(name: str) -> str:
    return name.lower() if name.lower() in (SELF, PAST) else name
