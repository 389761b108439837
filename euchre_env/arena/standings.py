"""What a league's finished pairings add up to."""

from collections.abc import Collection
from itertools import permutations
from operator import itemgetter
from typing import Any

from euchre_env.arena.evaluation import Evaluation
from euchre_env.arena.statistics import Estimate, mean_interval, ratings_by_deal
from euchre_env.arena.tally import TOTALS, conduct
from euchre_env.engine import Array
from euchre_env.support.migrations import HEADER

Seated = tuple[str, ...]  # the names of an agent, its opponent and any partner
Games = dict[Seated, Evaluation]
Row = dict[str, Any]


def standings_of(games: Games, entrants: Collection[str], anchor: str, cross_play: bool) -> Row:
    """`anchor` is the opponent in cross-play, whether or not it is an entrant."""
    labels, identities = {}, {}
    for seated, game in games.items():
        for name, label, info in zip(seated, game.job.labels, game.job.infos, strict=True):
            labels[name], identities[name] = label, info.identity
    rated = {(a, b): games[a, b] for a, b in permutations(entrants, 2) if (a, b) in games}
    by_deal = (
        ratings_by_deal({k: _points(rated[k]) for k in sorted(rated)}, anchor) if rated else {}
    )
    unseen = max((game.job.rules.max_reward for game in games.values()), default=0)
    ratings, summaries = [], []
    for name in sorted(by_deal, key=lambda name: -by_deal[name].mean()):
        rating = Estimate(0.0, 0.0) if name == anchor else mean_interval(by_deal[name], unseen)
        gaps = [mean_interval(by_deal[name] - by_deal[k], unseen) for k in by_deal if k != name]
        clear = [gap.mean for gap in gaps if gap.ci95 is not None and abs(gap.mean) > gap.ci95]
        places = 1 + sum(gap < 0 for gap in clear), len(by_deal) - sum(gap > 0 for gap in clear)
        summary = {"agent": labels[name], "places": [*places], **_summary(name, games, anchor)}
        speed = {"seconds_per_decision": summary["seconds_per_decision"]}
        ratings.append({"agent": labels[name], "rating": rating.mean, "ci95": rating.ci95} | speed)
        summaries.append(summary)
    return {
        **HEADER,
        "identities": {labels[name]: identities[name] for name in entrants if name in by_deal},
        "lifetime": max((game.lifetime for game in games.values()), default=1),
        "anchor": labels[anchor] if anchor in by_deal else None,
        "ratings": ratings,
        "results": _results(rated, labels),
        "cross_play_opponent": "heuristic",
        "cross_play": _cross_play(games, labels, by_deal, anchor) if cross_play else [],
        "entrants": summaries,
    }


def _points(game: Evaluation) -> Array:
    """As they were played, even if aivat has assessed them too."""
    return game.tally.played()[0]


def _figures(game: Evaluation, for_opponent: bool = False) -> Row:
    points = mean_interval(_points(game) * (-1 if for_opponent else 1) + 0, game.tally.unseen)
    won = game.tally.hands_won(for_opponent)
    return {"points_per_hand": points.mean, "ci95": points.ci95, "hands_won": won and won.mean}


def _results(games: dict[tuple[str, str], Evaluation], labels: dict[str, str]) -> list[Row]:
    """A row for each ordered pair."""
    rows = []
    for (first, second), game in games.items():
        rows.append({"agent": labels[first], "opponent": labels[second], **_figures(game)})
        if game.job.rules.teams == 2:
            rows.append({"agent": labels[second], "opponent": labels[first]} | _figures(game, True))
    return sorted(rows, key=itemgetter("agent", "opponent"))


def _cross_play(
    games: Games, labels: dict[str, str], names: Collection[str], anchor: str
) -> list[Row]:
    """`synergy` is a pair's result less the mean of its two agents' own teams."""
    rows = []
    for first, second in ((first, second) for first in names for second in names):
        game = games.get((first, anchor) if first == second else (first, anchor, second))
        if not game and (mirror := games.get((second, anchor, first))):
            game = mirror if mirror.job.rules.seats == 4 else None
        own = [games[name, anchor] for name in (first, second) if (name, anchor) in games]
        if game and len(own) == 2:
            gains = _points(game) - (_points(own[0]) + _points(own[1])) / 2
            synergy = mean_interval(gains, game.tally.unseen) if first != second else Estimate(0, 0)
            row = {"agent": labels[first], "partner": labels[second], **_figures(game)}
            rows.append(row | {"synergy": synergy.mean, "synergy_ci95": synergy.ci95})
    return rows


def _summary(name: str, games: Games, anchor: str) -> Row:
    """Over all of an entrant's games."""
    own = [(game, n) for k, game in games.items() for n, each in enumerate(k) if each == name]
    totals = {key: sum(game.tally.totals[key][agent] for game, agent in own) for key in TOTALS}
    assessed = (name, anchor) in games and games[name, anchor].tally.assessed
    breakdown = assessed[1] if assessed else None
    if breakdown:
        for move in breakdown["costliest"]:
            move.pop("replay", None)  # a league's readers may know no Python
    return conduct(own[0][0].job.rules, totals) | {"breakdown": breakdown}
