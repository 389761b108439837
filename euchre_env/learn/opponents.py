"""Who plays each seat of each training hand: the learner, a past self, or a fixed agent."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
from torch import nn

from euchre_env.agents.loading import AgentSource
from euchre_env.agents.neural.encoder import Encoder
from euchre_env.agents.neural.networks import TorchForward
from euchre_env.agents.neural.policy import PolicyAgent, policy_agent
from euchre_env.agents.player import Player
from euchre_env.agents.seating import Seating
from euchre_env.engine.batch import GameBatch
from euchre_env.engine.core.rng import derive_seed
from euchre_env.engine.core.state import Array
from euchre_env.engine.rules import Rules
from euchre_env.learn.settings import TrainerSettings

PARALLEL_GAMES = 16  # for an agent that takes one view at a time
OWN = SELF, PAST = "self", "past"


class Opponents:
    """`source` gives the agent for a name in the settings."""

    def __init__(
        self, settings: TrainerSettings, encoder: Encoder, source: Callable[[str], AgentSource]
    ) -> None:
        self._settings, self._encoder, self._source = settings, encoder, source
        met = [*map(_plain, [*settings.opponents, *settings.partners])]
        self._names = list(dict.fromkeys([SELF, PAST, *met, _plain(settings.rest)]))  # by role
        self._meets_past = PAST in met
        self.past: list[dict[str, Any]] = []  # policy weights, oldest first

    def remember(self, policy: nn.Module, iteration: int) -> None:
        """Add the policy to the pool of past selves, if one is due."""
        settings = self._settings
        if self._meets_past and (iteration % settings.past_every == 0 or not self.past):
            weights = policy.state_dict()
            kept = {name: tensor.to("cpu", copy=True) for name, tensor in weights.items()}
            self.past = [*self.past, kept][-settings.past_selves :]

    def seat(self, learner: Player, policy: nn.Module, games: GameBatch, seed: int) -> Seating:
        """New agents for a batch. The learner's own seat moves round the table."""
        rules, settings, hands = games.rules, self._settings, len(games)
        rng, seats = np.random.default_rng(seed), np.arange(rules.seats)
        own_seat = rng.integers(rules.seats, size=(hands, 1))
        own_team = (seats - own_seat) % rules.teams == 0
        roles = np.where(own_team, 0, self._draw(settings.opponents, hands, rng))
        sources = [self._source(name) for name in self._names]
        if self.past:
            sources[1] = self._past_self(policy, self.past[rng.integers(len(self.past))])
        partners = self._draw(settings.partners, hands, rng)
        roles = np.where(own_team & (seats != own_seat), partners, roles)
        if rules.teams == 3:  # the second of the other teams draws for itself
            is_second = (seats - own_seat) % 3 == 2
            roles = np.where(is_second, self._draw(settings.opponents, hands, rng), roles)

        unlearned = np.where(roles <= 1, self._names.index(_plain(settings.rest)), roles)
        bidding = unlearned if settings.learn == "play" else roles
        play = unlearned if settings.learn == "bidding" else roles
        players, places = [learner], np.zeros((len(self._names), rules.seats), np.int64)
        for role in np.setdiff1d([bidding, play], 0).tolist():
            for seat in seats.tolist():
                if seat == 0 or players[-1].traits.keeps_memory:
                    own_seed = derive_seed(seed, role, seat)
                    players.append(Player(sources[role], rules, own_seed, PARALLEL_GAMES))
                    players[-1].origin = "a training hand"
                places[role, seat] = len(players) - 1
        bidders = None if bidding is play else places[bidding, seats]
        return Seating(players, places[play, seats], bidders)

    def _draw(self, mix: dict[str, float], hands: int, rng: np.random.Generator) -> Array:
        roles = [self._names.index(_plain(name)) for name in mix]
        weights = np.array([*mix.values()])
        return rng.choice(roles, size=(hands, 1), p=weights / weights.sum())

    def _past_self(self, policy: nn.Module, weights: dict[str, Any]) -> AgentSource:
        (network := copy.deepcopy(policy)).load_state_dict(weights)

        def past(rules: Rules, seed: int) -> PolicyAgent:
            return policy_agent(rules, seed, self._encoder, TorchForward(network), sample=True)

        return past


def _plain(name: str) -> str:
    return name.lower() if name.lower() in OWN else name
