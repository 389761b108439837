"""A batch of whole hands with the learner in every seat, recorded as a `Rollout`.

It waits for a GPU once in each step, to drop the hands that have ended, and does nothing on the CPU
for each hand.
"""

from itertools import accumulate, pairwise
from typing import Any

import torch
from torch import Tensor

from euchre_env.agents.neural.networks import MLP
from euchre_env.agents.neural.softmax import ILLEGAL, Diverged
from euchre_env.engine import Array, Rules
from euchre_env.engine.core.cards import NONE
from euchre_env.engine.events import count_events
from euchre_env.learn.algorithm import Algorithm, own_act
from euchre_env.learn.rollout import Decisions, Rollout, masked_log_softmax
from euchre_env.learn.tensor.advance import Turns
from euchre_env.learn.tensor.games import TensorGames, TensorViews, records_in

_COUNTED_HANDS = 4096  # enough for the rates that are logged


class SelfPlay:
    def __init__(self, algorithm: Algorithm, rules: Rules, encoder: str) -> None:
        self._algorithm, self._rules, setup = algorithm, rules, algorithm.setup
        wanted = setup.goal == "match", algorithm.uses_hidden_cards
        self._games = TensorGames([rules], encoder, setup.device, *wanted, for_rollout=True)
        self._games.deal(1, seed=0)  # so that it is compiled before the run's clock starts

    @torch.no_grad()
    def play(self, hands: int, seed: int) -> Rollout:
        games, steps = self._games, []
        turns, live = games.deal(hands, seed), games.numbers
        paid = torch.zeros_like(turns.reward)
        while len(live):
            mask = turns.actions != NONE
            log_probs = masked_log_softmax(self._logits(turns, mask, live), mask)
            outputs = drawn(log_probs.clamp_(min=ILLEGAL), mask)
            seen = turns.features, mask, live, turns.seat, turns.critic_features
            steps.append((*seen, outputs, log_probs, turns.cards, turns.views))

            turns = games.play(live, turns.actions.gather(1, outputs[:, None])[:, 0])
            going = (~turns.terminated).nonzero()[:, 0]
            if len(going) < len(live):
                paid.index_copy_(0, live, turns.reward)
                live, *columns = (column.index_select(0, going) for column in (live, *turns))
                turns = Turns(*columns)
        return self._rollout(steps, paid)

    def events(self) -> Array:
        """`count_events` for the last batch."""
        return count_events(self._rules, records_in(self._games.states[:_COUNTED_HANDS]))

    def _logits(self, turns: Turns, mask: Tensor, live: Tensor) -> Tensor:
        if act := own_act(self._algorithm):
            views = TensorViews(self._rules, turns.views, live)
            return act(Decisions(turns.features, mask, live, turns.seat, views))
        policy = self._algorithm.policy
        if type(policy) is MLP and policy.bfloat16_layers:
            return policy.in_bfloat16(turns.features)
        return policy(turns.features)

    def _rollout(self, steps: list[Any], paid: Tensor) -> Rollout:
        *columns, cards, records = map(torch.cat, zip(*steps, strict=True))
        features, mask, hand, seat, hidden, action, log_probs = columns
        if log_probs.isnan().any():
            raise Diverged("the policy's outputs")
        teams = torch.arange(self._rules.teams, device=seat.device)
        rewards = paid.index_select(0, hand).gather(1, (teams + seat[:, None]) % len(teams))
        bounds = pairwise(accumulate((len(step[0]) for step in steps), initial=0))
        rest = tuple(slice(*pair) for pair in bounds), TensorViews(self._rules, records, hand)
        seen = features, mask, hand, seat, hidden, action, log_probs
        return Rollout(*seen, rewards, *rest, _places=cards[:, 0], _slots=cards[:, 1])


def drawn(log_probs: Tensor, mask: Tensor) -> Tensor:
    """An output from each row's distribution, by the Gumbel-max trick, and legal even from NaN."""
    noise = torch.empty_like(log_probs).exponential_().log_()
    return (log_probs - noise).nan_to_num_().where(mask, -torch.inf).argmax(1)
