"""One evaluation, from its settings to its result."""

import math
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from euchre_env.agents.base import Traits
from euchre_env.agents.failures import AgentError
from euchre_env.agents.identity import unhashed_files
from euchre_env.agents.loading import AgentSource, name_of, rules_for
from euchre_env.agents.neural.shipped import has_shipped
from euchre_env.agents.player import Tenure
from euchre_env.arena.aivat import estimate, require_fit
from euchre_env.arena.duplicate import (
    Job,
    Piece,
    first_departure,
    passed_on,
    play,
    records_of,
    warm_up,
)
from euchre_env.arena.ledger import ABOUT_FILE, RESULT_FILE, USAGE, Ledger, Scores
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
_FIRST_BATCH, _LARGEST_PIECE = 512, 4096  # deals
_REPEATS = 10  # of an answer that is not the kept one, before the agent is taken to have changed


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

    A deal's result depends on the agents, the rules, the seed and any `lifetime`. It does not
    depend on how many deals there are, or on where they are played or kept.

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
        workers: Processes to play in.
        move_timeout: Seconds for each call to an agent. It moves the play to another process.
        save: A new file for a record of every game.
        partner: The agent in the first side's other seats. By default, `agent` again.
        executor: Any `concurrent.futures` executor, in place of `workers`.
        start_timeout: Seconds for creating an agent; 60 by default if moves have a limit.
        on_illegal: With `random`, an answer that is no legal move is replaced by a random one,
            and counted in the agent's `illegal_moves`.
        lifetime: The deals or matches for which an agent keeps its memory. By default it starts
            each afresh, unless it starts slowly, as a program does, and then it is 250.
        concurrency: Games to keep in flight, in threads, for an agent that waits.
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
        with evaluation.saving(save):
            pool = Workers(workers, move_timeout, start_timeout, executor, concurrency)
            run_all([evaluation], pool)
    except AgentError as error:
        error.result = evaluation.result() if evaluation.played else None
        raise
    return evaluation.result()


def run_all(
    evaluations: Sequence["Evaluation"],
    workers: Workers,
    progress: Callable[[int], None] = lambda played: None,
) -> None:
    with files_frozen(), workers:
        asked: set[str] = set()
        for evaluation in evaluations:
            evaluation.prepare(workers)
            evaluation.check_folder(workers, asked)
        for evaluation in evaluations:
            evaluation.run(workers, progress)


class Evaluation:
    """Gathers scores as they come, so that those finished survive a failure or Ctrl-C.

    `agents` are an agent, its opponent, and perhaps a partner for its team's other seats.
    """

    slow_lifetime = 250  # deals or matches, for an agent that starts slowly and may remember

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
        seated = rules, tuple(agents), tuple(lineup), resolve_seed(seed), bool(matches)
        self.job = Job(*seated, forgives, keeps_moves=baseline is not None, baseline=baseline)
        self.until_significant, self._out = until_significant, out and user_path(out)
        if lifetime is not None:
            whole_number("lifetime", lifetime, 1, MAX_DEALS)
        self._asked_lifetime, self.lifetime = lifetime, 1
        self.played, self.complete = 0, False
        self._save: Callable[[GameRecord], None] | None = None
        self._by_deal: list[Array] = []  # of [3, deals]: the points, hands and wins
        self._totals: dict[str, Any] = dict.fromkeys(Scores._fields[3:8], 0)
        self._hands: list[Array] = []  # for aivat, as is what it makes of them
        self._assessed: tuple[Array, dict[str, Any]] | None = None
        self._apart = np.zeros(len(agents), bool)
        self._pace = 1  # deals in the next piece, if they go by the clock
        self._next_look = 10 if until_significant else self.size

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
        with game_writer(path, job.rules, games) as self._save:
            self.job = replace(job, keeps_moves=True)
            yield

    def prepare(self, workers: Workers) -> None:
        """Create each agent once, so that a bad one is reported before any play."""
        infos = workers.run(warm_up, self.job)
        in_threads = workers.in_threads and workers.count > 1
        self.job = replace(self.job, infos=infos, in_threads=in_threads)
        if self.job.baseline is not None:
            workers.run(require_fit, self.job)
        for message in dict.fromkeys(message for info in infos for message in info.warned):
            warnings.warn(message, stacklevel=1)

    def check_folder(self, workers: Workers, asked: set[str]) -> None:
        """Refuse another evaluation's. An agent may also have changed in a way no hash shows."""
        if not self._out or not self._out.exists():
            return
        with self._ledger() as ledger:
            first = ledger.first_deal() if ledger.about["ask_again"] else None
        if first is None:
            return
        _, starts = np.unique(first.played["rotation"], return_index=True)
        for agent, info in enumerate(self.job.infos):
            if info.is_ours or info.is_paid or info.identity in asked:
                continue
            asked.add(info.identity)
            question = first_departure, self.job, (agent, first.played["moves"][starts])
            with passed_on():
                found = workers.run(*question)
                if found and all(workers.run(*question) == found for _ in range(_REPEATS)):
                    raise EuchreError(
                        f"{self._out} holds the deals of another evaluation: the agent "
                        f"{name_of(self.job.agents[agent])} no longer moves as it did, so what it "
                        "reads has changed. Give out a new folder. If it only moves at "
                        f"random, without its seed, set ask_again to false in {ABOUT_FILE}."
                    )

    def run(
        self,
        workers: Workers,
        progress: Callable[[int], None] = lambda played: None,
        deadline: float = math.inf,
    ) -> None:
        """Once it is prepared. No new piece starts after `deadline`, by `perf_counter`."""
        with self._ledger() as ledger:
            is_over = self._take(ledger, progress)
            pieces = () if is_over else self._pieces(ledger, workers.count, deadline)
            with closing(workers.map(play, self.job, pieces)) as results:
                while True:
                    with passed_on():
                        finished = next(results, None)
                    if finished is None:
                        break
                    piece, (scores, is_quick) = finished
                    ledger.append(piece.deals, scores)
                    self._pace = len(piece.deals) * (2 if is_quick else 1)
                    self._set_apart(scores.changes)
                    if self._take(ledger, progress) and self.played < self.size:
                        break
            if self.job.baseline is not None:
                moves, plain = np.concatenate(self._hands)["moves"], self.scores()[0]
                with passed_on():
                    self._assessed = estimate(self.job, moves, plain, workers)
            self.complete = True
            if self._out:
                write_json(self._out / RESULT_FILE, self.result().to_json())

    def _set_apart(self, agents: Array) -> None:
        for agent in np.flatnonzero(agents & ~self._apart):
            warnings.warn(
                f"The agent {name_of(self.job.agents[agent])} changes as it plays, so each game "
                "gets its own, which is slow. For batches, draw from views.random(), and set "
                "keeps_memory = False, or forgets = True if each episode's memory is its own.",
                stacklevel=1,
            )
        self._apart = self._apart | agents

    def _ledger(self) -> Ledger:
        """It also settles how long the agents live, on which a folder has a say."""
        job, traits = self.job, [info.traits for info in self.job.infos]
        roles, identities = ("agent", "opponent", "partner"), [i.identity for i in job.infos]
        about = {
            **dict(zip(roles, [*identities, None], strict=False)),
            "rules": str(job.rules),
            "seed": job.seed,
            "lifetime": self._asked_lifetime,
            "episode": "match" if job.matches else "hand",
            "on_illegal": "random" if job.forgives else "raise",
            "slow_lifetime": self.slow_lifetime,
            "ask_again": True,
        }
        files = unhashed_files(job.agents) if self._out else {}
        ledger = Ledger(self._out or None, about, files, bool(self._save or job.baseline))
        lives = [self._lifetime_of(each, ledger.about["slow_lifetime"]) for each in traits]
        self.lifetime = max(life or 1 for life in lives)
        keeps_moves = job.keeps_moves or bool(self._out)
        self.job = replace(job, tenures=tuple(map(_tenure, lives)), keeps_moves=keeps_moves)
        return ledger

    def _lifetime_of(self, traits: Traits, if_slow: int) -> int | None:
        """None if it needs none. A batched agent is first tried so, as most never change."""
        if traits.forgets:
            return None
        if self._asked_lifetime or traits.starts_slowly:
            return self._asked_lifetime or if_slow
        return None if traits.plays_batches else 1

    def _pieces(self, ledger: Ledger, workers: int, deadline: float) -> Iterator[Piece]:
        """The deals that are missing. An unfinished lifetime is played from its start."""
        for gap in [*ledger.gaps(self.size)]:
            start = gap.start - gap.start % self.lifetime
            while start < gap.stop and (not start or time.perf_counter() < deadline):
                stop = min(start + self._piece_size(start, workers, deadline), gap.stop)
                yield Piece(range(start, stop), self._apart)
                start = stop

    def _piece_size(self, start: int, workers: int, deadline: float) -> int:
        infos, tenures = self.job.infos, self.job.tenures
        starts_many = any(
            info.traits.starts_slowly and tenure == "apart"
            for info, tenure in zip(infos, tenures, strict=True)
        )
        if self.lifetime > 1 or starts_many or any(info.is_paid for info in infos):
            return self.lifetime
        takes_batches = all(info.traits.plays_batches for info in infos)
        if not takes_batches or set(tenures) != {"shared"} or self._apart.any():
            if self.job.in_threads:  # an agent that waits is costly, however quick its answers
                return 1
            # A failure then loses little of what was done, and the workers end together.
            most = min(start // 4, (self.size - start) // workers, _LARGEST_PIECE)
            return max(1, min(self._pace, most))
        if deadline < math.inf:
            return min(self._pace, _LARGEST_PIECE)
        # Not by the clock, as a library's rounding can depend on the size of a batch.
        is_safe = all(info.is_ours or (info.traits.forgets and not self._out) for info in infos)
        return min(max(start, _FIRST_BATCH if is_safe else 1), _LARGEST_PIECE)

    def _take(self, ledger: Ledger, progress: Callable[[int], None]) -> bool:
        """Count the finished deals that come next. Say whether the evaluation is then over."""
        while self.played < self.size:
            scores = ledger.take(self.played, min(self._next_look, self.size))
            if scores is None:
                return False
            self._by_deal.append(np.array(scores[:3]))
            for name in self._totals:
                column = getattr(scores, name)
                self._totals[name] += column if name == "usage" else column.sum(0, float)
            self._set_apart(scores.changes)
            if self.job.baseline is not None:
                self._hands.append(scores.played)
            if self._save:
                for game in records_of(self.job, self.played, scores.played):
                    self._save(game)
            self.played += len(scores.points)
            progress(len(scores.points))
            if self.until_significant and self.played == self._next_look:
                self._next_look += max(5, self.played // 10)  # each look reads every score
                if self._is_significant():
                    break
        return True

    def scores(self) -> tuple[Array, Array, Array]:
        """The points, hands and wins of each deal so far, as means over the rotations."""
        points, hands, wins = np.concatenate(self._by_deal, 1)
        return self._assessed[0] if self._assessed else points, hands, wins

    def _estimates(self) -> tuple[Estimate, Estimate | None]:
        """Points a hand, and the share of matches won."""
        (points, hands, wins), most = self.scores(), self.job.rules.max_reward
        is_mirror = len({info.identity for info in self.job.infos}) == 1  # whose true result is 0
        unseen = 0 if is_mirror else most * (AIVAT_SHARE if self._assessed else 1)
        if self.job.matches:
            won = anytime_interval(wins, 0, 1) if self.until_significant else share_interval(wins)
            return ratio_interval(points, hands, unseen), won
        if self.until_significant:
            return anytime_interval(points, -most, most), None
        return mean_interval(points, unseen), None

    def _is_significant(self) -> bool:
        points, wins = self._estimates()
        lead = points.mean if wins is None else wins.mean - 1 / self.job.rules.teams
        return abs(lead) > ((wins or points).ci95 or math.inf)

    def rows(self) -> Iterator[list[Any]]:
        """A header, and a row for each duplicate deal or match: its means over the rotations."""
        job, (points, hands, wins) = self.job, self.scores()
        about = dict(zip(["agent", "opponent", "partner"], job.labels, strict=False))
        about |= {"rules": str(job.rules)}
        columns = {"points": points} | ({"hands": hands, "wins": wins} if job.matches else {})
        yield ["match" if job.matches else "deal", *columns, "seed", *about]
        for number, figures in enumerate(zip(*columns.values(), strict=True)):
            yield [number, *map(float, figures), job.seed, *about.values()]

    def result(self) -> Result:
        job, (points, hands, wins), (mean, won) = self.job, self.scores(), self._estimates()
        agents = []
        for index, info in enumerate(job.infos):
            events, decisions, illegal, seconds, usage = (t[index] for t in self._totals.values())
            summary = AgentSummary(
                name=name_of(job.agents[index]),
                sees_all_cards=info.traits.sees_all_cards,
                samples_moves=info.samples_moves,
                seconds_per_decision=float(seconds / max(decisions, 1)),
                by_position=rates(job.rules, events),
                decisions=int(decisions),
                illegal_moves=int(illegal),
                identity=info.identity,
                remembers=job.tenures[index] == "lasting",
                usage=dict(zip(USAGE, usage.tolist(), strict=True)) if usage.any() else None,
            )
            agents.append(summary)
        return Result(
            rules=str(job.rules),
            seed=job.seed,
            episode="match" if job.matches else "hand",
            deals=len(points),
            rotations=len(job.rotations),
            hands=round(hands.sum() * len(job.rotations)),
            points_per_hand=mean.mean,
            ci95=mean.ci95,
            matches=len(points) if won else None,
            match_win_rate=won.mean if won else None,
            match_ci95=won.ci95 if won else None,
            significant=self._is_significant() if self.until_significant else None,
            complete=self.complete,
            agents=tuple(agents),
            by_deal=wins if job.matches else points,
            lifetime=self.lifetime,
            points_by_deal=linearised(points, hands) if job.matches else points,
            estimator="aivat" if self._assessed else "duplicate",
            breakdown=self._assessed[1] if self._assessed else None,
        )


def _tenure(lifetime: int | None) -> Tenure:
    if lifetime is None:
        return "shared"
    return "apart" if lifetime == 1 else "lasting"
