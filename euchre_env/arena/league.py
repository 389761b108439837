"""A round robin, with each agent also tried as every other's partner."""

import os
import re
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from itertools import combinations, permutations
from pathlib import Path
from typing import Any

from euchre_env.agents.loading import AgentSource, name_of, rules_for
from euchre_env.arena.duplicate import AgentInfo
from euchre_env.arena.evaluation import Changed, Evaluation
from euchre_env.arena.standings import Seated, standings_of
from euchre_env.arena.workers import Workers
from euchre_env.engine import Rules
from euchre_env.errors import EuchreError, printable, whole_number
from euchre_env.support.files import claim, file_name, files_frozen, new_folder, user_path
from euchre_env.support.hashing import digest
from euchre_env.support.migrations import numbered_pairings

MAX_AGENTS = 32
MAX_DEALS = 200_000  # every pairing's result on every deal is kept for the fit
ANCHOR = "heuristic"
PAIRINGS = "pairings"  # the folder, within `out`, of each evaluation's own

Entrants = Sequence[AgentSource] | Mapping[str, AgentSource]


def run_league(
    agents: Entrants,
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
    on_illegal: str = "raise",
    on_error: str = "raise",
    breakdown: bool = False,
) -> dict[str, Any]:
    """Play a round robin and fit ratings, as `euchre league` does.

    Args:
        agents: From 2 to 32. To name them, give a dict, or text such as `alice=agent.py:Mine`.
        rules: As for `evaluate`.
        deals: Duplicate deals for each pairing.
        seed: Decides the deals and the agents' random choices.
        cross_play: Also try the agents as each other's partners.
        workers: As for `evaluate`, as are the time limits, `executor`, `lifetime`,
            `concurrency`, `out`, `on_illegal` and `on_error`.
        breakdown: Also find where each loses its points against `heuristic`, by `aivat`.

    Returns:
        What `league.json` holds: the `ratings`, the `results`, the `cross_play`, a summary of each
        of the `entrants`, and any that failed and were `withdrawn`.
    """
    options = {"lifetime": lifetime, "on_illegal": on_illegal, "on_error": on_error}
    league = League(agents, rules, deals, seed, cross_play, breakdown, out, **options)
    league.run(Workers(workers, move_timeout, start_timeout, executor, concurrency))
    for name, reason in league.withdrawn.items():
        warnings.warn(f"{printable(name)} was withdrawn. {reason}", stacklevel=2)
    return league.standings()


class League:
    """`options` are each evaluation's."""

    def __init__(
        self,
        agents: Entrants,
        rules: Rules | str | None,
        deals: int,
        seed: int,
        cross_play: bool,
        breakdown: bool,
        out: str | Path | None,
        **options: Any,
    ) -> None:
        self._entrants = _by_name(agents)
        self.rules, self._seed = rules_for(self._entrants.values(), rules), seed
        self._deals = whole_number("deals", deals, 2, MAX_DEALS)
        self._breakdown, self._options, self._out = breakdown, options, out and user_path(out)
        anchors = (name for name, each in self._entrants.items() if _is_anchor(each))
        self._anchor = next(anchors, ANCHOR)
        self._sources = {self._anchor: ANCHOR} | self._entrants
        if not _is_anchor(self._sources[self._anchor]):
            raise EuchreError(f"The name {ANCHOR} is the built-in agent's. Choose another.")
        self._has_cross_play = cross_play and self.rules.seats > self.rules.teams
        self._infos: dict[str, AgentInfo] = {}
        self._games: dict[Seated, Evaluation] = {}
        self.withdrawn: dict[str, str] = {}  # by name, why
        self.size = deals * len(self._seatings())
        self._evaluation((self._anchor,) * 2)  # which checks the options

    def _seatings(self) -> list[Seated]:
        # No result depends on the order of the list. The anchor comes last, so that its pairings
        # are also cross-play's teams of one agent.
        names = sorted(self._entrants, key=lambda name: (name == self._anchor, name))
        # With three teams, one A against two Bs is not the mirror of one B against two As.
        pairs = permutations(names, 2) if self.rules.teams == 3 else combinations(names, 2)
        seatings: list[Seated] = [*pairs]
        if self._has_cross_play or self._breakdown:
            seatings += [(name, self._anchor) for name in names]
        if self._has_cross_play:
            teams = permutations(names, 2) if self.rules.seats > 4 else combinations(names, 2)
            seatings += [(first, self._anchor, second) for first, second in teams]
        return [*dict.fromkeys(seatings)]

    def run(self, workers: Workers, progress: Callable[[int], None] = lambda played: None) -> None:
        with files_frozen(), workers, ExitStack() as stack:
            stack.enter_context(redirect_stdout(sys.stdout))  # to undo what the logs put there
            stack.enter_context(redirect_stderr(sys.stderr))
            if self._out:
                stack.callback(claim(self._out, PAIRINGS, "league").release)
                (self._out / PAIRINGS).mkdir(exist_ok=True)
            for name in self._sources:
                with self._withdrawing():
                    (alone := self._evaluation((name,))).prepare(workers)
                    (self._infos[name],) = alone.job.infos
            older = numbered_pairings(self._out / PAIRINGS) if self._out else {}
            asked: set[str] = set()
            for seated in filter(self._is_due, self._seatings()):
                with self._withdrawing():
                    self._prepare(seated, older, workers, asked)
            for seated in filter(self._is_due, self._games):
                with self._withdrawing():
                    self._games[seated].run(workers, progress)

    def standings(self) -> dict[str, Any]:
        """What `league.json` holds. Only pairings that played every deal count."""
        games = {k: game for k, game in self._games.items() if game.complete and self._is_due(k)}
        about = {
            "rules": str(self.rules),
            "seed": self._seed,
            "deals": self._deals,
            "complete": len(games) == sum(map(self._is_due, self._seatings())),
            "withdrawn": [{"agent": k, "reason": why} for k, why in self.withdrawn.items()],
        }
        return standings_of(games, self._entrants, self._anchor, self._has_cross_play) | about

    def _is_due(self, seated: Seated) -> bool:
        return self.withdrawn.keys().isdisjoint(seated)

    @contextmanager
    def _withdrawing(self) -> Iterator[None]:
        try:
            yield
        except EuchreError as error:
            culprits = [name for name in self._entrants if name[-500:] == error.culprit[-500:]]
            if not culprits:
                raise
            self.withdrawn[culprits[0]] = str(error)

    def _evaluation(self, seated: Seated, folder: Path | None = None) -> Evaluation:
        agents, info = [self._sources[name] for name in seated], self._infos.get(seated[0])
        options: dict[str, Any] = self._options | {"out": folder}
        if self._breakdown and seated[1:] == (self._anchor,) and info:
            options["estimator"] = "duplicate" if info.traits.sees_all_cards else "aivat"
        game = Evaluation(
            agents, self.rules, self._deals, None, self._seed, names=seated, **options
        )
        if self._out:
            logs = {name: self._out.absolute() / "logs" / self._log_of(name) for name in seated}
            game.job = replace(game.job, logs=logs)
        return game

    def _log_of(self, name: str) -> str:
        stem = file_name(name)[-50:]
        is_plain = stem == name and [*map(str.lower, self._sources)].count(name.lower()) == 1
        return f"{name}.log" if is_plain else f"{stem}-{digest([name])[-6:]}.log"

    def _prepare(
        self, seated: Seated, older: dict[Seated, Path], workers: Workers, asked: set[str]
    ) -> None:
        # A pairing may have been kept the other way round, under other names.
        is_symmetric = self.rules.seats == 4 if seated[2:] else self.rules.teams == 2
        own, mirrored = (self._folder(each, older) for each in (seated, seated[::-1]))
        if own and mirrored and is_symmetric and mirrored.exists() and not own.exists():
            seated = seated[::-1]
        self._games[seated] = game = self._evaluation(seated, self._folder(seated, older))
        game.prepare(workers)
        try:
            game.check_folder(workers, asked)
        except Changed as change:  # it has been mended, in files that its identity does not cover
            assert self._out
            aside = new_folder(None, self._out / "superseded", "")
            for path in (self._out / PAIRINGS).glob(f"*{self._key(change.culprit)}*"):
                path.rename(aside / path.name)

    def _folder(self, seated: Seated, older: dict[Seated, Path]) -> Path | None:
        if not self._out:
            return None
        first, second, *partner = map(self._key, seated)
        name = f"{first}_beside_{partner[0]}" if partner else f"{first}_against_{second}"
        identities = [info.identity for info in self._infos.values()]
        own = tuple(self._infos[name].identity for name in seated)
        is_unique = all(identities.count(identity) == 1 for identity in own)
        return older[own] if own in older and is_unique else self._out / PAIRINGS / name

    def _key(self, name: str) -> str:
        """Entrants with the same code may open different files, so where it lies counts too."""
        source = self._sources[name]
        text = str(source) if isinstance(source, str | Path) else name
        return f"{file_name(text)[-24:]}-{digest([text, self._infos[name].identity])[-10:]}"


def _by_name(agents: Entrants) -> dict[str, AgentSource]:
    listed = [agents] if isinstance(agents, str) else agents
    pairs = [*listed.items()] if isinstance(listed, Mapping) else [*map(_named, listed)]
    if not 2 <= len(pairs) <= MAX_AGENTS:
        raise EuchreError(f"A league takes 2 to {MAX_AGENTS} agents, not {len(pairs)}.")
    for name, times in Counter(name for name, _ in pairs).items():
        if not isinstance(name, str) or not name.strip():
            raise EuchreError(f"An entrant's name must be text, not {name!r}.")
        if times > 1:
            raise EuchreError(f"{printable(name)} is named {times} times. Name each as NAME=AGENT.")
    return dict(pairs)


def _named(source: AgentSource) -> tuple[str, AgentSource]:
    """`NAME=AGENT`, unless that is the start of a path that exists."""
    found = isinstance(source, str) and re.fullmatch(r"([^=:/\\{]+)=(.+)", source, re.DOTALL)
    if found and not os.path.exists(found[0].partition(":")[0]):  # noqa: PTH110
        return found[1], found[2]
    return name_of(source), source


def _is_anchor(source: AgentSource) -> bool:
    return isinstance(source, str) and source.lower() == ANCHOR
