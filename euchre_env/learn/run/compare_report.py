"""A comparison of runs as files: JSON, CSV, and a figure for print."""

import io
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from euchre_env.support.files import write_files

Group = dict[str, Any]
# Okabe and Ito's colours, and a marker each, so that the lines differ in grey too.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
_MARKERS = "os^vDPX*"
_FIGURES = "points_per_hand", "ci95", "exploitability", "exploitability_ci95"


def comparable(groups: list[Group]) -> dict[tuple[str, str], list[Group]]:
    """By rules and baseline. Only figures that share both are on one scale."""
    parts = defaultdict(list)
    for group in groups:
        parts[group["rules"], group["baseline"]].append(group)
    return parts


def write_comparison(comparison: dict[str, Any], folder: Path) -> None:
    groups, x = comparison["groups"], comparison["x"]
    finals, curves, legs = [], [], []
    for group in groups:
        row = {"group": group["label"], "rules": group["rules"]}
        row |= {key: group[key] for key in ("baseline", "runs")}
        finals.append(row | {key: group[key] for key in ("hands", "deals", *_FIGURES)})
        curves += [row | point for point in group["curve"]]
        legs += [row | leg for leg in group.get("results", ())]
    files: dict[str, Any] = {"groups.csv": finals, "curves.csv": curves, "compare.json": comparison}
    files |= {"differences.csv": comparison["differences"], "suite.csv": legs}
    write_files(folder, files | (_drawn(comparable(groups), x) if curves else {}))


def _drawn(parts: dict[tuple[str, str], list[Group]], x: str) -> dict[str, bytes]:
    from matplotlib import rc_context  # slow to import, and needed only now
    from matplotlib.figure import Figure

    exact = any(group["exploitability"] is not None for part in parts.values() for group in part)
    with rc_context({"text.parse_math": False, "pdf.fonttype": 42, "font.size": 9}):
        height = max(3.6, *(0.6 + 0.19 * len(groups) for groups in parts.values()))
        figure = Figure(figsize=(5 + 3.5 * exact, height * len(parts)), layout="constrained")
        rows, legends = figure.subplots(len(parts), 1 + exact, squeeze=False), []
        for panels, ((rules, baseline), groups) in zip(rows, parts.items(), strict=True):
            _plot(panels[0], groups, x, *_FIGURES[:2])
            panels[0].axhline(0, color="grey", linewidth=0.6)
            panels[0].set(title=f"{rules}, against {baseline}")
            # Beside the panels, where no number or length of names can squeeze them.
            place = {"bbox_to_anchor": (1, 1), "bbox_transform": panels[-1].transAxes}
            legends.append(panels[0].legend(loc="upper left", frameon=False, **place))
            legends[-1].set(title="mean and 95% interval", in_layout=False)
            if exact and all(group["exploitability"] is None for group in groups):
                panels[1].remove()
            elif exact:
                _plot(panels[1], groups, x, *_FIGURES[2:])
                panels[1].set(title=f"{rules}, exact exploitability", yscale="log")
                panels[1].yaxis.set(major_formatter="{x:g}", minor_formatter="")
        files, extent = {}, [*figure.axes, *legends]
        for kind in "pdf", "png":
            data = io.BytesIO()
            figure.savefig(
                data, format=kind, dpi=200, bbox_inches="tight", bbox_extra_artists=extent
            )
            files[f"figure.{kind}"] = data.getvalue()
    return files


def _plot(axes: Any, groups: list[Group], x: str, name: str, interval: str) -> None:
    for number, group in enumerate(groups):
        columns = [[point[key] for key in (x, name, interval)] for point in group["curve"]]
        places, means, widths = np.array(columns, float).T
        colour, marker = _COLOURS[number % len(_COLOURS)], _MARKERS[number % len(_MARKERS)]
        runs = f"{group['runs']} runs" if group["runs"] > 1 else "1 run, no interval"
        label = f"{group['label'][-120:]} ({runs})"
        axes.plot(places, means, color=colour, marker=marker, markersize=3, label=label)
        low = np.maximum(means - widths, means / 10) if name == "exploitability" else means - widths
        axes.fill_between(places, low, means + widths, color=colour, alpha=0.15, linewidth=0)
    axes.set(xlabel=x, ylabel="points a hand")
    axes.xaxis.set_major_formatter("{x:,g}" if x == "minutes" else "{x:,.0f}")
    axes.locator_params(axis="x", nbins=5)
    axes.spines[["top", "right"]].set_visible(False)
