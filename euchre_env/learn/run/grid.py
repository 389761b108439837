"""A sweep's runs: every combination of its settings, checked, and how far each has got."""

import json
import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from euchre_env.errors import EuchreError
from euchre_env.learn.algorithm import Algorithm
from euchre_env.learn.learner import Learner
from euchre_env.learn.run.config import Config, algorithm_of, merge, normalise, resolve, with_names
from euchre_env.learn.run.config_file import read_config
from euchre_env.learn.run.folder import CHECKPOINT_FILE, read_checkpoint, read_report
from euchre_env.learn.run.group import Group
from euchre_env.learn.run.identity import Identity, changed_parts, recorded_identity
from euchre_env.learn.run.resuming import OPERATIONAL
from euchre_env.learn.trainer import Trainer, Unhonoured
from euchre_env.support.files import file_name
from euchre_env.support.hashing import digest

MAX_RUNS = 1000
_MAX_NAME_BYTES = 255


class Run(NamedTuple):
    settings: dict[str, Any]  # its place in the grid
    values: dict[str, Any]  # every key, with `auto` left for its worker to settle
    code: dict[str, Any]
    identity: Identity
    plays_on_gpu: bool
    folder: Path


def plan(
    source: Any, over: dict[str, Any], overrides: dict[str, Any], out: Path, is_local: bool
) -> list[Run]:
    for key, values in over.items():
        if isinstance(values, str) or not isinstance(values, Sequence) or not values:
            raise EuchreError(f"Give {key} a list of values to sweep over, not {values!r}.")
        if key in overrides:
            raise EuchreError(f"{key} is both set and swept over. Keep one.")
    if "run_dir" in over | overrides:
        raise EuchreError("A sweep chooses each run's folder. Leave out run_dir.")
    size = math.prod(map(len, over.values()))
    if not over or size > MAX_RUNS:
        raise EuchreError(
            f"A sweep takes 1 to {MAX_RUNS:,} runs, not {size * bool(over):,}. "
            "Name the values to sweep over, as in seed=0,1,2."
        )

    runs: dict[str, Run] = {}
    tried: dict[str, tuple[Identity, bool]] = {}
    for values in product(*over.values()):
        place = dict(zip(over, values, strict=True))
        settings = {key: _as_data(value) for key, value in place.items()}
        name = _folder_name(settings)
        try:
            asked = _asked(place.pop("config", source), overrides | place, over)
            config = resolve(asked)
            if (shape := json.dumps(config.flat() | {"seed": 0})) not in tried:
                tried[shape] = _tried(config, is_local)
        except EuchreError as error:
            raise EuchreError(f"With {name}: {error}") from None
        if name.lower() in runs:
            raise EuchreError(f"Two of the sweep's runs would be {name}. Give each value once.")
        runs[name.lower()] = Run(settings, config.flat(), config.code, *tried[shape], out / name)
    return list(runs.values())


def _asked(source: Any, changes: dict[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    base = read_config(Path(source)) if isinstance(source, str | Path) else source or {}
    if not isinstance(base, Mapping):
        raise EuchreError(f"config must be one file, not {source!r}. Write config=a.yaml,b.yaml.")
    values = merge(base, changes) | {"run_dir": None}
    if str(values.get("processes")).lower() in ("auto", "none"):
        values["processes"] = 1
    if "algorithm" in over:  # a key goes only to the algorithms that have it
        own, known = _keys_of(values["algorithm"]), set().union(*map(_keys_of, over["algorithm"]))
        known |= _keys_of(normalise(base).get("algorithm", "ppo")) - changes.keys()
        values = {key: value for key, value in values.items() if key in own or key not in known}
    return values


def _keys_of(algorithm: Any) -> set[str]:
    if isinstance(algorithm, list):
        raise EuchreError("algorithm is one name. Sweep over several with no brackets: ppo,mmd.")
    code: dict[str, Any] = {}
    return set(algorithm_of(with_names({"algorithm": algorithm}, code), code).Settings.model_fields)


def _tried(config: Config, is_local: bool) -> tuple[Identity, bool]:
    """Give the errors that `train` would. Another machine's hardware is its own."""
    trial = {"hands": 2} | ({} if is_local else {"device": "cpu"})
    config = replace(config, trainer=config.trainer.model_copy(update=trial))
    learner = Learner(config)
    learner.require_room((config.trainer.processes or 1) * is_local)
    trainer = Trainer(learner, Group(), None)
    may_miss_settings = not config.trainer.is_self_play or config.trainer.episode == "match"
    if may_miss_settings and config.algorithm.collect is not Algorithm.collect:
        try:
            trainer.iterate()
        except EuchreError as error:
            if isinstance(error, Unhonoured):  # any other failure is one run's own
                raise
    return trainer.identity, learner.place.type != "cpu"


def _as_data(value: Any) -> Any:
    return json.loads(json.dumps(value, default=lambda item: getattr(item, "__name__", str(item))))


def _folder_name(settings: dict[str, Any]) -> str:
    name = "_".join(file_name(f"{key}-{value}")[-80:] for key, value in settings.items())
    return name if len(name.encode()) <= _MAX_NAME_BYTES else f"{name[:50]}_{digest([name])[-16:]}"


def is_finished(run: Run) -> bool:
    """Whether its folder has all that is asked. One that holds another run is refused."""
    try:
        stored = read_report(run.folder) or read_checkpoint(run.folder / CHECKPOINT_FILE)
    except (EuchreError, FileNotFoundError):  # a damaged file fails its own run alone
        return False
    asked = dict(pair for pair in run.values.items() if pair != ("precision", "auto"))
    for key in [key for key in asked if stored["config"].get(key, asked[key]) != asked[key]]:
        if key not in OPERATIONAL:
            raise EuchreError(
                f"The run in {run.folder} has {key}: {stored['config'][key]}, not {asked[key]}. "
                "Give the settings that the sweep began with, or another folder."
            )
        if key.startswith("eval_") and "results" in stored:
            warnings.warn(f"Finished runs keep their curves, whatever {key} now is.", stacklevel=1)
    if changed := changed_parts(recorded_identity(stored), run.identity):
        raise EuchreError(
            f"The {changed[0]} has changed since the run in {run.folder} began, so new runs would "
            "not be like it. Put its files back as they were, or choose another folder."
        )
    return "results" in stored and stored["config"]["final_deals"] >= asked["final_deals"]
