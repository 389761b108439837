"""The errors that bad input raises, and the checks that word them."""

import difflib
import math
import re
import reprlib
from collections.abc import Iterable
from numbers import Integral

# Control codes, line separators, overrides of the text's direction, and halves of a character.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class EuchreError(ValueError):
    """Bad input. The message names the cause and the fix, and is all the command line shows."""

    culprit = ""  # the name of the agent, if its own code is at fault


class IllegalActionError(EuchreError):
    """A move that the rules do not allow now. The game is unchanged."""


class HouseRuleError(EuchreError):
    """A house rule that cannot be. A form shows `reason` beside the field for `keyword`."""

    keyword = reason = ""

    def about(self, keyword: str, reason: str) -> "HouseRuleError":
        self.keyword, self.reason = keyword, reason
        return self


class RowError(EuchreError, IndexError):
    """A row that a batch does not have."""


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is no `kind`, and suggest the nearest real one or else list them all."""
    choices = {choice.lower(): choice for choice in known}
    advice = f"Choose from: {', '.join(choices.values())}."
    for nearest in difflib.get_close_matches(str(name)[:100].lower(), choices, n=1):
        advice = f"Did you mean {choices[nearest]!r}?"
    return f"Unknown {kind} {reprlib.repr(name)}. {advice}"


def printable(text: str) -> str:
    """Someone else's text, with anything that could drive a terminal written as an escape."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def printable_lines(text: object) -> str:
    return "\n".join(map(printable, str(text).split("\n")))


def one_of(kind: str, value: object, choices: Iterable[str]) -> str:
    """Return the choice that `value` spells, in any letter case."""
    spelt = str(value).strip().lower().replace("-", "_")
    if spelt not in choices:
        raise EuchreError(unknown(kind, value, choices))
    return spelt


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """Return `value` as an int, if it is one from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise EuchreError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {reprlib.repr(value)}."
        )
    return int(value)


def true_or_false(name: str, value: object) -> bool:
    if type(value).__name__ not in ("bool", "bool_"):  # NumPy's too, without importing it
        raise EuchreError(f"{name} must be true or false, not {reprlib.repr(value)}.")
    return bool(value)


def positive_number(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < math.inf:
        raise EuchreError(f"{name} must be a number above 0, not {reprlib.repr(value)}.")
    return float(value)
