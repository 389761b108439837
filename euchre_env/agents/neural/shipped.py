"""Which of the networks in the package plays which rules, in each version of `pretrained`."""

from collections.abc import Container
from functools import cache
from pathlib import Path

from euchre_env.engine import Rules
from euchre_env.engine.rules import CHOICES, HOUSE_RULES, MAX_TARGET, PRESETS, never_paid, same_deal
from euchre_env.errors import EuchreError, whole_number

FOLDER = Path(__file__).parents[1] / "shipped"  # released configs name this path in `start_from`
VERSIONS = {1: FOLDER} | {n: FOLDER / f"v{n}" for n in (2, 3, 4)}  # each has only what it changed
LATEST = max(VERSIONS)

Ranges = dict[str, Container[object]]  # by house rule, the values besides a preset's own
_EITHER = False, True
_MINOR: Ranges = {
    "target": range(1, MAX_TARGET + 1),
    "discard_upcard": _EITHER,
    "go_alone": _EITHER,
    "loner_lead": CHOICES["loner_lead"],
    "defend_alone": CHOICES["defend_alone"],
    "lone_march_points": range(3, 7),
    **dict.fromkeys(["lone_defence_points", "loner_euchred_points"], range(1, 7)),
    "super_euchre_points": range(1, 7),
}
_STUCK: Ranges = _MINOR | {"stick_the_dealer": _EITHER}
_SCORING: Ranges = {
    "scoring": CHOICES["scoring"],
    "march_points": range(2, 6),
    "euchre_points": range(1, 4),
}
_HOUSE: Ranges = _STUCK | {
    "bidding": CHOICES["bidding"],
    "canadian_loner": _EITHER,
    "deck": ("AKQJT9", "AKQJT98", "AKQJT987"),
    "euchre_points": range(1, 7),
    "march_points": range(2, 6),
    "lone_march_points": range(3, 9),
}
# Each network of the latest version, with its preset and the house rules that it was measured to
# play better than `heuristic` does. The first that covers some rules was the stronger under them.
_NETWORKS: dict[str, tuple[str, Ranges]] = {
    "standard": ("standard", _STUCK),
    "four_player": ("four_player", _MINOR),
    "house": ("standard", _HOUSE),
    "six_player": (
        "six_player",
        _STUCK | {"bidding": CHOICES["bidding"], "euchre_points": range(3, 7)},
    ),
    "six_house": ("six_player", _HOUSE | {"euchre_points": range(2, 5)}),
    "three_player": ("three_player", _MINOR | _SCORING),
    "cutthroat": ("cutthroat", _STUCK | _SCORING),
    "three_house": ("cutthroat", _HOUSE | {"euchre_points": range(1, 4)}),
    "two_player": ("two_player", _MINOR | _SCORING | {"euchre_points": range(2, 5)}),
    "tiny": ("tiny", {"target": _MINOR["target"]}),
}
# Version 3 plays its network for house rules when one of these departs from the nearest preset.
_HOUSE_RULES_OF_3 = {"bidding", "canadian_loner", "deck", "euchre_points"}


def shipped_file(rules: Rules, version: int = LATEST) -> Path:
    """The network that plays some rules."""
    version = whole_number("version", version, 1, LATEST)
    advice = f"Use heuristic, or train a network: euchre train --set rules={rules}"
    if version < LATEST:
        name = _earlier_choice(rules, version)
    elif not (name := _choice(rules)) and (readers := _readers(rules)):
        beyond = min((_beyond(each, rules) for each in readers), key=len)
        raise EuchreError(f"pretrained may play badly with {' and '.join(beyond)}. {advice}")
    if not name:
        raise EuchreError(f"No shipped network can read the deck of {rules}. {advice}")
    return _file(name, version)


def has_shipped(rules: Rules) -> bool:
    return _choice(rules) is not None


def starting_files(rules: Rules) -> list[Path]:
    """The latest networks that can read some rules, and so learn them, from the likeliest down."""
    names = sorted(_readers(rules), key=lambda name: len(_beyond(name, rules)))
    return [_file(name, LATEST) for name in names] or [shipped_file(rules)]


def _file(name: str, version: int) -> Path:
    paths = (VERSIONS[n] / f"{name}.safetensors" for n in range(version, 0, -1))
    return next(filter(Path.exists, paths))


@cache
def _choice(rules: Rules) -> str | None:
    return next((name for name in _readers(rules) if not _beyond(name, rules)), None)


def _readers(rules: Rules) -> list[str]:
    return [
        name
        for name, (preset, ranges) in _NETWORKS.items()
        if same_deal(Rules.preset(preset), rules, any_deck="deck" in ranges)
    ]


def _beyond(name: str, rules: Rules) -> list[str]:
    preset, ranges = _NETWORKS[name]
    changed = _differences(Rules.preset(preset), rules)
    beyond = [key for key in changed if getattr(rules, key) not in ranges.get(key, ())]
    if "deck" in ranges:  # it reads the rules, and never met a price that no euchre pays
        beyond += [key for key in never_paid(rules) if key in rules.house_rules]
    return [f"{key}={getattr(rules, key)}".lower() for key in dict.fromkeys(beyond)]


@cache
def _earlier_choice(rules: Rules, version: int) -> str | None:
    """House rules can bring a game nearer to another preset than to the one it is named after."""
    presets = [preset for preset in map(Rules.preset, PRESETS) if same_deal(preset, rules)]
    presets.sort(key=lambda preset: (len(_differences(preset, rules)), preset.name != rules.name))
    needs_house = not presets or _HOUSE_RULES_OF_3.intersection(_differences(presets[0], rules))
    if version == 3 and rules.seats == 4 and needs_house:
        return "house"
    return presets[0].name if presets else None


def _differences(first: Rules, second: Rules) -> list[str]:
    return [key for key in HOUSE_RULES if getattr(first, key) != getattr(second, key)]
