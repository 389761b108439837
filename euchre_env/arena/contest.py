"""One evaluation, from its settings to its result."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from euchre_env.agents.base import plays_batches, sees_all_cards
from euchre_env.agents.loading import AgentSource, fresh_agent, name_of
from euchre_env.agents.policy import PolicyAgent
from euchre_env.arena.duplicate import Job, Scores
from euchre_env.arena.events import rates
from euchre_env.arena.player import AgentError
from euchre_env.arena.result import AgentSummary, Result
from euchre_env.arena.statistics import (
    Estimate,
    anytime_interval,
    mean_interval,
    ratio_interval,
    share_interval,
)
from euchre_env.arena.workers import Workers
from euchre_env.engine.chance import resolve_seed
from euchre_env.engine.rules import Rules
from euchre_env.errors import EuchreError, whole_number
from euchre_env.files import files_frozen
from euchre_env.records.storage import game_writer

DEFAULT_DEALS = 10_000
MAX_DEALS = 10_000_000
MAX_MATCHES = 1_000_000
MAX_SAVED_HANDS = 400_000  # keeps the file within what the reader takes


def evaluate(
    agent: AgentSource,
    opponent: AgentSource = "heuristic",
    rules: Rules | str = "four_player",
    *,
    deals: int | None = None,
    matches: int | None = None,
    seed: int = 0,
    until_significant: bool = False,
    workers: int = 1,
    move_timeout: float | None = None,
    save: str | Path | None = None,
) -> Result:
    """Play `deals` single hands or `matches` whole matches, each from every side of the table.

    An agent is text for `make_agent`, a class, or an instance, which is copied for each seat.
    More than one worker, or a `move_timeout` in seconds, moves the play to other processes.
    `save` names a new file for a record of every game.
    """
    contest = Contest([agent, opponent], rules, deals, matches, seed, until_significant)
    try:
        with contest.saving(save), Workers(workers, move_timeout) as pool:
            contest.run(pool)
    except AgentError as error:
        error.result = contest.result() if contest.played else None
        raise
    return contest.result()


class Contest:
    """Gathers scores as they come, so that those finished survive a failure or Ctrl-C.

    Unless a `lineup` says otherwise, the first agent fills one team and the second the rest.
    """

    def __init__(
        self,
        agents: Sequence[AgentSource],
        rules: Rules | str,
        deals: int | None,
        matches: int | None,
        seed: int,
        until_significant: bool = False,
        lineup: Sequence[int] | None = None,
    ) -> None:
        if deals is not None and matches is not None:
            raise EuchreError("Give deals or matches, not both.")
        if matches is not None:
            self.size = whole_number("matches", matches, 1, MAX_MATCHES)
        else:
            self.size = whole_number(
                "deals", DEFAULT_DEALS if deals is None else deals, 1, MAX_DEALS
            )
        rules = Rules.parse(rules)
        lineup = lineup or [int(seat % rules.teams > 0) for seat in range(rules.seats)]
        self.job = Job(rules, tuple(agents), tuple(lineup), resolve_seed(seed), matches is not None)
        self.until_significant = until_significant
        self.played = 0
        self.complete = False
        self._chunks: list[Scores] = []
        # Creating each agent here reports a bad one before any play.
        self._specimens = [fresh_agent(source, rules, 0) for source in agents]

    @contextmanager
    def saving(self, path: str | Path | None) -> Iterator[None]:
        """Within this, each game is written to a new file as it comes in."""
        if path is None:
            yield
            return
        job, games = self.job, self.size * len(self.job.rotations)
        if games * (2 * job.rules.target if job.matches else 1) > MAX_SAVED_HANDS:
            raise EuchreError(
                f"A game file holds about {MAX_SAVED_HANDS:,} hands at most. "
                "Play fewer, and use several seeds for more."
            )
        with game_writer(path, job.rules, games) as self._keep:
            self.job = replace(job, keeps_games=True)
            yield

    def run(self, workers: Workers, progress: Callable[[int], None] = lambda played: None) -> None:
        next_look = 0.0
        with files_frozen(), closing(workers.play(self.job, self._ranges())) as chunks:
            for scores in chunks:
                for game in scores.games:
                    self._keep(game)
                self._chunks.append(scores._replace(games=[]))
                self.played += len(scores.points)
                progress(len(scores.points))
                if self.until_significant and self.played >= next_look:
                    next_look = 1.05 * self.played  # each look reads every score
                    if self._is_significant():
                        break
        self.complete = True

    def _ranges(self) -> list[range]:
        """Pieces of work. They must not depend on the number of workers, or results would."""
        if all(map(plays_batches, self._specimens)):
            least, most = (128, 2048) if self.job.matches else (500, 2048)
        else:
            least, most = (1, 10) if self.job.matches else (5, 100)
        step = min(max(math.ceil(self.size / 50), least), most)
        return [range(start, min(start + step, self.size)) for start in range(0, self.size, step)]

    def scores(self) -> Scores:
        """Everything finished so far."""
        points, hands, wins, *counts, _ = zip(*self._chunks, strict=True)
        per_deal = map(np.concatenate, (points, hands, wins))
        return Scores._make([*per_deal, *(np.sum(count, axis=0) for count in counts), []])

    def _estimates(self) -> tuple[Estimate, Estimate | None]:
        """Points a hand, and the share of matches won."""
        scores, most = self.scores(), self.job.rules.max_reward
        if self.job.matches:
            sequential = self.until_significant
            wins = (
                anytime_interval(scores.wins, 0, 1) if sequential else share_interval(scores.wins)
            )
            return ratio_interval(scores.points, scores.hands), wins
        if self.until_significant:
            return anytime_interval(scores.points, -most, most), None
        return mean_interval(scores.points), None

    def _is_significant(self) -> bool:
        points, wins = self._estimates()
        lead = points.mean if wins is None else wins.mean - 1 / self.job.rules.teams
        return abs(lead) > ((wins or points).ci95 or math.inf)

    def result(self) -> Result:
        job, scores, (points, wins) = self.job, self.scores(), self._estimates()
        agents = [
            AgentSummary(
                name=name_of(job.agents[index]),
                sees_all_cards=sees_all_cards(agent),
                samples_moves=agent.sample if isinstance(agent, PolicyAgent) else None,
                seconds_per_decision=float(scores.seconds[index] / max(scores.decisions[index], 1)),
                by_position=rates(job.rules, scores.events[index]),
            )
            for index, agent in enumerate(self._specimens)
        ]
        return Result(
            rules=str(job.rules),
            seed=job.seed,
            episode="match" if job.matches else "hand",
            deals=len(scores.points),
            rotations=len(job.rotations),
            hands=round(scores.hands.sum() * len(job.rotations)),
            points_per_hand=points.mean,
            ci95=points.ci95,
            matches=len(scores.points) if wins else None,
            match_win_rate=wins.mean if wins else None,
            match_ci95=wins.ci95 if wins else None,
            significant=self._is_significant() if self.until_significant else None,
            complete=self.complete,
            agents=tuple(agents),
        )
