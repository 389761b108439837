"""Duplicate play: the same deals again, with the agents moved round the table each time."""

import random
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from euchre_env.agents.loading import AgentSource
from euchre_env.arena.events import EVENTS, count_events
from euchre_env.arena.player import Player
from euchre_env.engine.batch import GameBatch
from euchre_env.engine.cards import NONE
from euchre_env.engine.chance import derive_seed
from euchre_env.engine.rules import Rules
from euchre_env.engine.state import Array
from euchre_env.records.record import GameRecord, HandRecord

# Told of each call to an agent before it is made, and given None once it has returned.
Watcher = Callable[[tuple[Player, GameBatch, int] | None], None]


@dataclass(frozen=True)
class Job:
    """What to play. Scores are for the team of the agent in `lineup[0]`."""

    rules: Rules
    agents: tuple[AgentSource, ...]
    lineup: tuple[int, ...]  # by seat, an index into `agents`
    seed: int
    matches: bool  # whole matches; otherwise single hands at 0-0
    keeps_games: bool = False

    @property
    def rotations(self) -> list[tuple[int, ...]]:
        """The lineup moved 0, 1, 2... seats to the left, until it and its team repeat."""
        shifted = [tuple(np.roll(self.lineup, n).tolist()) for n in range(self.rules.seats)]
        repeats = [n for n in range(1, len(shifted)) if shifted[n] == self.lineup]
        return shifted[: min((n for n in repeats if n % self.rules.teams == 0), default=None)]


class Scores(NamedTuple):
    """A run of deals or matches. The first three are means over the rotations."""

    points: Array  # [deals]
    hands: Array  # [deals]
    wins: Array  # [deals]; a match that nobody wins is shared
    events: Array  # [agent, position, event]
    decisions: Array  # [agent]
    seconds: Array  # [agent]
    games: list[GameRecord]  # empty unless the job keeps them


def play_deals(job: Job, deals: range, watcher: Watcher | None = None) -> Scores:
    """The result depends on the job and the range alone: every agent is created afresh."""
    agents = len(job.agents)
    scores = Scores(
        points=np.zeros(len(deals)),
        hands=np.zeros(len(deals)),
        wins=np.zeros(len(deals)),
        events=np.zeros((agents, job.rules.seats, len(EVENTS)), np.int64),
        decisions=np.zeros(agents, np.int64),
        seconds=np.zeros(agents),
        games=[],
    )
    with _seeded_globals(derive_seed(job.seed, deals.start)):
        for shift in range(len(job.rotations)):
            _play_rotation(job, deals, shift, scores, watcher)
    for totals in scores.points, scores.hands, scores.wins:
        totals /= len(job.rotations)
    return scores


def _play_rotation(
    job: Job, deals: range, shift: int, scores: Scores, watcher: Watcher | None
) -> None:
    rules, lineup, team = job.rules, job.rotations[shift], shift % job.rules.teams
    origin = partial(_origin, job, deals)
    players = [
        Player(job.agents[agent], rules, derive_seed(job.seed, deals.start, shift, seat), origin)
        for seat, agent in enumerate(lineup)
    ]
    batch = GameBatch(rules, job.seed, len(deals), deals.start)
    # An agent that takes one view at a time sees each game through before the next begins.
    together = all(player.batches for player in players)
    everything = np.arange(len(deals))
    played: dict[int, list[HandRecord]] = defaultdict(list)
    for games in [everything] if together else everything[:, None]:
        while len(games):
            _play_hands(batch, games, players, watcher)
            scores.points[games] += batch.rewards()[games, team]
            scores.hands[games] += 1
            np.add.at(scores.events, list(lineup), count_events(rules, batch.states[games]))
            for game in games.tolist() if job.keeps_games else ():
                played[game].append(HandRecord.of(batch.game(game)))
            games = games[~batch.matches_over(games) & job.matches]
            batch.next_hands(games)
    names, start = tuple(player.label for player in players), (0,) * rules.teams
    for game, hands in played.items():
        scores.games.append(GameRecord(rules, names, tuple(hands), start, origin(game)))
    winners = batch.states["winner"]
    scores.wins[:] += np.where(winners == NONE, 1 / rules.teams, winners == team)
    np.add.at(scores.decisions, list(lineup), [player.decisions for player in players])
    np.add.at(scores.seconds, list(lineup), [player.seconds for player in players])


def _play_hands(
    batch: GameBatch, games: Array, players: list[Player], watcher: Watcher | None
) -> None:
    seats = batch.states["seat"]
    while (seats[games] != NONE).any():
        for seat, player in enumerate(players):
            waiting = games[seats[games] == seat]
            if len(waiting):
                if watcher:
                    watcher((player, batch, waiting[0]))
                player.move(batch, waiting)
    if watcher:
        watcher(None)


def _origin(job: Job, deals: range, game: int) -> str:
    return f"{'match' if job.matches else 'deal'} {deals[game]} of seed {job.seed}"


@contextmanager
def _seeded_globals(seed: int) -> Iterator[None]:
    """Make agents that use a library's global generator repeatable too, and then put it back."""
    generators = [(random.getstate, random.setstate, random.seed)]
    generators.append((np.random.get_state, np.random.set_state, np.random.seed))  # type: ignore[arg-type]
    if "torch" in sys.modules:
        cpu = sys.modules["torch"].default_generator
        generators.append((cpu.get_state, cpu.set_state, cpu.manual_seed))
    saved = [(restore, read()) for read, restore, _ in generators]
    for *_, reseed in generators:
        reseed(seed % 2**32)
    try:
        yield
    finally:
        for restore, state in saved:
            restore(state)
