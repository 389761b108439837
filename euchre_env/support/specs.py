"""The `name:key=value,key=value` text that names rules and agents, and `{name: weight}`."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import yaml

from euchre_env.errors import EuchreError

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Dotted(float):
    """A number such as 20.000, in which the point may be meant to group thousands."""


def parse_spec(spec: str) -> tuple[str, dict[str, Any]]:
    """Split a spec into its name and options. Brackets keep a nested spec's commas together."""
    name, *rest = re.split(r":\s*(?=[\w-]+\s*=)", spec.strip(), maxsplit=1)
    options: dict[str, Any] = {}
    for option in re.split(r",(?![^()]*\))", rest[0]) if rest else []:
        key, equals, value = (part.strip() for part in option.partition("="))
        if not equals or not value:
            raise EuchreError(f"Cannot read {option!r} in {spec!r}. Write options as key=value.")
        if key in options:
            raise EuchreError(f"{key!r} is given twice in {spec!r}. Keep one.")
        options[key] = parse_value(value)
    return name, options


def parse_weights(text: str) -> list[tuple[str, Any]]:
    """A YAML mapping's pairs. A name with no weight has 1."""
    with suppress(yaml.YAMLError, TypeError, AttributeError, RecursionError):
        pairs = getattr(yaml.compose(text, yaml.BaseLoader), "value", ())
        # YAML would read `{a:1}` as a name with no weight.
        if not any(re.search(r":[\d.]+$", name.value) for name, _ in pairs):
            return [(name.value, parse_value(weight.value or "1")) for name, weight in pairs]
    raise EuchreError(
        f"Cannot read the mix {text!r}. Write it as {{simple: 1, heuristic: 3}}, with a space "
        "after each colon, and quotes round a name that has a comma."
    )


def weights_text(pairs: Iterable[tuple[str, float]]) -> str:
    def quoted(name: str) -> str:
        return name if re.fullmatch(r"[\w./][\w./:=-]*", name) else json.dumps(name)

    return "{" + ", ".join(f"{quoted(name)}: {weight:g}" for name, weight in pairs) + "}"


def parse_value(text: str) -> bool | int | float | str:
    """Read an option's value as a boolean or a number where it is one."""
    if text.startswith("(") and text.endswith(")"):
        return text[1:-1]
    for number in (int, Dotted if re.fullmatch(r"[1-9]\d{0,2}\.000", text) else float):
        with suppress(ValueError):
            return number(text)
    return _BOOLEANS.get(text.lower(), text)


def refuse_thousands(text: str, are_widths: bool = True) -> None:
    """In a list, where 1,024 would be read as two numbers. No layer is as narrow as in 1,280."""
    pattern = r"\d+,0\d\d" + r"|[1-4],\d{3}" * are_widths
    if found := re.search(rf"(?<![\w.])({pattern})(?![\w.])", text):
        raise EuchreError(
            f"the comma in {found[0]} would split it in two. Write {found[0].replace(',', '')}, "
            "or put a space after the comma"
        )
