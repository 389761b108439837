"""What a run is made with: each setting that names code or weights, by its content."""

import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from euchre_env.agents.identity import identity_of
from euchre_env.agents.loading import BUILT_IN
from euchre_env.agents.neural.shipped import FOLDER, shipped_file
from euchre_env.engine import Rules
from euchre_env.errors import EuchreError
from euchre_env.learn.algorithm import Setup
from euchre_env.learn.opponents import OWN
from euchre_env.learn.run.config import Config
from euchre_env.support.hashing import content_identity, file_hash
from euchre_env.support.plugins import named_class
from euchre_env.support.specs import parse_spec

Identity = dict[str, Any]  # by config key, with `baseline` for the last. A missing key is unknown.
_CODE = "algorithm", "network", "encoder"
_AGENTS = "opponents", "partner", "eval_partner", "rest", "baseline"


def identity_of_run(config: Config, setup: Setup) -> Identity:
    values, found = named_parts(config.flat()), Identity()
    for key in _CODE:
        found[key] = f"{values[key]}-v1"
        if ":" in values[key]:
            found[key] = content_identity(named_class(key, config.source(values[key]))[1])
    for key in filter(values.__contains__, _AGENTS):
        found[key] = _each(values[key], lambda name: identity_of(config.source(name), config.rules))
    if setup.start_from or not values["start_from"]:  # a resumed run has only its checkpoint's word
        found["start_from"] = setup.start_from and file_hash(setup.start_from)
    return found


def named_parts(values: Mapping[str, Any]) -> Identity:
    """The same keys, as a config gives them."""
    named = {key: values.get(key) for key in (*_CODE, *_AGENTS, "start_from")}
    if not named["eval_partner"]:  # so that runs from before it lack nothing
        del named["eval_partner"]
    rest = values["rest"] if values["learn"] != "all" else None
    return named | {"baseline": values["baselines"][-1], "rest": rest}


def recorded_identity(stored: Mapping[str, Any]) -> Identity:
    """A report's or a checkpoint's. Where it has none, only the built-in parts can be known."""
    if stored["identity"] is not None:
        return stored["identity"]
    values, shipped = stored["config"], stored["shipped"]
    rules = Rules.parse(values["rules"])

    def built_in(text: str) -> str:
        name, options = parse_spec(text)
        if name.lower() not in BUILT_IN or any(isinstance(v, str) for v in options.values()):
            raise LookupError
        # In those releases, the searches had the same version as their networks.
        today = identity_of(text, rules, shipped)
        return re.sub(r"^(search|adaptive)-v\d+", rf"\1-v{shipped}", today)

    named, found = named_parts(values), Identity()
    for key, value in named.items():
        with suppress(LookupError, EuchreError):
            if key in _AGENTS or value is None:
                found[key] = _each(value, built_in)
            elif key in _CODE and ":" not in value:
                found[key] = f"{value}-v1"
            elif value == "pretrained" and (file := shipped_file(rules, shipped)).parent == FOLDER:
                found[key] = file_hash(file)  # the only one that there was
    return found


def _each(named: Any, identify: Any) -> Any:
    """For an agent, a weighted mix, or None."""
    if isinstance(named, dict):
        mix = sorted([_each(name, identify), weight] for name, weight in named.items())
        return mix[0][0] if len(mix) == 1 else mix
    return named and (named.lower() if named.lower() in OWN else identify(named))


def changed_parts(earlier: Identity, now: Identity) -> list[str]:
    """Those known to differ. A part that changed before counts as what it last was."""
    return [k for k in now if k in earlier and str(earlier[k]).split(", then ")[-1] != str(now[k])]


def resumed_identity(earlier: Identity, now: Identity) -> Identity:
    """A part that changed in mid-run is neither the old one nor the new."""
    changed = [key for key in changed_parts(earlier, now) if key != "baseline"]
    for key in changed:
        warnings.warn(
            f"The run's {key} has changed since it began. Its report will name both.", stacklevel=1
        )
    both = {key: f"{earlier[key]}, then {now[key]}" for key in changed}
    return earlier | {"baseline": now["baseline"]} | both
