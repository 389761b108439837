"""The agents on offer to the browser, and the games that are open."""

import secrets
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from threading import Lock

from euchre_env.agents.base import Traits, close_agent
from euchre_env.agents.loading import POLICY_FILE, RUNS, make_agent, rules_for
from euchre_env.engine import Rules
from euchre_env.engine.core.rng import derive_seed, resolve_seed
from euchre_env.errors import EuchreError, unknown
from euchre_env.table.game import TableGame
from euchre_env.table.saving import Saver

MAX_GAMES = 32
IDLE_SECONDS = 600  # a game left alone this long gives up its place, if another needs it
RECENT_RUNS = 5
ALWAYS_OFFERED = (
    *("pretrained", "search", "teammate", "heuristic", "simple"),
    *("random", "pimc", "ismcts", "oracle"),
)


class NoSuchGame(EuchreError):
    pass


class LobbyFull(EuchreError):
    pass


@dataclass
class _OpenGame:
    table: TableGame
    used: float = field(default_factory=time.monotonic)
    lock: Lock = field(default_factory=Lock)


class Lobby:
    """An agent is loaded again for each new game, so a run that is training sends its latest."""

    def __init__(
        self,
        agents: Sequence[str],
        rules: Rules,
        seed: int | None = None,
        folder: Path | None = None,
    ) -> None:
        self._folder = folder  # for the games' records
        if folder:
            Saver(rules, folder=folder)  # which refuses one that cannot be written
        self.rules = rules  # where the page's form starts
        # By name, whether it sees all cards. Loading each named one reports a bad one at once.
        self.agents: dict[str, bool] = {}
        self._untried = set[str]()
        for name in agents:
            agent = make_agent(name, rules_for([name], None, str(rules)))
            self.agents[name] = Traits.of(agent).sees_all_cards
            if Traits.of(agent).starts_slowly:
                self._untried.add(name)
            close_agent(agent)
        self.agents |= {name: name == "oracle" for name in ALWAYS_OFFERED}
        self.agents |= dict.fromkeys(_recent_runs(), False)
        self._seed, self._opened = resolve_seed(seed), 0
        self._games: dict[str, _OpenGame] = {}
        self._lock = Lock()

    def able(self, rules: Rules) -> list[str]:
        """The agents that accept some rules, and any that would take long to ask."""
        with self.loading([]):
            return [name for name in self.agents if name in self._untried or _accepts(name, rules)]

    def open(
        self, rules: Rules, lineup: Sequence[str | None], adviser: str
    ) -> tuple[str, list[str]]:
        """Start a game. Return its key, and whatever its agents warned of."""
        with self.loading([*lineup, adviser]) as notes:
            self._make_room()
            saver = Saver(rules, folder=self._folder) if self._folder else None
            table = TableGame(rules, lineup, adviser, derive_seed(self._seed, self._opened), saver)
            key = secrets.token_urlsafe(12)
            self._games[key] = _OpenGame(table)
            self._opened += 1
        return key, notes

    @contextmanager
    def loading(self, names: Sequence[str | None]) -> Iterator[list[str]]:
        """For creating agents that are on offer. The list gets whatever they warn of."""
        for name in names:
            if name is not None and name not in self.agents:
                advice = "To offer another, name it when you start `euchre serve`."
                raise EuchreError(f"{unknown('agent', name, self.agents)} {advice}")
        notes: list[str] = []
        with self._lock, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            yield notes
        notes += dict.fromkeys(str(warning.message) for warning in caught)

    def _make_room(self) -> None:
        if len(self._games) < MAX_GAMES:
            return
        key = min(self._games, key=lambda key: self._games[key].used)
        if time.monotonic() - self._games[key].used < IDLE_SECONDS:
            raise LobbyFull(
                f"{MAX_GAMES} games are open, which is the limit. Wait until one has been idle "
                f"for {IDLE_SECONDS // 60} minutes, or start `euchre serve` again."
            )
        self._games.pop(key).table.close()

    def close(self) -> None:
        while self._games:
            self._games.popitem()[1].table.close()

    @contextmanager
    def game(self, key: str) -> Iterator[TableGame]:
        """One request at a time has the game."""
        game = self._games.get(key)
        if game is None:
            raise NoSuchGame("That game is no longer open. Start a new one.")
        with game.lock:
            game.used = time.monotonic()
            yield game.table


@lru_cache(maxsize=1024)
def _accepts(name: str, rules: Rules) -> bool:
    try:
        close_agent(make_agent(name, rules))
    except EuchreError:
        return False
    return True


def _recent_runs() -> list[str]:
    policies = sorted(RUNS.glob(f"*/{POLICY_FILE}"), key=lambda path: -path.stat().st_mtime)
    return [path.parent.as_posix() for path in policies[:RECENT_RUNS]]
