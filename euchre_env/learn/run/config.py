"""A run's settings, checked. Config keys are flat: the trainer's, the algorithm's, house rules."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from euchre_env.agents.base import is_agent
from euchre_env.agents.loading import name_of, weights_path
from euchre_env.agents.neural.encoder import ENCODERS, Encoder, default_encoder, extends
from euchre_env.agents.neural.pretrained import policy_file
from euchre_env.agents.neural.weights import NETWORKS, PolicyCard, read_policy
from euchre_env.engine import Rules
from euchre_env.engine.rules import HOUSE_RULES, require_one_table, require_partners
from euchre_env.errors import EuchreError, one_of, unknown
from euchre_env.learn.algorithm import Algorithm
from euchre_env.learn.run.devices import gpu_named
from euchre_env.learn.run.placement import gpu_defaults, needs_seating
from euchre_env.learn.settings import Refining, Settings, TrainerSettings, marks_of
from euchre_env.support.parsing import complaint
from euchre_env.support.plugins import load_class, named_class
from euchre_env.support.specs import Dotted

ALGORITHMS = {
    "ppo": "PPO",
    "mmd": "MMD",
    "dmc": "DeepMonteCarlo",
    "nfsp": "NFSP",
    "rnad": "RNaD",
    "deep_cfr": "DeepCFR",
    "vine": "Vine",
}
MAY_NAME_CODE = (
    *("algorithm", "network", "encoder"),
    *("opponents", "partner", "eval_partner", "rest", "baselines"),
)
DEFAULT_MINUTES = 10

Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class Config:
    rule_sets: tuple[Rules, ...]  # each batch draws one
    trainer: TrainerSettings
    algorithm: type[Algorithm]
    settings: Settings
    code: dict[str, Any] = field(default_factory=dict)  # what was given as an object, by name
    obstacle: str | None = field(default=None, compare=False)  # to taking a GPU's defaults
    written: dict[str, str] = field(default_factory=dict, compare=False)  # before any overrides

    @property
    def rules(self) -> Rules:
        """The first, on which the learning curve and the report's `results` are measured."""
        return self.rule_sets[0]

    def source(self, name: str) -> Any:
        return self.code.get(name, name)

    def flat(self) -> dict[str, Any]:
        """Every key with its value, as a config file would have them."""
        dumps = (model.model_dump(mode="json") for model in (self.trainer, self.settings))
        rules = [*map(str, self.rule_sets)] if self.rule_sets[1:] else str(self.rules)
        return {"rules": rules} | {k: v for dump in dumps for k, v in dump.items()}


def with_names(values: Mapping[str, Any], code: dict[str, Any]) -> dict[str, Any]:
    """`values` with a name in place of each class or agent, which goes into `code`."""

    def named(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {named(key): weight for key, weight in value.items()}
        if isinstance(value, list | tuple):
            return [named(item) for item in value]
        if not callable(value) and not is_agent(value) and not isinstance(value, Encoder):
            return str(value) if isinstance(value, Path) else value
        name = f"{value.__module__}:{name_of(value)}"
        while code.setdefault(name, value) is not value:
            name += "'"
        return name

    def as_one(value: Any) -> Any:
        """Where a key takes single agents, a mix is named by its text."""
        if isinstance(value, list | tuple):
            return [*map(as_one, value)]
        if not isinstance(value, Mapping):
            return named(value)
        name = name_of(named(value))
        if not all(isinstance(member, str | Path) for member in value):
            code[name] = value
        return name

    naming = dict.fromkeys(MAY_NAME_CODE, named) | {"baselines": as_one, "rest": as_one}
    return {key: naming[key](value) if key in naming else value for key, value in values.items()}


def merge(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `overrides` on top. A new budget replaces the old, in whichever unit."""
    merged, changes = normalise(base), normalise(overrides)
    if changes.get("minutes") is not None or changes.get("hands") is not None:
        merged.update(minutes=None, hands=None)
    if changes.get("start_from") is not None and merged.get("start_from") is None:
        # These were chosen for random weights, and would undo what the new ones have learned.
        code: dict[str, Any] = {}
        algorithm = algorithm_of(with_names(merged | changes, code), code)
        for key in "hidden", *marks_of(algorithm.Settings, Refining):
            merged.pop(key, None)
    return merged | changes


def normalise(values: Mapping[str, Any]) -> dict[str, Any]:
    """Keys in lower case, with underscores."""
    tidy: dict[str, Any] = {}
    for key, value in values.items():
        name = re.sub(r"[- ]", "_", str(key).strip().lower())
        if name in tidy:
            raise EuchreError(f"The config sets {name} twice. Keep one.")
        tidy[name] = value
    return tidy


def resolve(values: Mapping[str, Any], code: Mapping[str, Any] | None = None) -> Config:
    code = dict(code or {})
    named = with_names(normalise(values), code)
    values = {key: str(value) if isinstance(value, Path) else value for key, value in named.items()}
    if str(values.get("processes")).lower() == "auto":
        del values["processes"]
    name, algorithm = values.get("algorithm"), algorithm_of(values, code)
    own = algorithm.Settings.model_fields.keys()
    known = ["rules", *HOUSE_RULES, *TrainerSettings.model_fields]
    if taken := own & known:
        raise EuchreError(f"{name} cannot name a setting {min(taken)}: the trainer does.")
    trainer = _validated(TrainerSettings, values)
    for key in values:
        if key not in known and key not in own:
            raise EuchreError(unknown("config key", key, [*known, *own]))

    if trainer.minutes is not None and trainer.hands is not None:
        raise EuchreError("The config has both minutes and hands. Keep one as the budget.")
    if trainer.minutes is None and trainer.hands is None:
        trainer = trainer.model_copy(update={"minutes": DEFAULT_MINUTES})
    rule_sets = _rule_sets({"rules": _rules_of_start(trainer, values)} | values)
    usual = {"encoder": default_encoder(rule_sets, "match" in (trainer.goal, trainer.episode))}
    if trainer.start_from is not None:
        is_gone = not policy_file(trainer.start_from, rule_sets[0]).exists()
        if not (is_gone and {"hidden", "encoder"} <= values.keys()):  # a run resumes without it
            shape = _shape_of_start(trainer, rule_sets[0], usual["encoder"])
            trainer = _with_defaults(trainer, shape)
        values = _gentle(algorithm, rule_sets) | values
    if trainer.partner or trainer.eval_partner:
        require_partners(rule_sets[0])

    large, obstacle = gpu_defaults(trainer, algorithm, rule_sets), None
    if large.keys() - values.keys() and (gpu := gpu_named(trainer.device)):
        network = code.get(trainer.network, trainer.network)
        network = named_class("network", network)[1] if ":" in trainer.network else network
        enlarged = _with_defaults(trainer, large)
        if not (obstacle := needs_seating(enlarged, algorithm, network, gpu)):
            trainer, values = enlarged, large | values
    trainer = _with_defaults(trainer, {**usual, **algorithm.defaults})
    settings = _validated(algorithm.Settings, values)
    return Config(rule_sets, trainer, algorithm, settings, code, obstacle)


def _rules_of_start(trainer: TrainerSettings, values: Mapping[str, Any]) -> list[str] | str:
    path = "rules" not in values and trainer.start_from and weights_path(trainer.start_from)
    return [*map(str, read_policy(path)[0].rule_sets)] if path else "four_player"


def _shape_of_start(trainer: TrainerSettings, rules: Rules, needed: str) -> dict[str, Any]:
    """That of the first weights, with more inputs if the run has `needed` that they lack."""
    assert trainer.start_from is not None
    given = trainer.model_dump(include={"encoder", "hidden"}, exclude_unset=True)
    given = {"encoder": needed} | given if needed == "rules" else given
    card, _ = read_policy(policy_file(trainer.start_from, rules, partial(can_start, **given)))
    shape: dict[str, Any] = {"hidden": card.hidden}
    shape["eval_policy"] = "sampled" if card.sample else "likeliest"
    shape |= {"network": card.network} if card.network in NETWORKS else {}
    if card.encoder in ENCODERS:
        lacks = needed == "rules" or (needed, card.encoder) == ("scored", "relative")
        shape["encoder"] = needed if lacks else card.encoder
    return shape


def _gentle(algorithm: type[Algorithm], rule_sets: tuple[Rules, ...]) -> dict[str, Any]:
    gentle = {key: mark.value for key, mark in marks_of(algorithm.Settings, Refining).items()}
    if "learning_rate" in gentle:  # the same noise costs more where a hand is worth more
        gentle["learning_rate"] /= max(1, *(rules.max_reward / 4 for rules in rule_sets))
    return gentle


def _with_defaults(trainer: TrainerSettings, defaults: Mapping[str, Any]) -> TrainerSettings:
    return _validated(TrainerSettings, {**defaults, **trainer.model_dump(exclude_unset=True)})


def can_start(
    card: PolicyCard, encoder: str | None = None, hidden: list[int] | None = None, inputs: int = 0
) -> bool:
    """Whether a file suits as much of a network as is known. A custom encoder goes by `inputs`."""
    if encoder in ENCODERS:
        reads = encoder == card.encoder or extends(ENCODERS[encoder], card.encoder)
    else:
        reads = encoder is None or inputs == card.inputs
    return reads and (hidden is None or card.grows_to(hidden))


def algorithm_of(values: Mapping[str, Any], code: Mapping[str, Any]) -> type[Algorithm]:
    name = _validated(TrainerSettings, {"algorithm": values.get("algorithm", "ppo")}).algorithm
    return load_algorithm(name, code.get(name))


def load_algorithm(name: str, given: Any = None) -> type[Algorithm]:
    if name.endswith(".py"):
        raise EuchreError(f"Name the algorithm's class too, as in {name}:MyAlgorithm.")
    if ":" not in name:
        name = one_of("algorithm", name, ALGORITHMS)
        name = f"euchre_env.learn.algorithms.{name}:{ALGORITHMS[name]}"
    algorithm = given or load_class("algorithm", name)
    if not isinstance(algorithm, type) or not issubclass(algorithm, Algorithm):
        raise EuchreError(f"{name} must be a subclass of euchre_env.learn.Algorithm.")
    if algorithm.update is Algorithm.update:
        raise EuchreError(f"{name} needs a method update(self, rollout, progress).")
    if not isinstance(algorithm.Settings, type) or not issubclass(algorithm.Settings, BaseModel):
        raise EuchreError(f"{name}.Settings must be a subclass of euchre_env.learn.Settings.")
    return algorithm


def _rule_sets(values: dict[str, Any]) -> tuple[Rules, ...]:
    given, rule_sets = values["rules"], []
    for rules in given if isinstance(given, list | tuple) else [given]:
        house_rules = {key: values[key] for key in HOUSE_RULES if key in values}
        if isinstance(rules, Mapping):
            house_rules = normalise(rules) | house_rules
            rules = house_rules.pop("preset", "four_player")
        rule_sets.append(Rules.parse(rules, **house_rules))
    require_one_table(rule_sets)
    return tuple(rule_sets)


def _validated(model: type[Model], values: dict[str, Any]) -> Model:
    chosen = {key: value for key, value in values.items() if key in model.model_fields}
    for key, value in chosen.items():
        takes_bool = model.model_fields[key].annotation in (bool, bool | None)
        if isinstance(value, bool) and not takes_bool:
            chosen[key] = str(value).lower()  # or pydantic reads it as 0 or 1
        takes_whole = re.search(r"\bint\b", str(model.model_fields[key].annotation))
        for each in value if isinstance(value, list) else [value]:
            if takes_whole and isinstance(each, Dotted):
                raise EuchreError(
                    f"{key} has {each:.3f}, whose point may be meant to group thousands. "
                    f"Write {1000 * each:.0f} or {each:.0f}."
                )
    try:
        return model(**chosen)
    except ValidationError as errors:
        first, *_ = found = errors.errors()  # a partner fails as a name, and then as a mix
        error = found[-1] if first["loc"][:1] in [("partner",), ("eval_partner",)] else first
        key = str(error["loc"][0]) if error["loc"] else "the settings"
        if error["type"] == "missing":
            raise EuchreError(f"The algorithm needs the setting {key}. Add it.") from None
        if error["input"] is None:
            raise EuchreError(f"{key} has no value. Give it one, or remove the line.") from None
        raise EuchreError(complaint(error | {"loc": (key,)})) from None
