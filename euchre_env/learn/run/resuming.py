"""Which settings a resumed run goes on with."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from euchre_env.agents.loading import names_code
from euchre_env.errors import EuchreError
from euchre_env.learn.run.config import MAY_NAME_CODE, Config, merge, normalise, resolve, with_names
from euchre_env.learn.run.folder import CHECKPOINT_FILE, CONFIG_FILE

# These say how a run is carried out and measured, and not what it learns.
OPERATIONAL = (
    *("format", "run_dir", "device", "checkpoint_seconds", "snapshots"),
    *("eval_seconds", "eval_points", "eval_deals", "final_deals"),
)
BY_MACHINE = "processes", "precision"  # `auto` in a checkpoint, unless the user set them
BUDGETS = "minutes", "hands"
ADJUSTABLE = (*BUDGETS, "batch_hands", *BY_MACHINE, *OPERATIONAL)


def resumed_config(
    checkpoint: dict[str, Any], asked: Config, overrides: Mapping[str, Any], folder: Path
) -> Config:
    """The checkpoint's settings, with any overrides that can still be changed."""
    given, stored = asked.flat(), checkpoint["config"]
    for key in MAY_NAME_CODE:
        names = stored[key] if isinstance(stored[key], dict | list) else [stored[key] or ""]
        # Loading a file never runs code that only the file names.
        if any(":" in name and names_code(name) for name in names) and stored[key] != given[key]:
            raise EuchreError(
                f"The run in {folder} has {key}: {stored[key]}. To load that, name it yourself: "
                f"--config {folder / CONFIG_FILE} --resume"
            )
    changes = normalise(overrides)
    adjusted = merge(stored, {key: changes[key] for key in ADJUSTABLE if key in changes})
    known = resolve(adjusted, asked.code).flat()
    implied = {key: value for key, value in checkpoint.get("implied", {}).items() if key in known}
    config = resolve(implied | adjusted, asked.code)
    kept = config.flat()
    for key in [key if key in given else "rules" for key in changes]:
        if key not in ADJUSTABLE and given[key] != kept.get(key):
            raise EuchreError(
                f"The run in {folder} has {key}: {kept.get(key)}, which --resume cannot change. "
                f"Leave {key} out, or start a new run with start_from={folder}."
            )
    return config


def written_in(values: Mapping[str, Any]) -> dict[str, str]:
    """A config as a checkpoint keeps it, so that later edits can be told from overrides."""
    return {key: str(value) for key, value in with_names(normalise(values), {}).items()}


def edits(
    values: Mapping[str, Any], asked: Config, checkpoint: Mapping[str, Any], is_own: bool
) -> dict[str, Any]:
    """The keys of a config that have changed since the run last read it, or wrote it."""
    now, stored = written_in(values), checkpoint["config"]
    before = written_in(stored) if is_own else checkpoint["written"]
    if before is None:  # the run did not record its file, so only a larger budget is surely an edit
        budget = {key: vars(asked.trainer)[key] or 0 for key in BUDGETS}
        changed = {key for key in BUDGETS if 0 < (stored[key] or 0) < budget[key]}
    else:
        changed = {key for key in now if now[key] != before.get(key)}
        changed -= {"run_dir", *(BY_MACHINE if is_own else ())}
    return {key: value for key, value in normalise(values).items() if key in changed}


def folder_of_config(path: Path) -> str | None:
    """The run that a config belongs to, if it is a run's own copy."""
    is_a_runs = path.name == CONFIG_FILE and path.with_name(CHECKPOINT_FILE).is_file()
    return str(path.parent) if is_a_runs else None
