"""The networks that come with the package: one for each preset, and one for house rules."""

import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path

from euchre_env.agents.loading import POLICY_FILE
from euchre_env.agents.neural.encoder import Encoder
from euchre_env.agents.neural.policy import PolicyAgent, load_policy
from euchre_env.agents.neural.weights import PolicyCard, read_policy
from euchre_env.engine.core.state import Array, copy_rows
from euchre_env.engine.rules import HOUSE_RULES, PRESETS, Rules, same_deal
from euchre_env.engine.view_batch import ViewBatch, records_of
from euchre_env.errors import EuchreError, true_or_false, whole_number
from euchre_env.support.files import user_path
from euchre_env.support.specs import parse_spec

FOLDER = Path(__file__).parents[1] / "shipped"  # released configs name this path in `start_from`
VERSIONS = {1: FOLDER, 2: FOLDER / "v2", 3: FOLDER / "v3"}  # each has only what it changed
LATEST = max(VERSIONS)
HOUSE = VERSIONS[3] / "house.safetensors"  # for four players, with any deck
# It was measured to be the stronger when one of these departs from the nearest preset.
_ITS_RULES = {"bidding", "canadian_loner", "deck", "euchre_points"}


def load_pretrained(
    rules: Rules,
    seed: int | None,
    sample: bool = False,
    see_score: bool = True,
    version: int = LATEST,
) -> PolicyAgent:
    """Without `see_score`, it is shown every hand as if at 0-0."""
    path = shipped_files(rules, version)[0]
    trained = read_policy(path)[0].rule_sets[0]
    if version >= 3 and rules.seats == 4:
        if strange := rules.house_rules and _outside_range(rules):
            warnings.warn(f"pretrained was not trained for {strange}, in {rules}.", stacklevel=1)
    elif _differences(trained, rules):
        warnings.warn(
            f"pretrained was trained for {trained}, and is playing {rules}.", stacklevel=1
        )
    shipped = load_policy(path, trained, seed)
    encoder = type(shipped.encoder)(rules)
    if not true_or_false("see_score", see_score):
        encoder = _Blind(encoder)
    return PolicyAgent(rules, seed, encoder, shipped.forward, sample)


def policy_file(
    name: str, rules: Rules, fits: Callable[[PolicyCard], bool] = lambda card: True
) -> Path:
    """The file for a run's folder or a path, whether or not it exists.

    For `pretrained`, it is the latest network that `fits`, unless the name gives a version.
    """
    if name.partition(":")[0].lower() == "pretrained":
        if ":" in name:
            options = parse_spec(name)[1]
            if list(options) != ["version"]:
                raise EuchreError(f"Cannot start from {name}. Write pretrained:version=N.")
            return shipped_files(rules, options["version"])[0]
        paths = shipped_files(rules)
        return next((path for path in paths if fits(read_policy(path)[0])), paths[-1])
    path = user_path(name)
    return path / POLICY_FILE if path.is_dir() else path


def shipped_files(rules: Rules, version: int = LATEST) -> list[Path]:
    """The networks for some rules, from one version back to the first."""
    version = whole_number("version", version, 1, LATEST)
    paths, preset = [], _nearest_preset(rules)
    needs_house = not preset or _differences(preset, rules) & _ITS_RULES
    if version >= 3 and rules.seats == 4 and needs_house:
        paths.append(HOUSE)
    if preset:
        paths += [VERSIONS[n] / f"{preset.name}.safetensors" for n in range(version, 0, -1)]
    if not paths:
        raise EuchreError(
            f"No shipped network can read the deck of {rules}. "
            f"Train one, and name its folder: euchre train --set rules={rules}"
        )
    return [path for path in paths if path.exists()]


def has_shipped(rules: Rules) -> bool:
    return rules.seats == 4 or _nearest_preset(rules) is not None


@cache
def _nearest_preset(rules: Rules) -> Rules | None:
    """House rules can bring a game nearer to another preset than to the one it is named after."""
    presets = [preset for preset in map(Rules.preset, PRESETS) if same_deal(preset, rules)]
    presets.sort(key=lambda preset: (len(_differences(preset, rules)), preset.name != rules.name))
    return presets[0] if presets else None


def _differences(first: Rules, second: Rules) -> set[str]:
    return {key for key in HOUSE_RULES if getattr(first, key) != getattr(second, key)}


@cache
def _outside_range(rules: Rules) -> str:
    """Any house rule with a value beyond those that the network for house rules learned under."""
    trained = read_policy(HOUSE)[0].rule_sets
    for key in HOUSE_RULES:
        value, known = getattr(rules, key), [getattr(each, key) for each in trained]
        if not (min(known) <= value <= max(known) if isinstance(value, int) else value in known):
            return f"{key}={value}"
    return ""


class _Blind(Encoder):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__(encoder.rules)
        self._encoder = encoder

    def features(self, views: ViewBatch) -> Array:
        return self.encode(views)[0]

    def encode(self, views: ViewBatch) -> tuple[Array, Array]:
        records = copy_rows(records_of(views), slice(None))
        records["score"] = 0
        return self._encoder.encode(ViewBatch(views.rules, records))
