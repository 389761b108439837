"""Self-play as tensors, for a training loop of your own."""

import warnings
from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from euchre_env.agents.neural.encoder import COMPILED, default_encoder, require_one_size
from euchre_env.engine import Rules, ViewBatch
from euchre_env.engine.batch import MAX_GAMES
from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.rng import derive_seed, resolve_seed
from euchre_env.engine.rules import require_one_table
from euchre_env.engine.view_batch import concealed
from euchre_env.errors import EuchreError, IllegalActionError, one_of, true_or_false, whole_number
from euchre_env.learn.run.devices import choose_device, require_room
from euchre_env.learn.tensor.advance import Turns
from euchre_env.learn.tensor.games import CPU, TensorGames, obstacle, records_in


class TensorBatch(NamedTuple):
    """One row per game. No later step writes into these tensors."""

    features: Tensor  # float [games, inputs], for the seat to move
    mask: Tensor  # bool [games, outputs]; at least two outputs are legal
    team: Tensor  # long [games], of the seat to move
    reward: Tensor  # float [games, teams], by team number, paid as a hand ends
    terminated: Tensor  # bool [games]; the fields other than `reward` then show a new hand
    critic_features: Tensor  # float [games, critic inputs]: hidden cards, never for the policy


class TensorEnv:
    """Hands in which the caller plays every seat, stepped and encoded on a torch device.

    Forced moves are played for you, and a finished hand is dealt again within the same step.

    Args:
        rules: A preset's name or any rules, or a list of up to 256 with the same seats. Game `n`
            plays entry `n`, counting round the list.
        num_envs: How many games, up to 16,777,216.
        encoder: Any built-in but `observation`. By default it is `relative`, or `scored` for the
            match, or `rules` for several rule sets.
        seed: Decides the deals, none of which `evaluate` uses. By default it is fresh.
        device: Where the tensors are, such as `cuda`. `auto` is a GPU if there is one.
        goal: `points`, or `match`, which deals each hand at a score and pays its match equity.
        critic: Fill `critic_features` with the cards that the seat cannot see.

    Attributes:
        inputs: The length of a row of `features`.
        outputs: The length of a row of `mask`.
        critic_inputs: The length of a row of `critic_features`, which is 0 without `critic`.
        teams: The length of a row of `reward`.
        encoder: The encoder's name, as `save_network` takes it.
        device: The `torch.device`.

    Raises:
        EuchreError: An argument is bad, or the batch would not fit in memory.
    """

    def __init__(
        self,
        rules: Rules | str | Sequence[Rules | str],
        num_envs: int,
        encoder: str | None = None,
        seed: int | None = None,
        device: torch.device | str = "cpu",
        goal: str = "points",
        critic: bool = False,
    ) -> None:
        listed: Any = rules if isinstance(rules, list | tuple) else [rules]
        self._rule_sets = [*map(Rules.parse, listed)]
        require_one_table(self._rule_sets)
        self.num_envs = whole_number("num_envs", num_envs, len(listed), MAX_GAMES)
        goal, critic = one_of("goal", goal, ("points", "match")), true_or_false("critic", critic)
        encoder = encoder or default_encoder(self._rule_sets, goal == "match")
        self.encoder = one_of("encoder for TensorEnv", encoder, COMPILED)
        require_one_size(self.encoder, COMPILED[self.encoder](self._rule_sets[0]), self._rule_sets)
        self._seed, self._resets = resolve_seed(seed), 0
        self.device = place = choose_device(str(device))
        if reason := obstacle(self.device):
            warnings.warn(f"The games are stepped on the CPU, as {reason}.", stacklevel=2)
            place = CPU
        games = TensorGames(self._rule_sets, self.encoder, place, goal == "match", critic, True)
        self._games, self.teams = games, games.teams
        self.inputs, self.outputs = games.inputs, games.outputs
        self.critic_inputs = games.critic_inputs
        size = self.num_envs * 2 * games.row_bytes  # the caller holds one batch as the next is made
        require_room(place, size, f"A batch of {num_envs:,} games", "Lower num_envs.")

    def reset(self, seed: int | None = None) -> TensorBatch:
        """Deal a new hand in every game. With a `seed`, start that seed's deals from the first."""
        if seed is not None:
            self._seed, self._resets = resolve_seed(seed), 0
        self._resets += 1
        return self._shown(self._games.deal(self.num_envs, derive_seed(self._seed, self._resets)))

    def step(self, outputs: Tensor) -> TensorBatch:
        """Play one of the encoder's outputs in each game: `long [games]`.

        Raises:
            EuchreError: There is not one whole number for each game.
            IllegalActionError: An output is illegal. No game has then moved.
        """
        self._require_reset()
        outputs = self._whole_numbers(outputs)
        in_range = outputs.clamp(0, self.outputs - 1)
        moves = self._actions.gather(1, in_range[:, None])[:, 0]
        illegal = (moves == NONE) | (in_range != outputs)
        if illegal.any():
            game = int(illegal.nonzero()[0])
            legal = (self._actions[game] != NONE).nonzero()[:, 0].tolist()
            raise IllegalActionError(
                f"Game {game}: the output {int(outputs[game])} is illegal. Its mask allows {legal}."
            )
        return self._shown(self._games.play(self._games.numbers, moves))

    def views(self, rules: Rules | str | None = None) -> ViewBatch:
        """The view of the seat to move in each game. This copies them to the CPU.

        Args:
            rules: If there are several rule sets, the one whose games to give. A `ViewBatch` has
                only one, and its `game` says which rows these are.
        """
        self._require_reset()
        named = set(self._rule_sets) if rules is None else {Rules.parse(rules)}
        if len(named) > 1 or named.isdisjoint(self._rule_sets):
            raise EuchreError(f"Name one of its rule sets, as in views('{self._rule_sets[0]}').")
        rows = np.flatnonzero(np.resize([each in named for each in self._rule_sets], self.num_envs))
        return concealed(ViewBatch(named.pop(), records_in(self._games.states))[rows])

    def __copy__(self) -> "TensorEnv":
        return deepcopy(self)

    def _shown(self, turns: Turns) -> TensorBatch:
        self._actions = turns.actions
        seen = turns.features, turns.actions != NONE, turns.seat % self.teams
        columns = *seen, turns.reward, turns.terminated, turns.critic_features
        return TensorBatch(*(column.to(self.device) for column in columns))

    def _whole_numbers(self, outputs: Any) -> Tensor:
        found = type(outputs).__name__
        if isinstance(outputs, Tensor | np.ndarray):
            outputs = torch.as_tensor(outputs)
            found = f"{outputs.dtype} with shape {tuple(outputs.shape)}"
            is_whole = not outputs.is_floating_point() and outputs.dtype != torch.bool
            if is_whole and outputs.shape in [(self.num_envs,), (self.num_envs, 1)]:
                return outputs.flatten().to(self._games.device, torch.int64)
        raise EuchreError(
            f"outputs must be a tensor of {self.num_envs} integers, one for each game, not {found}."
        )

    def _require_reset(self) -> None:
        if not self._resets:
            raise EuchreError("Nothing has been dealt yet. Call reset() first.")
