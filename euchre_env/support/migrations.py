"""Stored files, brought from the format that they declare to today's. No other reader knows ages.

Three releases wrote format 1, so the step from it has to look at the contents.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from euchre_env import __version__
from euchre_env.errors import EuchreError

Stored = dict[str, Any]
FORMATS = {"weights": 2, "checkpoint": 2, "report": 1, "evaluation": 2}
HEADER: Stored = {"format": 1, "version": __version__}  # of the JSON that commands print
# What a run from before these config keys existed did, whatever their defaults are now.
_ADDED_KEYS = {
    "episode": "hand",
    "horizon": "episode",
    "eval_policy": "likeliest",
    "precision": "float32",
    "critic_warmup": 0.0,
    "double_dummy": True,
    "critic_hidden": [64, 64],
}


class Newer(EuchreError):
    """A file from a later release."""


def upgraded(kind: str, stored: Stored, path: Path) -> Stored:
    if stored["format"] > FORMATS[kind]:
        raise Newer(f"{path} is in format {stored['format']}, which is newer. Upgrade euchre-env.")
    if stored["format"] == 1:
        stored = _FROM_1[kind](stored, path)
    return stored | {"format": FORMATS[kind]}


def _weights(header: Stored, path: Path) -> Stored:
    """Only the folder of a run's policy said how it was measured, and whether it had finished."""
    if path.name != "policy.safetensors":
        return header
    if path.with_name("checkpoint.pt").exists() and not path.with_name("report.json").exists():
        header = {"progress": 0} | header
    with suppress(OSError, yaml.YAMLError, TypeError, KeyError):
        run = yaml.safe_load(path.with_name("config.yaml").read_bytes())
        if run["hidden"] == header["hidden"]:
            sample = run.get("eval_policy") == "sampled"
            return {"sample": sample, "learn": run["learn"], "rest": run["rest"]} | header
    return header


def _report(run: Stored, path: Path) -> Stored:
    """In place of an `identity`, the first two releases get their version of `pretrained`."""
    config = run["config"] = {"eval_partner": None} | run["config"]
    release = run.get("version", "0.2" if "episode" in config else "0.1")
    shipped = 1 if release.startswith("0.1") else 2
    implied = {key: value for key, value in _ADDED_KEYS.items() if key not in config}
    return {"identity": None, "shipped": shipped, "implied": implied} | run


def _checkpoint(run: Stored, path: Path) -> Stored:
    return {"written": None, "steps_descent": True, "mixes": [{}]} | _report(run, path)


def attributes_in(checkpoint: Stored, rank: int, held: Stored) -> Stored:
    """A rank's saved attributes, under the names of those that its algorithm has `held` so far.

    The built-in updates stepped `descent`, and a subclass could have an `optimizer` besides.
    """
    saved = dict(checkpoint["ranks"][rank % len(checkpoint["ranks"])])
    is_built_ins = "descent" in saved and "descent" not in held and "optimizer" in held
    if not (checkpoint.get("steps_descent") and is_built_ins):
        return saved
    stepped = saved.pop("descent")
    if isinstance(stepped, dict):  # the first two releases listed no inner layers
        stepped = stepped | {"inner": "all but the last"}
    renamed = [name for name in held if name not in saved and hasattr(held[name], "step")]
    if "optimizer" in saved:
        if not renamed:  # it is still the only one that is stepped
            return saved
        saved[renamed[0]] = saved["optimizer"]
    return saved | {"optimizer": stepped}


def _evaluation(about: Stored, path: Path) -> Stored:
    """A program was started for each deal. Agents and mixes had other draws, now unknown."""
    earlier = {"slow_lifetime": 1, "ask_again": False, "names_members": False}
    return about | earlier | {"data": {}, "on_error": "raise"}


def numbered_pairings(folder: Path) -> dict[tuple[str, ...], Path]:
    """A league's evaluations in format 1, by their agents' identities. They went by list order."""
    found = {}
    for path in folder.glob("*/evaluation.json"):
        if re.fullmatch(r"\d+-(against|beside)-\d+", path.parent.name):
            with suppress(ValueError, LookupError, TypeError):
                about = json.loads(path.read_bytes())
                seated = about["agent"], about["opponent"], about["partner"]
                found[tuple(filter(None, seated))] = path.parent
    return found


_FROM_1 = {
    "weights": _weights,
    "report": _report,
    "checkpoint": _checkpoint,
    "evaluation": _evaluation,
}


def deals_in(path: Path, deals: range, hand: np.dtype, number: Callable[[str], int]) -> Stored:
    """An evaluation's piece. In format 1 it was JSON, with totals, which go to its first deal."""
    if path.suffix == ".npz":
        with np.load(path) as arrays:
            return dict(arrays)
    piece = json.loads(path.read_bytes())
    games, hands = piece.pop("games"), []
    columns = {key: np.array(values) + 0 for key, values in piece.items()}
    for key in "events", "decisions", "illegal_moves", "seconds":
        columns[key] = np.multiply.outer(np.arange(len(deals)) == 0, columns[key])
    columns["usage"] = np.pad(columns["usage"], ((0, 0), (0, 1)))  # none was in the wrong form
    columns["errors"] = np.zeros_like(columns["decisions"])
    columns["hands_won"] = np.full((len(deals), 2), np.nan)
    for place, game in enumerate(map(json.loads, games)):
        row = int(game["title"].split()[1]) - deals.start
        for each in game["hands"]:
            moves = [*map(number, each["moves"]), *[-1] * hand["moves"].itemsize]
            replaced = sum(1 << move for move in each.get("replaced", ()))
            hands.append((row, place // len(deals), moves[: hand["moves"].itemsize], replaced))
    played = np.array(sorted(hands, key=lambda fields: fields[0]), hand)
    return columns | {"changes": np.zeros(len(columns["changes"]), bool), "played": played}
