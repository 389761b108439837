"""The interface that an algorithm implements."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from euchre_env.agents.neural.encoder import Encoder, score_columns
from euchre_env.agents.neural.growing import start_from
from euchre_env.agents.neural.networks import MLP, make_network, policy_head
from euchre_env.engine import Array, GameBatch, Rules
from euchre_env.errors import EuchreError
from euchre_env.learn.collect import Act, Collector, payoffs
from euchre_env.learn.rollout import Decisions
from euchre_env.learn.settings import Settings
from euchre_env.support.plugins import blaming


@dataclass(frozen=True)
class Setup:
    """The sizes of things in this run, and networks built to fit them.

    Attributes:
        rules: The game.
        inputs: The length of a row of features.
        critic_inputs: The length of a row of critic's features; 0 unless `uses_hidden_cards`.
        outputs: How many the encoder has. They stand for moves, but are not action numbers.
        batch_hands: The most games in a batch.
        device: Where tensors go.
        network: The config's, as is `hidden`.
        precision: `float32` or `bfloat16`, for the built-in networks' hidden layers.
        encoder: Turns views into features, and outputs into actions.
        goal: The config's: `points` or `match`.
        start_from: The file of the first weights, if a new run has one.
    """

    rules: Rules
    inputs: int
    critic_inputs: int
    outputs: int
    batch_hands: int
    device: torch.device
    network: Any
    hidden: Sequence[int]
    precision: str
    encoder: Encoder
    _collector: Collector = field(repr=False)
    goal: str
    start_from: Path | None

    @property
    def opponents(self) -> dict[str, float]:
        """Each one's weight, by name. A change applies from the next batch, and is resumed."""
        return self._collector.opponents.mixes["opponents"]

    @property
    def partners(self) -> dict[str, float]:
        """As `opponents`."""
        return self._collector.opponents.mixes["partners"]

    def payoffs(self, games: GameBatch) -> Array:
        """`[games, teams]`: what each finished hand is worth to the run's `goal`."""
        return payoffs(games, self.goal)

    def new_policy(self) -> nn.Module:
        """The config's network, with `start_from`'s weights: `[n, inputs]` to `[n, outputs]`."""
        policy = self._placed(make_network(self.network, self.inputs, self.outputs, self.hidden))
        if type(policy) is MLP and self.goal == "points":
            # Every hand may be at 0-0, so weights that never learn must not sway it at 9-9.
            next(policy.parameters()).data[:, score_columns(self.encoder)] = 0
        if self.start_from:
            with suppress(EuchreError):  # they may be for a policy that the algorithm makes itself
                start_from(policy, self.start_from, self.encoder)
        return policy

    def new_critic(self, hidden: Sequence[int]) -> nn.Module:
        """`[n, inputs + critic_inputs]` to a value for each team."""
        return self._placed(MLP(self.inputs + self.critic_inputs, self.rules.teams, hidden))

    def _placed(self, network: nn.Module) -> nn.Module:
        if isinstance(network, MLP):
            network.bfloat16_layers = self.precision == "bfloat16"
        return network.to(self.device)


class Algorithm:
    """How to act and how to update. The trainer does the rest.

    `policy` is the network that is evaluated and saved: its highest legal score is its move.
    Attributes that are modules, optimisers, tensors or plain data are checkpointed. Across
    processes the modules are averaged after every update, and the rest stay each process's own.
    To checkpoint in another way, define `state_dict()` and `load_state_dict(state)`.

    Args:
        setup: The run's sizes, encoder and device, kept as `self.setup`.
        settings: An instance of the class's `Settings`, kept as `self.settings`.
    """

    Settings: ClassVar[type[Settings]] = Settings
    uses_hidden_cards: ClassVar[bool] = False  # whether to fill `Rollout.critic_features`
    trains_recurrent: ClassVar[bool] = False  # whether `update` goes through `Rollout.logits`
    defaults: ClassVar[Mapping[str, Any]] = {}  # its own, for the trainer's keys
    gpu_batch_hands: ClassVar[int] = 16_384  # in 8 GB, this many can go through a network at once

    def __init__(self, setup: Setup, settings: Any) -> None:
        self.setup = setup
        self.settings = settings
        self.policy = setup.new_policy()

    def act(self, decisions: Decisions) -> Tensor:
        """Logits `[n, outputs]`. The trainer draws a legal output from their softmax."""
        return policy_head(self.policy(decisions.features))

    def collect(self, games: GameBatch) -> Any:
        """Turn newly dealt games into whatever `update` learns from. Modules are in eval mode.

        By default, it plays them out with `act`, among the config's opponents and partners, and
        returns a `Rollout`, or None if the learner never had a choice. An override may call that,
        or step and branch the games itself. Either way, its games are played on the CPU.
        """
        return self.setup._collector.play(games, self.policy, own_act(self))

    def count_decisions(self, rollout: Any) -> int:
        """For the report: the choices behind `rollout`, if `collect` played the games itself."""
        return 0

    def update(self, rollout: Any, progress: float) -> Mapping[str, float | Tensor] | None:
        """Learn from what `collect` returned.

        Args:
            rollout: By default, a `Rollout`.
            progress: The share of the budget that is spent, from 0 to 1.

        Returns:
            Numbers to log, by name, if there are any.
        """
        raise NotImplementedError


def own_act(algorithm: Algorithm) -> Act | None:
    """Its `act`, with the result checked, unless that only asks the policy."""
    culprit = f"The algorithm {algorithm.setup._collector.settings.algorithm}"

    def act(decisions: Decisions) -> Tensor:
        with blaming(f"{culprit} failed in act"):
            logits, shape = algorithm.act(decisions), tuple(decisions.mask.shape)
        if not isinstance(logits, Tensor) or logits.shape != shape:
            found = tuple(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
            raise EuchreError(
                f"{culprit} must return a tensor of shape {shape} from act, not {found}."
            )
        return logits.float()

    return None if getattr(algorithm.act, "__func__", None) is Algorithm.act else act
