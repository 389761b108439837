"""The interface that an algorithm implements."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, cast

import torch
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from torch import Tensor, nn

from euchre_env.agents.equity import hand_results, match_equity
from euchre_env.agents.neural.encoder import Encoder
from euchre_env.agents.neural.networks import MLP, make_network, policy_head
from euchre_env.engine.batch import GameBatch
from euchre_env.engine.core.state import Array
from euchre_env.engine.rules import Rules
from euchre_env.learn.rollout import Decisions, Rollout


def _as_list(value: Any) -> Any:
    return str(value).split(",") if isinstance(value, int | str) else value


Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]
Capacity = Annotated[int, Field(ge=1, le=2_000_000)]
Widths = Annotated[
    list[Annotated[int, Field(ge=1, le=4096)]], BeforeValidator(_as_list), Field(max_length=8)
]


class Settings(BaseModel):
    """An algorithm's config keys: a pydantic model, which gives them types, ranges and defaults."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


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
    encoder: Encoder = cast(Encoder, None)  # noqa: RUF009
    _play: Callable[[GameBatch], Rollout | None] = field(default=lambda games: None, repr=False)
    goal: str = "points"

    def payoffs(self, games: GameBatch) -> Array:
        """`[games, teams]`: what each finished hand is worth to the run's `goal`."""
        if self.goal == "match":
            return match_equity(games.rules).payoffs(*hand_results(games))
        return games.rewards()

    def new_policy(self) -> nn.Module:
        """The config's network: `[n, inputs]` to a score for each output."""
        return self._placed(make_network(self.network, self.inputs, self.outputs, self.hidden))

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
        or step and branch the games itself.
        """
        return self.setup._play(games)

    def update(self, rollout: Any, progress: float) -> Mapping[str, float | Tensor] | None:
        """Learn from what `collect` returned.

        Args:
            rollout: By default, a `Rollout`.
            progress: The share of the budget that is spent, from 0 to 1.

        Returns:
            Numbers to log, by name, if there are any.
        """
        raise NotImplementedError
