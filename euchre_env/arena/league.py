"""A round robin, with each agent also tried as every other's partner."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor
from itertools import combinations, permutations, product
from pathlib import Path
from typing import Any

from euchre_env import __version__
from euchre_env.agents.loading import AgentSource, name_of, rules_for
from euchre_env.arena.evaluation import Evaluation, run_all
from euchre_env.arena.statistics import fit_ratings
from euchre_env.arena.workers import Workers
from euchre_env.engine.rules import Rules
from euchre_env.errors import EuchreError, whole_number

FORMAT_VERSION = 1
MAX_AGENTS = 32
MAX_DEALS = 200_000  # every pairing's result on every deal is kept for the fit
ANCHOR = "heuristic"
PAIRINGS = "pairings"  # the folder, within `out`, of each evaluation's own


def run_league(
    agents: Sequence[AgentSource],
    rules: Rules | str | None = None,
    *,
    deals: int = 2000,
    seed: int = 0,
    cross_play: bool = True,
    workers: int = 1,
    move_timeout: float | None = None,
    start_timeout: float | None = None,
    executor: Executor | None = None,
    lifetime: int | None = None,
    concurrency: int | None = None,
    out: str | Path | None = None,
) -> dict[str, Any]:
    """Play a round robin and fit ratings, as `euchre league` does.

    Args:
        agents: From 2 to 32, each with a name of its own.
        rules: As for `evaluate`.
        deals: Duplicate deals for each pairing.
        seed: Decides the deals and the agents' random choices.
        cross_play: Also try the agents as each other's partners.
        workers: As for `evaluate`, as are the time limits, `executor`, `lifetime`,
            `concurrency` and `out`.

    Returns:
        What `league.json` holds: the `ratings`, the `results` and the `cross_play`.
    """
    league = League(agents, rules, deals, seed, cross_play, lifetime, out)
    pool = Workers(workers, move_timeout, start_timeout, executor, concurrency)
    run_all(league.evaluations, pool)
    return league.standings()


class League:
    """The evaluations to run, and the standings from those that have finished."""

    def __init__(
        self,
        agents: Sequence[AgentSource],
        rules: Rules | str | None,
        deals: int,
        seed: int,
        cross_play: bool,
        lifetime: int | None = None,
        out: str | Path | None = None,
    ) -> None:
        agents = [agents] if isinstance(agents, str) else agents
        if not 2 <= len(agents) <= MAX_AGENTS:
            raise EuchreError(f"A league takes 2 to {MAX_AGENTS} agents, not {len(agents)}.")
        name, times = Counter(map(name_of, agents)).most_common(1)[0]
        if times > 1:
            raise EuchreError(f"{name} is named {times} times. Name each agent once.")
        self.agents, self.rules, self.seed = list(agents), rules_for(agents, rules), seed
        self.deals = whole_number("deals", deals, 2, MAX_DEALS)
        numbers, seats = range(len(agents)), self.rules.seats

        # With three teams, one A against two Bs is not the mirror of one B against two As.
        # The anchor comes last, so that its pairings are also cross-play's teams of one agent.
        self._anchor = next((n for n in numbers if name_of(agents[n]).lower() == ANCHOR), None)
        order = sorted(numbers, key=lambda number: number == self._anchor)
        pairings = permutations(numbers, 2) if self.rules.teams == 3 else combinations(order, 2)

        def play(name: str, seated: list[AgentSource]) -> Evaluation:
            folder = None if out is None else Path(out, PAIRINGS, name)
            return Evaluation(seated, self.rules, deals, None, seed, lifetime=lifetime, out=folder)

        self._games = {
            (a, b): play(f"{a}-against-{b}", [agents[a], agents[b]]) for a, b in pairings
        }
        self._partnerships: dict[tuple[int, int], Evaluation] = {}
        if cross_play and seats > self.rules.teams:
            teams = [(a, b) for a, b in product(numbers, numbers) if a <= b or seats > 4]
            self._partnerships = {
                (a, b): play(f"{a}-beside-{b}", [agents[a], ANCHOR, *[agents[b]] * (a != b)])
                for a, b in teams
            }
            anchored = [(a, game) for (a, b), game in self._games.items() if b == self._anchor]
            self._partnerships |= {(a, a): game for a, game in anchored}
        self.evaluations = [*dict.fromkeys([*self._games.values(), *self._partnerships.values()])]

    def standings(self) -> dict[str, Any]:
        """What `league.json` holds. Only pairings that played every deal count."""
        games = {pair: game for pair, game in self._games.items() if game.complete}
        results = {pair: game.result() for pair, game in games.items()}
        summaries = {
            agent: summary
            for pair, result in results.items()
            for agent, summary in zip(pair, result.agents, strict=True)
        }
        anchor = self._anchor if self._anchor in summaries else None
        points = {pair: game.scores()[0] for pair, game in games.items()}
        ratings = fit_ratings(points, anchor, self.rules.max_reward)
        return {
            "format": FORMAT_VERSION,
            "version": __version__,
            "identities": {summary.label: summary.identity for summary in summaries.values()},
            "rules": str(self.rules),
            "seed": self.seed,
            "deals": self.deals,
            "lifetime": max(result.lifetime or 0 for result in results.values()),
            "complete": all(evaluation.complete for evaluation in self.evaluations),
            "anchor": None if anchor is None else ANCHOR,
            "ratings": [
                {
                    "agent": summaries[agent].label,
                    "rating": rating.mean,
                    "ci95": rating.ci95,
                    "seconds_per_decision": summaries[agent].seconds_per_decision,
                }
                for agent, rating in sorted(ratings.items(), key=lambda item: -item[1].mean)
            ],
            "results": _rows(games, "opponent", 1, symmetry=-1 if self.rules.teams == 2 else 0),
            "cross_play_opponent": ANCHOR,
            "cross_play": _rows(self._partnerships, "partner", 2, symmetry=self.rules.seats == 4),
        }


def _rows(
    evaluations: dict[tuple[int, int], Evaluation], role: str, place: int, symmetry: int
) -> list[dict[str, Any]]:
    """A row for each ordered pair. Swapping a pair multiplies its points by `symmetry`, if any."""
    rows = []
    for result in (each.result() for each in evaluations.values() if each.complete):
        labels = [summary.label for summary in result.agents]
        agent, other, points = labels[0], labels[place % len(labels)], result.points
        cells = [(agent, other, points.mean)]
        if symmetry and agent != other:
            cells.append((other, agent, symmetry * points.mean))
        rows += [
            {"agent": a, role: b, "points_per_hand": p, "ci95": points.ci95} for a, b, p in cells
        ]
    return rows
