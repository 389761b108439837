"""The interface that an algorithm implements."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import torch
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from torch import Tensor, nn

from euchre_env.agents.neural.networks import MLP, make_network
from euchre_env.engine.rules import Rules
from euchre_env.learn.rollout import Decisions, Rollout


def _as_list(value: Any) -> Any:
    return str(value).split(",") if isinstance(value, int | str) else value


Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]
Widths = Annotated[
    list[Annotated[int, Field(ge=1, le=4096)]], BeforeValidator(_as_list), Field(max_length=8)
]


class Settings(BaseModel):
    """An algorithm's config keys: a pydantic model, which gives them types, ranges and defaults."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


@dataclass(frozen=True)
class Setup:
    """The sizes of things in this run, and networks built to fit them."""

    rules: Rules
    inputs: int
    critic_inputs: int
    outputs: int
    batch_hands: int
    device: torch.device
    network: str
    hidden: Sequence[int]
    precision: str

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
    """

    Settings: ClassVar[type[Settings]] = Settings
    uses_hidden_cards: ClassVar[bool] = False  # whether to fill `Rollout.critic_features`

    def __init__(self, setup: Setup, settings: Any) -> None:
        self.setup = setup
        self.settings = settings
        self.policy = setup.new_policy()

    def act(self, decisions: Decisions) -> Tensor:
        """Logits `[n, outputs]`. The trainer draws a legal output from their softmax."""
        return self.policy(decisions.features)

    def update(self, rollout: Rollout, progress: float) -> Mapping[str, float | Tensor] | None:
        """Learn from a batch, and return numbers to log. `progress` runs from 0 to 1."""
        raise NotImplementedError
