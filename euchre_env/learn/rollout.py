"""What an algorithm is given: decisions to make, and finished hands to learn from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pack_sequence
from torch.utils._pytree import tree_map

from euchre_env.agents.neural.networks import is_recurrent, parts_of, policy_head, state_like
from euchre_env.agents.neural.softmax import ILLEGAL
from euchre_env.engine import Array, ViewBatch
from euchre_env.engine.core.state import MAX_SEATS

_CACHED_ROWS = 1024  # few enough to stay in a core's cache
_GPU_ROWS = 2**16


@dataclass(frozen=True)
class Decisions:
    """Positions that await the learner's move. It unpacks into its first four attributes.

    Attributes:
        features: `float [n, inputs]`, the encoded views.
        mask: `bool [n, outputs]`, the legal outputs. Each row has at least two.
        hand: `long [n]`, which of the batch's games.
        seat: `long [n]`.
        views: The `ViewBatch` that was encoded.
    """

    features: Tensor
    mask: Tensor
    hand: Tensor
    seat: Tensor
    views: ViewBatch

    def __iter__(self) -> Iterator[Tensor]:
        return iter((self.features, self.mask, self.hand, self.seat))


@dataclass(frozen=True)
class Rollout:
    """The learner's decisions in a batch of whole episodes, in the order that they were made.

    Where a column goes by team, the deciding seat's own team is first.

    Attributes:
        features: `float [n, inputs]`.
        mask: `bool [n, outputs]`.
        hand: `long [n]`, which of the batch's games.
        seat: `long [n]`.
        critic_features: `float [n, critic inputs]`, with no columns unless `uses_hidden_cards`.
        action: `long [n]`, the output chosen.
        log_probs: `float [n, outputs]`, the distribution that it was drawn from.
        rewards: `float [n, teams]`, all that was paid from the decision to its `horizon`.
        steps: Runs of rows, in none of which a game appears twice.
        views: The `ViewBatch` of the decisions.
        agents: The names that `seated` refers to. The first is `self`.
    """

    features: Tensor
    mask: Tensor
    hand: Tensor
    seat: Tensor
    critic_features: Tensor
    action: Tensor
    log_probs: Tensor
    rewards: Tensor
    steps: tuple[slice, ...]
    views: ViewBatch = field(repr=False)
    agents: tuple[str, ...] = ("self",)
    _lineups: Tensor | None = field(default=None, repr=False)  # by game and seat, if others sit
    _places: Any = field(default=None, repr=False)
    _slots: Any = field(default=None, repr=False)  # or the encoder that gives them
    _spans: Tensor | None = field(default=None, repr=False)  # with `horizon: hand`, which hand
    # For a recurrent policy, each hand's end: features, game, seat, and the rows before it.
    _endings: Sequence[Tensor] = field(default=(), repr=False)

    def __len__(self) -> int:
        return len(self.action)

    @cached_property
    def card_places(self) -> Tensor:
        """`long [n, 32]`: where each card really was, as `ViewBatch.card_places` gives it."""
        return self._places.long()

    @cached_property
    def card_slots(self) -> Tensor:
        """`long [n, 32]`: each card's output, as `Encoder.card_slots` gives it."""
        if isinstance(self._slots, Tensor):
            return self._slots.long()
        return torch.as_tensor(self._slots.card_slots(self.views), device=self.seat.device)

    @cached_property
    def seated(self) -> Tensor:
        """`long [n, seats]`: which of `agents` had the deciding seat, the next seat, and so on."""
        seats = torch.arange(self.views.rules.seats, device=self.seat.device)
        if self._lineups is None:
            return seats.new_zeros(len(self), len(seats))
        return self._lineups[self.hand[:, None], (self.seat[:, None] + seats) % len(seats)]

    def minibatches(self, size: int) -> Iterator[Tensor]:
        """The row numbers, shuffled and split into nearly equal parts of about `size`."""
        order = torch.randperm(len(self), device=self.action.device)
        yield from order.tensor_split(max(1, round(len(self) / size)))

    def episodes(self, parts: int) -> Iterator[Tensor]:
        """The row numbers, in at most `parts` random groups of whole episodes."""
        games = self.hand.unique()
        games = games[torch.randperm(len(games), device=games.device)]
        for group in games.tensor_split(min(parts, len(games))):
            yield torch.isin(self.hand, group).nonzero()[:, 0]

    def logits(self, policy: Any, rows: Tensor) -> Tensor:
        """`[rows, outputs]`: a policy's scores, which are the first of its `outputs`."""
        return policy_head(self.outputs(policy, rows))

    def outputs(self, policy: Any, rows: Tensor) -> Any:
        """All of a policy's heads for some rows, as it returns them, with their gradient.

        A recurrent policy is run through each episode that the rows are in, so take them from
        `episodes`.
        """
        if not is_recurrent(policy):
            return policy(self.features.index_select(0, rows))
        endings, game, seat, rows_before = self._endings
        chains = torch.cat([self.hand * MAX_SEATS + self.seat, game * MAX_SEATS + seat])
        times = torch.cat([2 * torch.arange(len(self), device=game.device), 2 * rows_before - 1])
        order = times.argsort(stable=True)
        order = order[torch.isin(chains[order], chains[rows])]
        chains, by_chain = chains[order].sort(stable=True)
        lengths = chains.unique_consecutive(return_counts=True)[1].tolist()
        # Longest first, so that the seats still playing are always the state's first rows.
        steps, sizes, *_ = pack_sequence(order[by_chain].split(lengths), enforce_sorted=False)
        state, by_step = policy.initial_state(len(lengths)), []
        for features in torch.cat([self.features, endings])[steps].split(sizes.tolist()):
            state = state_like(state, [part[: len(features)] for part in parts_of(state)])
            outputs, state = policy(features, state)
            by_step.append(outputs)
        steps, places = steps.sort()
        picked = places[torch.searchsorted(steps, rows)]
        return tree_map(lambda *head: torch.cat(head)[picked], *by_step)

    def critic_inputs(self, rows: Tensor) -> Tensor:
        """For some row numbers, `features` and then `critic_features`."""
        parts = self.features, self.critic_features
        return torch.cat([part.index_select(0, rows) for part in parts], 1)

    @torch.no_grad()
    def values(self, critic: Callable[[Tensor], Tensor]) -> Tensor:
        """`[n, teams]`: a critic's values for every row, with no gradient."""
        size = _CACHED_ROWS if self.features.is_cpu else _GPU_ROWS
        parts = (x.split(size) for x in (self.features, self.critic_features))
        return torch.cat([critic(torch.cat(pair, 1)) for pair in zip(*parts, strict=True)])

    def successors(self, same_seat: bool = False) -> Tensor:
        """`long [n]`: the row of the hand's next decision, or the seat's own next; -1 if none."""
        spans = self.hand if self._spans is None else self._spans
        chains, rows = (spans * MAX_SEATS + self.seat * same_seat).sort(stable=True)
        onward = rows.roll(-1).where(chains.diff(append=chains[-1:] + 1) == 0, -1)
        return torch.empty_like(rows).scatter_(0, rows, onward)

    def shaped(self, bonus: Tensor) -> "Rollout":
        """A copy in which each decision is paid a bonus, so that those before it gain it too.

        Args:
            bonus: `[n, teams]`, or `[n]` to pay the deciding team alone.
        """
        if bonus.shape == self.action.shape:
            bonus = torch.nn.functional.pad(bonus[:, None], (0, self.rewards.shape[1] - 1))
        self._require_teams("bonus", bonus)
        to_come, (after, columns) = bonus.to(self.rewards, copy=True), self._links()
        for step in reversed(self.steps):
            rows = after[step]
            to_come[step] += to_come[rows].gather(1, columns[step]) * (rows[:, None] >= 0)
        return replace(self, rewards=self.rewards + to_come)

    def lambda_returns(self, values: Tensor, gae_lambda: float) -> Tensor:
        """`[n, teams]`, from a critic's `values` of the same shape (Schulman et al., 2016).

        G = r + (1 - lambda) V' + lambda G', where ' marks the next decision, whoever makes it, and
        r is what was paid in between. G - V is the generalised advantage estimate.
        """
        self._require_teams("values", values)
        after, columns = self._links()
        paid = self.rewards - self.rewards[after].gather(1, columns)
        returns = self.rewards.clone()
        for step in reversed(self.steps):
            rows = after[step]
            onward = values[rows].lerp(returns[rows], gae_lambda).gather(1, columns[step])
            returns[step] = (paid[step] + onward).where(rows[:, None] >= 0, self.rewards[step])
        return returns

    def _links(self) -> tuple[Tensor, Tensor]:
        """Each row's successor, and that row's columns in this row's order of teams."""
        teams, after = self.rewards.shape[1], self.successors()
        shift = self.seat - self.seat[after]
        return after, (torch.arange(teams, device=after.device) + shift[:, None]) % teams

    def _require_teams(self, name: str, by_team: Tensor) -> None:
        if by_team.shape != self.rewards.shape:
            raise ValueError(
                f"{name} must have a column for each team, shape {tuple(self.rewards.shape)}, "
                f"not {tuple(by_team.shape)}"
            )


def tensors(device: torch.device, *arrays: Array) -> list[Tensor]:
    """On the device, without waiting for it, unless it is Apple's: that would corrupt them."""
    waits = device.type == "mps"
    return [torch.from_numpy(array).to(device, non_blocking=not waits) for array in arrays]


def masked_log_softmax(logits: Tensor, mask: Tensor) -> Tensor:
    """Log-probabilities with all of the probability on legal outputs.

    Args:
        logits: `[n, outputs]`, or what a network with several heads returns.
        mask: `bool [n, outputs]`. Where it is false the result is hugely negative, but finite.
    """
    return policy_head(logits).where(mask, ILLEGAL).log_softmax(-1)


def epsilon_greedy(values: Tensor, mask: Tensor, epsilon: float) -> Tensor:
    """Logits that take the best legal output, but any legal one with a chance of `epsilon`."""
    values = policy_head(values)
    best = values.where(mask, -torch.inf).argmax(1, keepdim=True)
    probs = (epsilon / mask.sum(1, keepdim=True)).expand_as(values).clone()
    return probs.scatter_add_(1, best, torch.full_like(probs, 1 - epsilon)).log()
