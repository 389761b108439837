"""Dealing a batch of episodes, playing them, and recording the learner's decisions."""

import math
from collections.abc import Callable
from contextlib import closing
from itertools import accumulate, pairwise

import numpy as np
import torch
from torch import Tensor, nn

from euchre_env.agents.equity import from_team_of, hand_results, match_equity
from euchre_env.agents.neural.encoder import Encoder
from euchre_env.agents.neural.networks import TorchForward, frozen
from euchre_env.agents.neural.policy import policy_agent
from euchre_env.agents.neural.softmax import masked_softmax
from euchre_env.agents.player import Player
from euchre_env.engine import Array, GameBatch, Rules, ViewBatch
from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.rng import derive_seed
from euchre_env.engine.events import count_events
from euchre_env.engine.view_batch import joined, views_of
from euchre_env.errors import EuchreError
from euchre_env.learn.opponents import Opponents, Table
from euchre_env.learn.rollout import Decisions, Rollout, tensors
from euchre_env.learn.settings import TrainerSettings

Act = Callable[[Decisions], Tensor]


def payoffs(games: GameBatch, goal: str) -> Array:
    """`[games, teams]`: what each finished hand pays, in points or in match equity."""
    if goal == "match":
        return match_equity(games.rules).payoffs(*hand_results(games))
    return games.rewards()


def matches_of(rules: Rules, hands: int) -> int:
    """How many matches have about so many hands in all."""
    hands_a_match = rules.target / (rules.tricks / 2 if rules.scoring == "tricks" else 1)
    return min(hands, math.ceil(hands / hands_a_match))


class Collector:
    """Each batch starts with `deal`. `events`, `decisions` and `returns` are then of `play`."""

    def __init__(
        self,
        settings: TrainerSettings,
        opponents: Opponents,
        encoder: Encoder,
        device: torch.device,
        critic_inputs: int,
    ) -> None:
        self.settings, self.opponents, self.encoder = settings, opponents, encoder
        self.device, self.critic_inputs = device, critic_inputs
        self._begin(settings.seed)

    def _begin(self, seed: int) -> None:
        self._seed, self.decisions = seed, 0
        self.events: list[Array] = []
        self.returns: dict[str, float] = {}  # by their tags in the logs

    def deal(self, rules: Rules, hands: int, seed: int) -> GameBatch:
        """Episodes of about so many hands in all. For the match's sake, a hand has a score."""
        self._begin(seed)
        if self.settings.episode == "match":
            return GameBatch.deal(rules, matches_of(rules, hands), seed)
        games = GameBatch.deal(rules, hands, seed)
        if self.settings.goal == "match":
            rng = np.random.default_rng(derive_seed(seed, 0))
            scores = match_equity(rules).draw_scores(games.states["dealer"], rng)
            games.states["score"][:, : rules.teams] = scores
        return games

    @torch.no_grad()
    def play(self, games: GameBatch, policy: nn.Module, act: Act | None = None) -> Rollout | None:
        """Play every episode to its end. None if the learner never had a choice to make."""
        learner = _Recorder(self, games, policy, act)
        matches, goal = self.settings.episode == "match", self.settings.goal
        by_hand = not matches or self.settings.horizon == "hand"
        table = self.opponents.seat(learner, policy, games, self._seed)
        with closing(table.seating) as seating:
            for rows in seating.hands(games, np.arange(len(games)), matches):
                ended, own = games[rows], seating.bidders(rows) == 0
                paid = payoffs(ended, goal) if by_hand else ended.rewards(goal == "match")
                learner.pay(rows, paid)
                self.events.append(count_events(games.rules, ended.states, own))
        self._seed = derive_seed(self._seed, 1)  # an algorithm may play again in this batch
        self.decisions += sum(map(len, learner.views))
        self._note_returns(table, learner.paid)
        return learner.rollout(table.roles) if learner.views else None

    def _note_returns(self, table: Table, paid: Array) -> None:
        """The learner's mean for an episode, with each other agent at the table."""
        own = paid[np.arange(len(paid)), table.own_team.argmax(1)]
        for role in np.setdiff1d(table.roles, 0):
            for tag, side in ("beside", table.own_team), ("against", ~table.own_team):
                if (met := ((table.roles == role) & side).any(1)).any():
                    name = self.opponents.names[role]
                    self.returns[f"return_{tag}/{name}"] = float(own[met].mean())


class _Recorder(Player):
    """The learner, in all of its seats. Each call for moves becomes one step of the rollout."""

    def __init__(
        self, collector: Collector, games: GameBatch, policy: nn.Module, act: Act | None
    ) -> None:
        forward = TorchForward(policy) if act else frozen(policy)
        agent = policy_agent(games.rules, 0, collector.encoder, forward, sample=False)
        if act and agent.keeps_memory:
            raise EuchreError(
                f"The algorithm {collector.settings.algorithm} has an act of its own, which cannot "
                "carry a recurrent network's state. Remove it, or use a network without one."
            )
        super().__init__(agent, games.rules, 0, borrowed=True)
        self._collector, self._act = collector, act
        self._steps: list[tuple[Array, ...]] = []
        self.views: list[ViewBatch] = []
        self._endings: list[tuple[Array, ...]] = []
        self.paid = np.zeros((len(games), games.rules.teams), np.float32)  # so far, by team
        self._hands: list[tuple[Array, Array]] = []  # games whose hand ended, and `paid` then

    def pay(self, rows: Array, rewards: Array) -> None:
        self.paid[rows] += rewards
        self._hands.append((rows, self.paid[rows]))

    def end_hands(self, games: GameBatch, rows: Array, seats: Array) -> None:
        """For a recurrent policy, the only kind that hears of them."""
        views = views_of(games.rules, games.states, rows, seats)
        self.agent.logits(features := self.agent.encoder.endings(views), views)
        self._endings.append((features, rows, seats, np.full(len(rows), sum(map(len, self.views)))))

    def decide(self, games: GameBatch, rows: Array) -> Array:
        seats = games.seat[rows]
        views = views_of(games.rules, games.states, rows, seats)
        features, actions = self.agent.encoder.encode(views)
        mask = actions != NONE
        logits = self._logits(features, mask, views)
        _, log_probs, outputs = masked_softmax(logits, mask, torch.rand(len(rows)).numpy())
        all_cards = views_of(games.rules, games.states, rows, seats, all_cards=True)
        hidden, places = np.empty((len(rows), 0), np.float32), all_cards.card_places()
        if columns := self._collector.critic_inputs:
            hidden = self.agent.encoder.critic_features(all_cards)[:, :columns]
        seen = features, mask, rows, seats, hidden, outputs, log_probs
        self._steps.append((*seen, places.astype(np.int8), self.paid[rows]))
        self.views.append(views)
        return actions[np.arange(len(rows)), outputs]

    def _logits(self, features: Array, mask: Array, views: ViewBatch) -> Array:
        if self._act is None:
            return self.agent.logits(features, views)
        columns = tensors(self._collector.device, features, mask, views.game, views.seat)
        return self._act(Decisions(*columns, views)).cpu().numpy()  # type: ignore[call-arg, arg-type]

    def rollout(self, roles: Array) -> Rollout:
        *columns, places, paid_before = map(np.concatenate, zip(*self._steps, strict=True))
        views, device = joined(self.views), self._collector.device
        paid, spans = self.paid[views.game], None
        if self._collector.settings.horizon == "hand":
            games, totals = map(np.concatenate, zip(*self._hands, strict=True))
            order = games.argsort(kind="stable")  # by game, and then by hand
            own_hand = games[order].searchsorted(views.game) + views.hands_played
            paid, (spans,) = totals[order[own_hand]], tensors(device, own_hand)
        rewards = from_team_of(paid - paid_before, views.seat)
        endings = tensors(device, *map(np.concatenate, zip(*self._endings, strict=True)))
        bounds = pairwise(accumulate(map(len, self.views), initial=0))
        steps = tuple(slice(*pair) for pair in bounds)
        *fields, lineups, card_places = tensors(device, *columns, rewards, roles, places)
        about = self._collector.opponents.names, lineups, card_places, self._collector.encoder
        return Rollout(*fields, steps, views, *about, spans, endings)  # type: ignore[call-arg, arg-type]
