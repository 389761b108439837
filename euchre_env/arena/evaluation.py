"""One evaluation, from its settings to its result."""

import json
import math
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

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
from euchre_env.arena.ledger import ABOUT_FILE, RESULT_FILE, Ledger
from euchre_env.arena.result import Result
from euchre_env.arena.tally import Tally
from euchre_env.arena.workers import Workers
from euchre_env.engine import Array, Rules
from euchre_env.engine.core.rng import resolve_seed
from euchre_env.engine.rules import require_partners
from euchre_env.errors import EuchreError, one_of, whole_number
from euchre_env.records.record import GameRecord
from euchre_env.records.storage import MAX_FILE_BYTES, game_writer
from euchre_env.support.files import NoRoom, files_frozen, user_path, write_json

DEFAULT_DEALS = 10_000
MAX_DEALS = 10_000_000
MAX_MATCHES = 1_000_000
MAX_SAVED_HANDS, _HAND_BYTES = 400_000, 500
_FIRST_BATCH, _LARGEST_PIECE = 512, 4096  # deals
_TENURES: dict[int | None, Tenure] = {None: "shared", 1: "apart"}  # by lifetime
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
    on_error: str = "raise",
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
        on_error: With `random`, a random move is made for an agent that raises an exception or
            is too slow, and that is counted in its `errors`.

    Returns:
        The result for `agent`'s team.

    Raises:
        AgentError: An agent failed. Its `result` covers the deals that were finished.
        EuchreError: An argument is bad, or an agent cannot be created.
    """
    agents = [agent, opponent] if partner is None else [agent, opponent, partner]
    options = until_significant, on_illegal, on_error, lifetime, out, estimator
    evaluation = Evaluation(agents, rules, deals, matches, seed, *options)
    try:
        with evaluation.saving(save):
            pool = Workers(workers, move_timeout, start_timeout, executor, concurrency)
            run_all([evaluation], pool)
    except (AgentError, NoRoom) as error:
        vars(error)["result"] = evaluation.result() if evaluation.played else None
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


class Changed(EuchreError):
    """An agent that no longer makes the moves that a folder keeps."""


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
        on_error: str = "raise",
        lifetime: int | None = None,
        out: str | Path | None = None,
        estimator: str = "duplicate",
        baseline: AgentSource | None = None,
        names: Sequence[str] = (),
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
        self._on = {
            key: one_of(key, choice, ("raise", "random"))
            for key, choice in {"on_illegal": on_illegal, "on_error": on_error}.items()
        }
        forgiven = tuple(key.removeprefix("on_") for key in self._on if self._on[key] == "random")
        if one_of("estimator", estimator, ("duplicate", "aivat")) == "aivat":
            if matches or until_significant or self.size > MAX_SAVED_HANDS:
                raise EuchreError(
                    f"aivat covers a fixed number of single hands, up to {MAX_SAVED_HANDS:,}. "
                    "Give deals, with neither matches nor until_significant."
                )
            baseline = baseline or ("pretrained" if has_shipped(rules) else "heuristic")
        seated = rules, tuple(agents), tuple(names or map(name_of, agents)), tuple(lineup)
        options = resolve_seed(seed), bool(matches), forgiven
        self.job = Job(*seated, *options, keeps_moves=baseline is not None, baseline=baseline)
        self.until_significant, self._out = until_significant, out and user_path(out).absolute()
        if lifetime is not None:
            whole_number("lifetime", lifetime, 1, MAX_DEALS)
        self._asked_lifetime, self.lifetime = lifetime, 1
        self.played, self.complete = 0, False
        self._save: Callable[[GameRecord], None] | None = None
        self._unsaved: NoRoom | None = None
        self._hands: list[Array] = []  # for aivat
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
        hands = games * (2 * job.rules.target if job.matches else 1)
        names = len(json.dumps([job.names[agent] for agent in job.lineup]))
        if hands > MAX_SAVED_HANDS or hands * _HAND_BYTES + games * names > MAX_FILE_BYTES:
            raise EuchreError(
                f"A game file holds about {MAX_SAVED_HANDS:,} hands at most, and fewer with long "
                "names. Play fewer, and use several seeds for more."
            )
        with game_writer(path, job.rules, games) as self._save:
            self.job = replace(job, keeps_moves=True)
            yield
        if self._unsaved:
            raise self._unsaved

    def prepare(self, workers: Workers) -> None:
        """Create each agent once, so that a bad one is reported before any play."""
        infos = workers.run(warm_up, self.job)
        in_threads = workers.in_threads and workers.count > 1
        limit = ("error" in self.job.forgiven and workers.limits.move) or math.inf
        self.job = replace(self.job, infos=infos, in_threads=in_threads, move_timeout=limit)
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
            if info.is_ours or info.is_paid or (name := self.job.names[agent]) in asked:
                continue
            asked.add(name)
            question = first_departure, self.job, (agent, first.played["moves"][starts])
            with passed_on():
                found = workers.run(*question)
                if found and all(workers.run(*question) == found for _ in range(_REPEATS)):
                    error = Changed(
                        f"{self._out} holds the deals of another evaluation: the agent {name} no "
                        "longer moves as it did, so what it reads has changed. Give out a new "
                        "folder. If it only moves at random, without its seed, set ask_again to "
                        f"false in {ABOUT_FILE}."
                    )
                    error.culprit = name
                    raise error

    def run(
        self,
        workers: Workers,
        progress: Callable[[int], None] = lambda played: None,
        deadline: float = math.inf,
    ) -> None:
        """Once it is prepared. No new piece starts after `deadline`, by `perf_counter`."""
        with self._ledger() as ledger:
            self.tally = Tally(self.job, self.lifetime, self.until_significant)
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
                moves, plain = np.concatenate(self._hands)["moves"], self.tally.scores()[0]
                with passed_on():
                    self.tally.assessed = estimate(self.job, moves, plain, workers)
            self.complete = True
            if self._out:
                write_json(self._out / RESULT_FILE, self.result().to_json())

    def _set_apart(self, agents: Array) -> None:
        for agent in np.flatnonzero(agents & ~self._apart):
            warnings.warn(
                f"The agent {self.job.names[agent]} changes as it plays, so each game "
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
            **self._on,
            "slow_lifetime": self.slow_lifetime,
            "ask_again": True,
            "names_members": True,
        }
        files = unhashed_files(job.agents) if self._out else {}
        ledger = Ledger(self._out or None, about, files, bool(self._save or job.baseline))
        lives = [self._lifetime_of(each, ledger.about["slow_lifetime"]) for each in traits]
        self.lifetime = max(life or 1 for life in lives)
        keeps_moves = job.keeps_moves or bool(self._out)
        if not ledger.about["names_members"]:
            job = replace(job, infos=tuple(info._replace(lottery=None) for info in job.infos))
        tenures = tuple(_TENURES.get(life, "lasting") for life in lives)
        self.job = replace(job, tenures=tenures, keeps_moves=keeps_moves)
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
            self.tally.add(scores)
            self._set_apart(scores.changes)
            if self.job.baseline is not None:
                self._hands.append(scores.played)
            self._keep_games(scores.played)
            self.played += len(scores.points)
            progress(len(scores.points))
            if self.until_significant and self.played == self._next_look:
                self._next_look += max(5, self.played // 10)  # each look reads every score
                if self.tally.is_significant():
                    break
        return True

    def _keep_games(self, hands: Array) -> None:
        """If the file has no more room, the play goes on, so that the result is not lost too."""
        if self._save and not self._unsaved:
            try:
                for game in records_of(self.job, self.played, hands):
                    self._save(game)
            except NoRoom as error:
                self._unsaved = error

    def result(self) -> Result:
        return self.tally.result(self.complete)
