"""A league's standings as JSON, CSV and one HTML page that needs no other file."""

import base64
import io
import json
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from euchre_env.arena.result import BIDS_HEADER, bid_rows, part_rows
from euchre_env.arena.statistics import Estimate
from euchre_env.engine import Action, View
from euchre_env.envs.rendering.captions import move_in_words
from euchre_env.review.page import STYLE, costly_move, folded
from euchre_env.support.files import write_files
from euchre_env.support.pages import element, page, percent, table

Row = dict[str, Any]
STANDINGS_FILE = "league.json"
RATINGS_HEADER = ["agent", "place", "rating", "ms a decision"]
PLACES = "A place such as 2-4 is a tie: the deals cannot tell which of those it has (95%)."
POINTS, SYNERGY = ("points_per_hand", "ci95"), ("synergy", "synergy_ci95")


def write_league(standings: Row, folder: Path) -> None:
    tables = {f"{name}.csv": standings[name] for name in ("ratings", "results", "cross_play")}
    write_files(folder, {STANDINGS_FILE: standings, "report.html": _page(standings), **tables})


def grid(
    standings: Row, pairs: str, role: str, figures: tuple[str, str] = POINTS
) -> tuple[list[str], list[list[str]]]:
    """A header and rows of text, best agent first. Columns go by rank, as names can be long."""
    names = [row["agent"] for row in standings["ratings"]]
    cells = {(row["agent"], row[role]): _text(row, figures) for row in standings[pairs]}
    return [f"{role}:", *(f"#{rank + 1}" for rank in range(len(names)))], [
        [f"#{rank} {agent}", *(cells.get((agent, other), "") for other in names)]
        for rank, agent in enumerate(names, 1)
    ]


def rating_rows(standings: Row) -> list[list[str]]:
    return [
        [row["agent"], _place(entrant), _text(row, ("rating", "ci95")), _speed(row)]
        for row, entrant in zip(standings["ratings"], standings["entrants"], strict=True)
    ]


def faults(entrant: Row) -> str:
    return (
        f"{entrant['illegal_moves']:,} illegal answers and {entrant['errors']:,} errors in "
        f"{entrant['decisions']:,} decisions"
    )


def _text(row: Row, figures: tuple[str, str] = POINTS) -> str:
    mean, ci95 = (row[name] for name in figures)
    return f"{mean:+.3f} ± ?" if ci95 is None else str(Estimate(mean, ci95))


def _place(entrant: Row) -> str:
    return "-".join(map(str, dict.fromkeys(entrant["places"])))


def _speed(row: Row) -> str:
    return f"{1000 * row['seconds_per_decision']:.3g}"


def _page(standings: Row) -> str:
    zero = standings["anchor"] or "the mean of the field"
    parts = [
        f"<p>{standings['deals']:,} duplicate deals for each pairing, seed {standings['seed']}. "
        "Figures are points a hand, with 95% intervals.</p>",
        "" if standings["complete"] else "<p><b>Stopped early: some pairings are missing.</b></p>",
        *(
            folded(f"Withdrawn: {row['agent']}", element("pre", row["reason"]))
            for row in standings["withdrawn"]
        ),
        element("h2", "Ratings"),
        element(
            "p",
            "A difference between two ratings is about what one agent wins from the other. "
            f"Zero is {zero}. {PLACES}",
        ),
        _ratings_plot(standings["ratings"]),
        table(RATINGS_HEADER, rating_rows(standings)),
        "<h2>Head to head</h2><p>A cell is what its row's agent wins from its column's: blue for a "
        "gain, and red for a loss. The columns have the rows' numbers.</p>",
        _heat_map(standings, "results", "opponent", POINTS),
        *(_cross_play(standings) if standings["cross_play"] else ()),
        element("h2", "The entrants"),
        *(_entrant(standings, entrant) for entrant in standings["entrants"]),
    ]
    return page(f"Euchre league: {standings['rules']}", parts, STYLE)


def _cross_play(standings: Row) -> list[str]:
    cells = {(row["agent"], row["partner"]): row for row in standings["cross_play"]}
    parts = [
        "<h2>Cross-play</h2><p>Each row's agent had each column's as its partner, against a team "
        "of heuristic. A cell is that pair's result, less the mean of the two agents' own teams. "
        "So 0 is what their strengths alone would lead you to expect, and a loss means that they "
        "do not understand each other.</p>"
    ]
    if pairs := [pair for pair in cells if pair[0] != pair[1]]:
        first, second = pair = min(pairs, key=lambda pair: cells[pair]["synergy"])
        own = [cells[name, name]["points_per_hand"] for name in pair]
        example = (
            f"For example, a team of {first} scores {own[0]:+.3f}, and a team of {second} "
            f"{own[1]:+.3f}, so the mean is {sum(own) / 2:+.3f}. Together they score "
            f"{cells[pair]['points_per_hand']:+.3f}, so the cell is {_text(cells[pair], SYNERGY)}."
        )
        parts.append(element("p", example))
    plain = _heat_map(standings, "cross_play", "partner", POINTS)
    synergies = _heat_map(standings, "cross_play", "partner", SYNERGY)
    return [*parts, synergies, folded("Each pair's own result", plain)]


def _entrant(standings: Row, entrant: Row) -> str:
    own = [row for row in standings["results"] if row["agent"] == entrant["agent"]]
    own.sort(key=lambda row: row["points_per_hand"])
    results = [[row["opponent"], _text(row), percent(row["hands_won"])] for row in own]
    parts = [
        element("p", f"It took {_speed(entrant)} ms a decision, and had {faults(entrant)}."),
        table(["against", "points a hand", "hands won"], results),
        table(BIDS_HEADER, bid_rows(entrant["by_position"])),
    ]
    if breakdown := entrant["breakdown"]:
        baseline = breakdown["baseline"]
        lead = f"Against heuristic: what {baseline} scores, and what moving otherwise gained."
        parts += [element("p", lead), table(["part", "points a hand"], part_rows(breakdown))]
        parts += [_costly(move, baseline) for move in breakdown["costliest"]]
    return folded(f"{entrant['agent']}: place {_place(entrant)}", "".join(parts))


def _costly(move: Row, baseline: str) -> str:
    view = View.from_json(move["view"])
    made, usual = Action.parse(move["move"]), Action.parse(move["baseline_move"])
    names = [f"Seat {seat}" for seat in range(view.rules.seats)]
    heading = (
        f"In seat {view.seat} it chose to {move_in_words(view, made)}, "
        f"where {baseline} would {move_in_words(view, usual)}."
    )
    cost = f"That cost {-move['points']:.2f} points, in deal {move['deal']}."
    record = folded("As a game record", element("pre", json.dumps(move["position"])))
    return costly_move(view, made, usual, names, heading, cost) + record


def _ratings_plot(ratings: list[Row]) -> str:
    figure = Figure(figsize=(6.5, 0.8 + 0.35 * len(ratings)))
    axes, places = figure.subplots(), range(len(ratings))
    means, widths = ([row[key] or 0 for row in ratings] for key in ("rating", "ci95"))
    axes.errorbar(means, places, xerr=widths, fmt="o", capsize=4)
    axes.set_yticks(places, [row["agent"][-40:] for row in ratings], parse_math=False)
    axes.set(xlabel="points a hand", ylim=(len(ratings) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.3)
    figure.savefig(png := io.BytesIO(), dpi=110, bbox_inches="tight", metadata={"Software": None})
    encoded = base64.b64encode(png.getvalue()).decode()
    return f'<img alt="Ratings with their intervals" src="data:image/png;base64,{encoded}">'


def _heat_map(standings: Row, pairs: str, role: str, figures: tuple[str, str]) -> str:
    names = [row["agent"] for row in standings["ratings"]]
    limit, colours = max([0.05, *(abs(row[figures[0]]) for row in standings[pairs])]), {}
    for row in standings[pairs]:
        share = row[figures[0]] / limit
        place = names.index(row["agent"]), names.index(row[role])
        colours[place] = f"hsl({210 if share > 0 else 10} 80% {100 - 30 * abs(share):.0f}%)"
    return table(*grid(standings, pairs, role, figures), colours=colours)
