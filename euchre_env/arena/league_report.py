"""A league's standings as JSON, CSV and one HTML page that needs no other file."""

import base64
import io
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from euchre_env.arena.statistics import Estimate
from euchre_env.support.files import write_json, write_tables
from euchre_env.support.pages import element, page, table

Rows = list[dict[str, Any]]


def write_league(standings: dict[str, Any], folder: Path) -> None:
    write_json(folder / "league.json", standings)
    write_tables(folder, **{name: standings[name] for name in ("ratings", "results", "cross_play")})
    (folder / "report.html").write_text(_page(standings), encoding="utf-8")


def grid(standings: dict[str, Any], pairs: str, role: str) -> tuple[list[str], list[list[str]]]:
    """A header and rows of text, best agent first. Columns go by rank, as names can be long."""
    names = [row["agent"] for row in standings["ratings"]]
    cells = {
        (row["agent"], row[role]): str(Estimate(row["points_per_hand"], row["ci95"]))
        for row in standings[pairs]
    }
    return [f"{role}:", *(f"#{rank + 1}" for rank in range(len(names)))], [
        [f"#{rank} {agent}", *(cells.get((agent, other), "") for other in names)]
        for rank, agent in enumerate(names, 1)
    ]


def rating_rows(standings: dict[str, Any]) -> list[list[str]]:
    return [
        [
            row["agent"],
            str(Estimate(row["rating"], row["ci95"])),
            f"{1000 * row['seconds_per_decision']:.3g}",
        ]
        for row in standings["ratings"]
    ]


def _page(standings: dict[str, Any]) -> str:
    parts = [
        f"<p>{standings['deals']:,} duplicate deals for each pairing, seed {standings['seed']}. "
        "Figures are points a hand, with 95% intervals.</p>",
        "" if standings["complete"] else "<p><b>Stopped early: some pairings are missing.</b></p>",
        element("h2", "Ratings"),
        element(
            "p",
            "A difference between two ratings is about what one agent wins from the other. "
            f"Zero is {standings['anchor'] or 'the mean of the field'}.",
        ),
        _image(_ratings_plot(standings["ratings"]), "Ratings with their intervals"),
        table(["agent", "rating", "ms a decision"], rating_rows(standings)),
        "<h2>Head to head</h2><p>A cell is what its row's agent wins from its column's: blue for a "
        "gain, and red for a loss. The columns have the rows' numbers.</p>",
        _heat_map(standings, "results", "opponent"),
    ]
    if standings["cross_play"]:
        parts += [
            "<h2>Cross-play</h2><p>A cell is what its row's agent wins with its column's as a "
            f"partner, from a team of {standings['cross_play_opponent']}. An agent that needs its "
            "own kind does worse off the diagonal.</p>",
            _heat_map(standings, "cross_play", "partner"),
        ]
    return page(f"Euchre league: {standings['rules']}", parts)


def _image(figure: Figure, description: str) -> str:
    png = io.BytesIO()
    figure.savefig(png, dpi=110, bbox_inches="tight", metadata={"Software": None})
    encoded = base64.b64encode(png.getvalue()).decode()
    return f'<img alt="{description}" src="data:image/png;base64,{encoded}">'


def _ratings_plot(ratings: Rows) -> Figure:
    figure = Figure(figsize=(6.5, 0.8 + 0.35 * len(ratings)))
    axes, places = figure.subplots(), range(len(ratings))
    means, widths = ([row[key] or 0 for row in ratings] for key in ("rating", "ci95"))
    axes.errorbar(means, places, xerr=widths, fmt="o", capsize=4)
    axes.set_yticks(places, [row["agent"] for row in ratings], parse_math=False)
    axes.set(xlabel="points a hand", ylim=(len(ratings) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.3)
    return figure


def _heat_map(standings: dict[str, Any], pairs: str, role: str) -> str:
    names = [row["agent"] for row in standings["ratings"]]
    limit, colours = max([0.01, *(abs(row["points_per_hand"]) for row in standings[pairs])]), {}
    for row in standings[pairs]:
        share = row["points_per_hand"] / limit
        place = names.index(row["agent"]), names.index(row[role])
        colours[place] = f"hsl({210 if share > 0 else 10} 80% {100 - 30 * abs(share):.0f}%)"
    return table(*grid(standings, pairs, role), colours=colours)
