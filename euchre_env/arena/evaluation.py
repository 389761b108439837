"""One evaluation, from its settings to its result."""

import math
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from euchre_env.agents.loading import AgentSource, name_of, rules_for
from euchre_env.agents.neural.shipped import has_shipped
from euchre_env.agents.player import AgentError
from euchre_env.arena.aivat import estimate, moves_of, require_fit
from euchre_env.arena.duplicate import USAGE, AgentInfo, Job, Scores, play_deals, warm_up
from euchre_env.arena.folder import RESULT_FILE, DealFolder
from euchre_env.arena.result import AgentSummary, Result
from euchre_env.arena.statistics import (
    Estimate,
    anytime_interval,
    linearised,
    mean_interval,
    ratio_interval,
    share_interval,
)
from euchre_env.arena.workers import Workers
from euchre_env.engine.core.rng import resolve_seed
from euchre_env.engine.core.state import Array
from euchre_env.engine.events import rates
from euchre_env.engine.rules import Rules, require_partners
from euchre_env.errors import EuchreError, one_of, whole_number
from euchre_env.records.record import GameRecord
from euchre_env.records.storage import game_writer
from euchre_env.support.files import files_frozen, user_path, write_json

DEFAULT_DEALS = 10_000
MAX_DEALS = 10_000_000
MAX_MATCHES = 1_000_000
AIVAT_SHARE = 0.5  # of the largest reward: aivat averages a rare move's result over many deals
MAX_SAVED_HANDS = 400_000  # keeps the file within what the reader takes


def evaluate(
    agent: AgentSource,
    opponent: AgentSource = "heuristic",
    rules: Rules | str | None = None,
    *,
    deals: int | None = None,
    matches: int | None = None,
    seed: int = 0,
    until_significant: bool = False,
    workers: int = 1,
    move_timeout: float | None = None,
    save: str | Path | None = None,
    partner: AgentSource | None = None,
    executor: Executor | None = None,
    start_timeout: float | None = None,
    on_illegal: str = "raise",
    lifetime: int | None = None,
    concurrency: int | None = None,
    out: str | Path | None = None,
    estimator: str = "duplicate",
) -> Result:
    """Play two sides against each other, with every deal played from each side of the table.

    Args:
        agent: Text for `make_agent`, a class, or an instance, which is copied for each seat.
            A dict from those to weights is a mix, drawn once for each team and episode.
        opponent: The same, for every seat of the other teams.
        rules: A preset's name, or any rules. By default, those that the agents were trained or
            made for, or else `four_player`.
        deals: Single hands at 0-0; 10,000 by default.
        matches: Whole matches, in place of `deals`.
        seed: Decides the deals and the agents' random choices.
        until_significant: Stop as soon as either side is clearly ahead.
        workers: Processes to play in. The result does not depend on their number.
        move_timeout: Seconds for each call to an agent. It moves the play to another process.
        save: A new file for a record of every game.
        partner: The agent in the first side's other seats. By default, `agent` again.
        executor: Any `concurrent.futures` executor, in place of `workers`.
        start_timeout: Seconds for creating an agent; 60 by default if moves have a limit.
        on_illegal: With `random`, an answer that is no legal move is replaced by a random one,
            and counted in the agent's `illegal_moves`.
        lifetime: The deals or matches after which agents are created afresh. Give it for one
            that learns as it plays, as by default it grows with the sample.
        concurrency: Games to keep in flight, in threads, for an agent that waits. The result
            does not depend on their number.
        out: A folder that keeps every finished deal. The same call then plays only the rest.
        estimator: `aivat` takes out more of the luck, and says where the points were lost.

    Returns:
        The result for `agent`'s team.

    Raises:
        AgentError: An agent failed. Its `result` covers the deals that were finished.
        EuchreError: An argument is bad, or an agent cannot be created.
    """
    agents = [agent, opponent] if partner is None else [agent, opponent, partner]
    options = until_significant, on_illegal, lifetime, out, estimator
    evaluation = Evaluation(agents, rules, deals, matches, seed, *options)
    try:
        with (
            evaluation.saving(save),
            Workers(workers, move_timeout, start_timeout, executor, concurrency) as pool,
        ):
            evaluation.run(pool)
    except AgentError as error:
        error.result = evaluation.result() if evaluation.played else None
        raise
    return evaluation.result()


class Evaluation:
    """Gathers scores as they come, so that those finished survive a failure or Ctrl-C.

    `agents` are an agent, its opponent, and perhaps a partner for its team's other seats.
    """

    def __init__(
        self,
        agents: Sequence[AgentSource],
        rules: Rules | str | None,
        deals: int | None,
        matches: int | None,
        seed: int,
        until_significant: bool = False,
        on_illegal: str = "raise",
        lifetime: int | None = None,
        out: str | Path | None = None,
        estimator: str = "duplicate",
        baseline: AgentSource | None = None,
    ) -> None:
        if deals is not None and matches is not None:
            raise EuchreError("Give deals or matches, not both.")
        if matches is not None:
            self.size = whole_number("matches", matches, 1, MAX_MATCHES)
        else:
            deals = DEFAULT_DEALS if deals is None else deals
            self.size = whole_number("deals", deals, 1, MAX_DEALS)
        rules = rules_for(agents, rules)
        lineup = [int(seat % rules.teams > 0) for seat in range(rules.seats)]
        if len(agents) > 2:
            require_partners(rules)
            lineup[rules.teams :: rules.teams] = [2] * (rules.seats // rules.teams - 1)
        forgives = one_of("on_illegal", on_illegal, ("raise", "random")) == "random"
        if one_of("estimator", estimator, ("duplicate", "aivat")) == "aivat":
            if matches or until_significant or self.size > MAX_SAVED_HANDS:
                raise EuchreError(
                    f"aivat covers a fixed number of single hands, up to {MAX_SAVED_HANDS:,}. "
                    "Give deals, with neither matches nor until_significant."
                )
            baseline = baseline or ("pretrained" if has_shipped(rules) else "heuristic")
        self.job = Job(
            rules,
            tuple(agents),
            tuple(lineup),
            resolve_seed(seed),
            bool(matches),
            keeps_games=baseline is not None,
            forgives=forgives,
            baseline=baseline,
        )
        self.until_significant, self._out, self._is_costly = until_significant, out, False
        self._keep: Callable[[GameRecord], None] = lambda game: None
        self.played = 0
        self.complete = False
        self._chunks: list[Scores] = []
        self._moves: list[Array] = []  # for aivat, as is what it makes of them
        self._assessed: tuple[Array, dict[str, Any]] | None = None
        self.is_pinned = lifetime is not None  # whether the lifetime cannot vary with the size
        self.lifetime = whole_number("lifetime", lifetime, 1, MAX_DEALS) if self.is_pinned else None
        self.meets_strangers = False  # whether one match should teach it nothing about the next
        self.agent_infos: list[AgentInfo] = []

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

    def prepare(self, workers: Workers) -> None:
        """Create each agent once, so that a bad one is reported before any play."""
        if not self.agent_infos:
            (self.agent_infos,) = workers.map(warm_up, self.job, [None])
            self._is_costly = (workers.in_threads or self._out is not None) and not self.is_pinned
            self.job = replace(
                self.job,
                identities=tuple(info.identity for info in self.agent_infos),
                in_threads=workers.in_threads and workers.count > 1,
                keeps_games=self.job.keeps_games or (self._out is not None and not self._is_fast),
            )
            if self.job.baseline is not None:
                list(workers.map(require_fit, self.job, [None]))
            if self._out is not None:
                self._open_folder(self._out).release()
            for message in dict.fromkeys(m for each in self.agent_infos for m in each.warned):
                warnings.warn(message, stacklevel=1)

    @files_frozen()
    def run(
        self,
        workers: Workers,
        progress: Callable[[int], None] = lambda played: None,
        deadline: float = math.inf,
    ) -> None:
        """Play it all, or up to the first piece that ends after `deadline`, by `perf_counter`."""
        self.prepare(workers)
        next_look = 0.0
        with closing(self._pieces(workers)) as chunks:
            for scores in chunks:
                for game in scores.games:
                    self._keep(game)
                if self.job.baseline is not None:
                    self._moves.append(moves_of(scores))
                self._chunks.append(scores._replace(games=[], transcript=[]))
                self.played += len(scores.points)
                progress(len(scores.points))
                if self.until_significant and self.played >= next_look:
                    next_look = 1.05 * self.played  # each look reads every score
                    if self._is_significant():
                        break
                if time.perf_counter() > deadline and self.played < self.size:
                    break
        if self.job.baseline is not None:
            moves, plain = np.concatenate(self._moves), self.scores().points
            self._assessed = estimate(self.job, moves, plain, workers)
        self.complete = True
        if self._out is not None:
            write_json(user_path(self._out) / RESULT_FILE, self.result().to_json())
        grows = not self.is_pinned and not (self._is_costly and self._step() == 1)
        for agent in np.flatnonzero(self._chunks[0].changes * grows).tolist():
            warnings.warn(
                f"The agent {name_of(self.job.agents[agent])} changes as it plays, and is created "
                f"afresh every {self._step()} {'matches' if self.job.matches else 'deals'}, a "
                "number that grows with the sample. If it learns, set lifetime to fix that.",
                stacklevel=1,
            )

    def _pieces(self, workers: Workers) -> Generator[Scores, None, None]:
        """Their size must not depend on the number of workers, or results would."""
        step, job = self._step(), self.job
        ranges = [range(start, min(start + step, self.size)) for start in range(0, self.size, step)]
        if self._out is None:
            yield from workers.map(play_deals, job, ranges)
            return
        folder = self._open_folder(self._out)
        try:
            kept = {deals: folder.read(deals) for deals in ranges}
            kept = {k: v for k, v in kept.items() if v and (v.games or not job.keeps_games)}
            rest = [deals for deals in ranges if deals not in kept]
            with closing(workers.map(play_deals, job, rest, folder.write)) as played:
                yield from (kept.pop(deals, None) or next(played) for deals in ranges)
        finally:
            folder.release()

    def _open_folder(self, path: str | Path) -> DealFolder:
        job = self.job
        about = dict(zip(("agent", "opponent", "partner"), (*job.identities, None), strict=False))
        return DealFolder(
            path,
            about
            | {"rules": str(job.rules), "seed": job.seed, "lifetime": self.lifetime}
            | {"episode": "match" if job.matches else "hand"}
            | {"on_illegal": "random" if job.forgives else "raise"},
        )

    @property
    def _is_fast(self) -> bool:
        return all(info.traits.plays_batches for info in self.agent_infos)

    def _step(self) -> int:
        starts_slowly = any(info.traits.starts_slowly for info in self.agent_infos)
        if self._is_fast:
            least = 128 if self.job.matches else 500
            most = least if self._is_costly else 2048
        elif self._is_costly:  # each deal apart, unless that would only start programs more often
            least = most = math.ceil(self.size / 64) if starts_slowly and self._out is None else 1
        elif starts_slowly:
            least, most = (25, 100) if self.job.matches else (250, 1000)
        elif self.meets_strangers and self.agent_infos[0].traits.keeps_memory:
            least = most = 1
        else:
            least, most = (1, 10) if self.job.matches else (5, 100)
        return min(self.lifetime or min(max(math.ceil(self.size / 50), least), most), self.size)

    def scores(self) -> Scores:
        """Everything finished so far."""
        points, hands, wins, *counts, _, _ = zip(*self._chunks, strict=True)
        per_deal = map(np.concatenate, (points, hands, wins))
        scores = Scores._make([*per_deal, *(np.sum(count, axis=0) for count in counts), [], []])
        return scores._replace(points=self._assessed[0]) if self._assessed else scores

    def _estimates(self) -> tuple[Estimate, Estimate | None]:
        """Points a hand, and the share of matches won."""
        scores, most = self.scores(), self.job.rules.max_reward
        is_mirror = len(set(self.job.identities)) == 1  # whose true result is 0
        unseen = 0 if is_mirror else most * (AIVAT_SHARE if self._assessed else 1)
        if self.job.matches:
            points = ratio_interval(scores.points, scores.hands, unseen)
            if self.until_significant:
                return points, anytime_interval(scores.wins, 0, 1)
            return points, share_interval(scores.wins)
        if self.until_significant:
            return anytime_interval(scores.points, -most, most), None
        return mean_interval(scores.points, unseen), None

    def _is_significant(self) -> bool:
        points, wins = self._estimates()
        lead = points.mean if wins is None else wins.mean - 1 / self.job.rules.teams
        return abs(lead) > ((wins or points).ci95 or math.inf)

    def rows(self) -> Iterator[list[Any]]:
        """A header, and a row for each duplicate deal or match: its means over the rotations."""
        job, scores = self.job, self.scores()
        labels = [agent.label for agent in self.result().agents]
        about = dict(zip(["agent", "opponent", "partner"], labels, strict=False))
        about |= {"rules": str(job.rules)}
        columns = {"points": scores.points}
        columns |= {"hands": scores.hands, "wins": scores.wins} if job.matches else {}
        yield ["match" if job.matches else "deal", *columns, "seed", *about]
        for number, figures in enumerate(zip(*columns.values(), strict=True)):
            yield [number, *map(float, figures), job.seed, *about.values()]

    def result(self) -> Result:
        job, scores, (points, wins) = self.job, self.scores(), self._estimates()
        usage = scores.usage.tolist()
        agents = [
            AgentSummary(
                name=name_of(job.agents[index]),
                sees_all_cards=info.traits.sees_all_cards,
                samples_moves=info.samples_moves,
                seconds_per_decision=float(scores.seconds[index] / max(scores.decisions[index], 1)),
                by_position=rates(job.rules, scores.events[index]),
                decisions=int(scores.decisions[index]),
                illegal_moves=int(scores.illegal_moves[index]),
                identity=info.identity,
                remembers=bool(scores.changes[index]),
                usage=dict(zip(USAGE, usage[index], strict=True)) if any(usage[index]) else None,
            )
            for index, info in enumerate(self.agent_infos)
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
            scores=scores.wins if job.matches else scores.points,
            lifetime=self._step(),
            point_scores=linearised(scores.points, scores.hands) if job.matches else scores.points,
            estimator="aivat" if self._assessed else "duplicate",
            breakdown=self._assessed[1] if self._assessed else None,
        )


def run_all(
    evaluations: Sequence[Evaluation],
    workers: Workers,
    progress: Callable[[int], None] = lambda played: None,
) -> None:
    with files_frozen(), workers:
        for evaluation in evaluations:
            evaluation.prepare(workers)
        for evaluation in evaluations:
            evaluation.run(workers, progress)
