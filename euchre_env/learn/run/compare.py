"""Runs side by side: grouped by their settings, with intervals over seeds and deals."""

import json
from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from euchre_env.arena.result import label_of
from euchre_env.arena.statistics import Estimate, crossed_interval, mean_interval, over_runs
from euchre_env.engine import Array
from euchre_env.errors import EuchreError, one_of, printable
from euchre_env.learn.run.compare_report import write_comparison
from euchre_env.learn.run.config import normalise
from euchre_env.learn.run.folder import BY_DEAL_FILE, CONFIG_FILE, REPORT_FILE, read_report
from euchre_env.learn.run.identity import Identity, named_parts, recorded_identity
from euchre_env.learn.run.resuming import OPERATIONAL
from euchre_env.learn.run.suite_runs import Scored, suite_scores
from euchre_env.support.files import new_folder, user_path
from euchre_env.support.migrations import HEADER

MAX_PAIRED_GROUPS = 64  # the pairs grow as its square


class _Run(NamedTuple):
    folder: Path
    version: str
    seed: int
    settings: dict[str, Any]
    named: Identity  # its code, weights and agents, as the config gives them
    identity: Identity  # those of them whose content is known
    baseline: str
    deals: int
    hands: int
    points: Estimate
    by_deal: Array | None
    exploitability: float | None
    curve: list[dict[str, Any]]
    in_matches: bool  # earlier releases measured every run on single hands
    legs: Sequence[Scored] = ()  # on a suite

    def is_like(self, other: "_Run", keys: Sequence[str] = ()) -> bool:
        """In some keys, or else in all. Where either's content is unknown, the names must do."""
        known = self.identity.keys() & other.identity.keys()
        ours, theirs = (
            run.settings | run.named | {key: run.identity[key] for key in known}
            for run in (self, other)
        )
        if keys:  # and only figures that are on one scale can be pooled
            keys = [*keys, "rules", *(() if self.legs else ("baseline", "eval_partner"))]
            ours, theirs = ({key: each.get(key) for key in keys} for each in (ours, theirs))
        return ours == theirs and self.in_matches == other.in_matches


def compare(
    folders: Sequence[str | Path] | str | Path,
    out: str | Path | None = None,
    x: str = "hands",
    *,
    group_by: Sequence[str] | str = (),
    suite: str | None = None,
    share: float = 1,
    code: Sequence[str] = (),
    workers: int = 1,
) -> dict[str, Any]:
    """Group runs that differ only in seed, as `euchre compare` does.

    Args:
        folders: Sweeps, runs, or folders of runs.
        out: A new folder for the JSON, the CSV files and the figure. By default, none is written.
        x: `hands` or `minutes`, for the curves.
        group_by: Config keys. Runs that agree in these are one group, however else they differ.
        suite: Score each run on this suite, in place of its last baseline. Each group then has the
            mean over the suite's opponents or partners, and its `results` with each.
        share: As for `run_suite`, as is `workers`.
        code: For a suite, any networks or encoders of your own that runs use, as `file.py:Class`.

    Returns:
        The `groups`, each with its `settings`, its `identity`, its number of `runs`, and its
        `points_per_hand` against its last baseline. For up to 64 groups, `differences` has each
        pair that is on one scale. A `ci95` covers the seeds and the deals, and is None for a single
        run. `left_out` names any run that is not counted, and `unchecked` whatever an older report
        does not record.

    Raises:
        EuchreError: A folder holds no run, or no run has finished.
    """
    x = one_of("axis", x, ("hands", "minutes"))
    runs, left_out = [], list[dict[str, str]]()
    for folder in _run_folders([folders] if isinstance(folders, str | Path) else folders):
        try:
            runs.append(_read(folder))
        except EuchreError as error:
            left_out.append({"run_dir": str(folder), "reason": str(error)})
    if not runs:
        reasons = "".join(f"\n{row['run_dir']}: {row['reason']}" for row in left_out)
        raise EuchreError(f"There is no finished run to compare.{reasons}")

    keys = [*normalise(dict.fromkeys([group_by] if isinstance(group_by, str) else group_by))]
    known = {key for run in runs for key in run.settings}
    for key in keys:
        one_of("key to group by", key, sorted(known))
    if suite is not None:
        runs = [_on_suite(run, suite, share, code, workers) for run in runs]
    alike = _grouped(runs, left_out, keys)
    groups = [_group(members, x) for members in alike]
    others = _label(groups, keys)
    comparison = {**HEADER, "x": x, "groups": groups}
    comparison |= {
        "suite": suite and runs[0].baseline,
        "also_differ_in": others,
        "left_out": left_out,
    }
    comparison["differences"] = [
        {"first": one["label"], "second": other["label"], "rules": one["rules"]}
        | {"baseline": one["baseline"], **_estimate_points(ours, theirs)}
        for (one, ours), (other, theirs) in combinations(zip(groups, alike, strict=True), 2)
        if len(groups) <= MAX_PAIRED_GROUPS
        if (one["rules"], one["baseline"]) == (other["rules"], other["baseline"])
    ]
    comparison["unchecked"] = [
        {"run_dir": str(run.folder), "parts": [k for k in run.named if k not in run.identity]}
        for run in runs
        if run.named.keys() - run.identity.keys()
    ]
    if out is not None:
        write_comparison(comparison, new_folder(Path(out), Path(), "Choose another folder."))
    return comparison


def _on_suite(run: _Run, name: str, share: float, code: Sequence[str], workers: int) -> _Run:
    title, legs = suite_scores(run.folder, name, share, code, workers)
    mean, deals = np.mean([leg.points.mean() for leg in legs]), sum(len(leg.points) for leg in legs)
    # Each leg counts alike in the mean, so the luck of its deals is scaled to suit.
    luck = [(leg.points - leg.points.mean()) * deals / len(legs) / len(leg.points) for leg in legs]
    points, by_deal = Estimate(float(mean), None), mean + np.concatenate(luck)
    run = run._replace(points=points, by_deal=by_deal, deals=deals)
    return run._replace(baseline=title, legs=legs, curve=[], in_matches=False)


def _grouped(runs: list[_Run], left_out: list[dict[str, str]], keys: list[str]) -> list[list[_Run]]:
    """A run that could belong to several groups joins none of them."""
    groups: list[list[_Run]] = []
    for run in sorted(runs, key=lambda run: -len(run.identity)):
        fits = [group for group in groups if run.is_like(group[0], keys)]
        fits = fits if len(fits) == 1 else [g for g in fits if g[0].identity == run.identity]
        if not fits:
            groups.append([run])
        elif twin := next(
            (each for each in fits[0] if each.seed == run.seed and run.is_like(each)), None
        ):
            reason = f"It has the settings and the seed of {twin.folder}."
            left_out.append({"run_dir": str(run.folder), "reason": reason})
        else:
            fits[0].append(run)
    return groups


def _run_folders(folders: Sequence[str | Path]) -> list[Path]:
    found: dict[Path, Path] = {}
    for folder in map(user_path, folders):
        files = [
            file
            for depth in ("", "*/", "*/*/")
            for name in (REPORT_FILE, CONFIG_FILE)
            for file in folder.glob(depth + name)
        ]
        if not files:
            raise EuchreError(f"There is no run in {folder}. Name a run's folder, or a sweep's.")
        found |= {file.parent.resolve(): file.parent for file in sorted(files)}
    return list(found.values())


def _read(folder: Path) -> _Run:
    if not (report := read_report(folder)):
        raise EuchreError("It has not finished.")
    if not report.get("complete", True):
        raise EuchreError("It was stopped before its budget was spent.")
    try:
        config = report["implied"] | report["config"] | {"processes": report["processes"]}
        named, baseline = named_parts(config), config.pop("baselines")[-1]
        result = report["results"][baseline]
        points = Estimate(float(result["points_per_hand"]), result["ci95"])
        beside = "".join(f", beside {label_of(partner)}" for partner in result["agents"][2:])
        curve = [
            {"hands": point["hands"], "minutes": point["seconds"] / 60, **point[baseline]}
            | {key: point[key] for key in ["exploitability"] if key in point}
            for point in report["curve"]
        ]
        return _Run(
            folder,
            report["version"],
            config.pop("seed"),
            {key: value for key, value in config.items() if key not in OPERATIONAL},
            named,
            recorded_identity(report),
            label_of(result["agents"][1]) + beside * bool(config["eval_partner"]),
            result["deals"],
            report["hands"],
            points,
            _by_deal(folder, points.mean),
            report.get("exploitability"),
            curve,
            result["episode"] == "match",
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        raise EuchreError(f"Its {REPORT_FILE} is damaged.") from None


def _by_deal(folder: Path, mean: float) -> Array | None:
    """None if the run has no such file, or one that is not its report's."""
    with suppress(OSError, ValueError, EOFError):
        by_deal = np.load(folder / BY_DEAL_FILE).astype(float)
        return by_deal if abs(by_deal.mean() - mean) < 1e-6 else None
    return None


def _group(runs: list[_Run], x: str) -> dict[str, Any]:
    first, rules = runs[0], runs[0].settings["rules"]
    pooled = [key for key in first.settings if not all(run.is_like(first, [key]) for run in runs)]
    group: dict[str, Any] = {
        "settings": {key: value for key, value in first.settings.items() if key not in pooled},
        "identity": {key: value for key, value in first.identity.items() if key not in pooled},
        "pooled_over": pooled,
        "versions": sorted({run.version for run in runs}),
        "rules": rules if isinstance(rules, str) else rules[0],
        "baseline": runs[0].baseline,
        "in_matches": runs[0].in_matches,
        "runs": len(runs),
        "run_dirs": [str(run.folder) for run in runs],
        "seeds": [run.seed for run in runs],
        "hands": round(np.mean([run.hands for run in runs])),
        "deals": min(run.deals for run in runs),
        "by_run": [run.points.mean for run in runs],
        **_estimate_points(runs),
        **_estimate_exploitability([run.exploitability for run in runs]),
    }
    if first.legs:
        results = [_leg([*legs]) for legs in zip(*(run.legs for run in runs), strict=True)]
        return group | {"rules": first.legs[0].rules, "results": results, "curve": []}
    # Each run's curve is read at the first one's points, as far as every run reaches.
    places = [[point[x] for point in run.curve] for run in runs]
    low, high = max(each[0] for each in places), min(each[-1] for each in places)
    marks = sorted({float(np.clip(place, low, high)) for place in places[0]})
    group["curve"] = [{x: mark} for mark in marks]
    for point in group["curve"]:
        means, widths, exact = (
            [
                np.interp(point[x], at, np.array([p.get(name) for p in run.curve], float))
                for run, at in zip(runs, places, strict=True)
            ]
            for name in ("points_per_hand", "ci95", "exploitability")
        )
        point |= {
            "points_per_hand": float(np.mean(means)),
            "ci95": _cautious_ci95([(means, widths)]),
        }
        point |= _estimate_exploitability(exact)
    return group


def _leg(runs: list[Scored]) -> dict[str, Any]:
    """One of a suite's opponents or partners, over a group's runs."""
    row = runs[0].about | {"match_win_rate": None, "match_ci95": None}
    row["points_per_hand"], row["ci95"] = crossed_interval(np.array([run.points for run in runs]))
    if row["matches"]:
        wins = np.array([run.wins for run in runs])
        row["match_win_rate"], row["match_ci95"] = crossed_interval(wins)
    return row


def _estimate_points(*groups: list[_Run]) -> dict[str, Any]:
    """A group's mean, or the first group's less the second's."""
    points = [list(zip(*(run.points for run in runs), strict=True)) for runs in groups]
    mean = np.mean(points[0][0]) - sum(np.mean(means) for means, _ in points[1:])
    tables = [[run.by_deal for run in runs if run.by_deal is not None] for runs in groups]
    if paired := list(map(len, tables)) == list(map(len, groups)):
        deals = min(len(row) for table in tables for row in table)
        ci95 = crossed_interval(*(np.array([row[:deals] for row in t]) for t in tables)).ci95
    else:
        ci95 = _cautious_ci95(points)
    return {"points_per_hand": float(mean), "ci95": ci95, "paired": paired}


def _cautious_ci95(groups: Sequence[Sequence[Any]]) -> float | None:
    """From each group's runs' means and intervals alone, as if they shared all of their luck."""
    if any(len(means) < 2 or np.isnan(np.array(widths, float)).any() for means, widths in groups):
        return None
    return over_runs([means for means, _ in groups], sum(np.mean(widths) for _, widths in groups))


def _estimate_exploitability(by_run: Any) -> dict[str, float | None]:
    """It is exact for each run, so only the seeds vary."""
    values = np.array(by_run, float)
    mean, ci95 = (None, None) if np.isnan(values).any() else mean_interval(values)
    return {"exploitability": mean, "exploitability_ci95": ci95}


def _label(groups: list[dict[str, Any]], keys: list[str]) -> list[str]:
    """Name each group by the few keys that tell it apart. Return the others that differ."""
    settings = [
        group["settings"] | {k: group[k] for k in ("baseline", "in_matches")} for group in groups
    ]
    for key in dict.fromkeys(key for group in groups for key in group["identity"]):
        # Parts of one name may differ in content, and parts of one content in name.
        pairs = [
            (each.get(key), g["identity"].get(key))
            for each, g in zip(settings, groups, strict=True)
        ]
        for each, (name, content) in zip(settings, pairs, strict=True):
            each[key] = name = next(n for n, c in pairs if (c == content if content else n == name))
            if any(n == name and c != content for n, c in pairs):
                each[key] = f"{name} [{content or 'content unknown'}]"

    def kinds(keys: list[str]) -> int:
        return len({json.dumps([each.get(key) for key in keys]) for each in settings})

    telling, others = [*keys] or ["algorithm"], []
    for key in dict.fromkeys(key for each in settings for key in each):
        if kinds([*telling, key]) > kinds(telling):
            telling.append(key)
        elif (
            key not in (*telling, "in_matches")
            and len({str(each[key]) for each in settings if key in each}) > 1
        ):
            others.append(key)
    for group, each in zip(groups, settings, strict=True):
        group["label"] = printable(", ".join(f"{k}={each[k]}" for k in telling if k in each))
        group["baseline"] = each["baseline"] + ", in matches" * group["in_matches"]
    return others
