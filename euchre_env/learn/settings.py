"""Config keys: the trainer's, and what an algorithm declares its own with."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from euchre_env.engine.core.rng import MAX_SEED
from euchre_env.support.specs import refuse_thousands

FORMAT_VERSION = 1
Mark = TypeVar("Mark")


def _as_widths(value: Any) -> Any:
    if not isinstance(value, int | str):
        return value
    refuse_thousands(str(value))
    return str(value).split(",")


def _as_names(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _as_weights(value: Any) -> Any:
    names = _as_names(value)
    return dict.fromkeys(map(str, names), 1.0) if isinstance(names, list) else value


def _drawn(mix: dict[str, float]) -> dict[str, float]:
    if not any(mix.values()):
        raise ValueError("give some agent a weight above 0")
    return {name: weight for name, weight in mix.items() if weight}


def _lower_if_built_in(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) and ":" not in value else value


_ANY_CASE = BeforeValidator(_lower_if_built_in)
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Share = Annotated[float, Field(gt=0, le=1)]
Count = Annotated[int, Field(ge=1)]
Capacity = Annotated[Count, Field(le=2_000_000)]
Widths = Annotated[
    list[Annotated[Count, Field(le=4096)]], BeforeValidator(_as_widths), Field(max_length=8)
]
Name = Annotated[str, _ANY_CASE]
Names = Annotated[list[str], BeforeValidator(_as_names), Field(min_length=1, max_length=6)]
Mix = Annotated[dict[str, NonNegative], BeforeValidator(_as_weights), AfterValidator(_drawn)]


@dataclass(frozen=True)
class OnGpu:
    """In a setting's `Annotated`, its default for the large batches that a GPU plays."""

    value: Any
    per_hand: bool = False  # whether it is multiplied by `batch_hands`


@dataclass(frozen=True)
class Refining:
    """In a setting's `Annotated`, its default with `start_from`, which keeps what was learned."""

    value: Any


class Settings(BaseModel):
    """An algorithm's config keys: a pydantic model, which gives them types, ranges and defaults."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


def marks_of(model: type[BaseModel], kind: type[Mark]) -> dict[str, Mark]:
    """By key. A subclass that declares a key again has its own default for every case."""
    fields = model.model_fields.items()
    return {key: mark for key, field in fields for mark in field.metadata if isinstance(mark, kind)}


class TrainerSettings(Settings, coerce_numbers_to_str=True):
    format: Annotated[Count, Field(le=FORMAT_VERSION)] = FORMAT_VERSION
    """The version of the config format."""
    algorithm: Name = "ppo"
    """`ppo`, `mmd`, `rnad`, `dmc`, `nfsp`, `deep_cfr`, `vine` or `file.py:Class`."""
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)] = 0
    """Decides the first weights, the deals and every draw."""
    minutes: Positive | None = None
    """The budget in time. It is 10 if there is no other."""
    hands: Count | None = None
    """The budget in hands, with which a run repeats exactly."""
    run_dir: str | None = None
    """A new or empty folder. By default, the next under `runs/`."""
    device: Name = "auto"
    """Where to play and learn: `cpu`, `cuda`, or `auto`, which is a GPU if there is one."""
    processes: Annotated[Count, Field(le=256)] | None = None
    """Each takes about 0.6 GB. By default, one for each core up to 4, or one on a GPU."""

    encoder: Name = "relative"
    """`relative`, `scored`, `history`, `odds`, `rules`, `observation` or `file.py:Class`. It is
    `scored` for matches, `rules` for several rule sets, and on a GPU `history` or `odds`."""
    network: Name = "mlp"
    """`mlp`, `gru`, `file.py:Class`, or `mlp_` and then `tanh`, `gelu`, `silu` or `elu`."""
    hidden: Annotated[Widths, OnGpu([512, 512, 256])] = [256, 256]
    """The widths of the policy's hidden layers."""
    precision: Annotated[Literal["auto", "float32", "bfloat16"], _ANY_CASE] = "auto"
    """`float32` or `bfloat16`, for updates. `auto` is the faster on this device."""
    double_dummy: Annotated[bool, OnGpu(False)] = True
    """Whether a built-in encoder shows a critic the double-dummy result, which a CPU solves."""
    start_from: str | None = None
    """The first weights: `pretrained`, `pretrained:version=N`, a policy file or a run's folder."""

    episode: Annotated[Literal["hand", "match"], _ANY_CASE] = "hand"
    """`hand`, or a whole `match`. The run is measured on the same."""
    horizon: Annotated[Literal["episode", "hand"], _ANY_CASE] = "episode"
    """How far a move's return extends: through its `episode`, or with less noise its `hand`."""
    goal: Annotated[Literal["points", "match"], _ANY_CASE] = "points"
    """What is rewarded: `points`, or what they are worth to the `match`."""
    batch_hands: Annotated[Count, Field(le=2**20)] = 512
    """The hands that each process plays between updates. A GPU plays many more."""
    opponents: Mix = {"self": 1.0}
    """`self`, `past`, any agent, or a mix such as `{self: 3, past: 1}`, drawn for each episode."""
    past_selves: Annotated[Count, Field(le=100)] = 10
    """How many earlier policies `past` draws from."""
    past_every: Count = 50
    """The updates between those."""
    partner: str | Mix | None = None
    """The learner's partners, given as `opponents` are. The report measures that team."""
    learn: Annotated[Literal["all", "bidding", "play"], _ANY_CASE] = "all"
    """`all`, `bidding` or `play`. The discard is part of the play."""
    rest: str = "heuristic"
    """The agent that does the part that is not learned."""

    baselines: Names = ["random", "simple", "heuristic"]
    """The agents to measure against. The progress bar shows the last."""
    eval_partner: str | Mix | None = None
    """The partners for the curve and the report, in place of those that training meets."""
    checkpoint_seconds: Positive = 30
    """The time between checkpoints."""
    snapshots: Annotated[int, Field(ge=0, le=1000)] = 0
    """How many copies of the policy to keep in `snapshots/`, at even steps up to the end."""
    eval_policy: Annotated[Literal["likeliest", "sampled"], _ANY_CASE] = "likeliest"
    """Measure the `likeliest` move, or `sampled` moves for a method that mixes on purpose."""
    eval_seconds: Positive = 15
    """With a budget in minutes, the usual gap between the learning curve's points."""
    eval_points: Annotated[Count, Field(le=1000)] = 10
    """With a budget in hands, the number of those points."""
    eval_deals: Annotated[int, Field(ge=8, le=10**6)] = 2000
    """Each point's duplicate deals against the last baseline. The others get a quarter."""
    final_deals: Annotated[int, Field(ge=2, le=10**7)] = 20_000
    """The report's duplicate deals against each baseline."""

    @property
    def partners(self) -> dict[str, float]:
        return self.partner if isinstance(self.partner, dict) else {self.partner or "self": 1.0}

    @property
    def eval_partners(self) -> dict[str, float]:
        named = self.eval_partner
        return {named: 1.0} if isinstance(named, str) else named or self.partners

    @property
    def is_self_play(self) -> bool:
        return self.learn == "all" and {*map(str.lower, self.opponents | self.partners)} == {"self"}
