"""Duplicate play: the same deals again, with the agents moved round the table each time."""

import random
import sys
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from euchre_env.agents.base import Traits, actions_for, agents_within
from euchre_env.agents.external.llm import models_within
from euchre_env.agents.identity import identity_of
from euchre_env.agents.loading import AgentSource
from euchre_env.agents.neural.policy import PolicyAgent
from euchre_env.agents.player import Host, Player
from euchre_env.agents.seating import Seating
from euchre_env.arena.heartbeat import Heartbeat
from euchre_env.engine.batch import GameBatch
from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.rng import derive_seed
from euchre_env.engine.core.state import Array, copy_rows
from euchre_env.engine.events import EVENTS, count_events
from euchre_env.engine.rules import Rules
from euchre_env.errors import EuchreError
from euchre_env.records.record import GameRecord, HandRecord
from euchre_env.support.hashing import content_identity

USAGE = "calls", "prompt_tokens", "completion_tokens", "retries", "illegal_answers", "cut_off"
_GLOBAL_GENERATORS = threading.RLock()


@dataclass(frozen=True)
class Job:
    """What to play. Scores are for the team of the agent in `lineup[0]`."""

    rules: Rules
    agents: tuple[AgentSource, ...]
    lineup: tuple[int, ...]  # by seat, an index into `agents`
    seed: int
    matches: bool  # whole matches; otherwise single hands at 0-0
    keeps_games: bool = False
    forgives: bool = False  # whether a random legal move replaces an answer that is not one
    in_threads: bool = False  # whether other pieces are played in this process meanwhile
    baseline: AgentSource | None = None  # for the estimator aivat
    identities: tuple[str, ...] = ()  # once a first worker has found them
    number: int = field(default_factory=count().__next__)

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
    illegal_moves: Array  # [agent]
    changes: Array  # [agent], above 0 if playing was seen to change it
    usage: Array  # [agent, USAGE]
    games: list[GameRecord]  # empty unless the job keeps them, as is the transcript
    transcript: list[dict[str, Any]]


class AgentInfo(NamedTuple):
    """What creating one of a job's agents showed."""

    traits: Traits
    samples_moves: bool | None
    warned: list[str]
    identity: str


class _Arena(Host):
    def __init__(self, job: Job, deals: range, heartbeat: Heartbeat | None) -> None:
        self._job, self._deals, self._heartbeat = job, deals, heartbeat
        self.forgives, self.marks = job.forgives, defaultdict[int, list[int]](list)

    def replaced(self, row: int, move: int) -> None:
        self.marks[row].append(move)

    def origin(self, row: int) -> str:
        unit = "match" if self._job.matches else "deal"
        return f"{unit} {self._deals[row]} of seed {self._job.seed}"

    def calling(self, name: str, games: GameBatch | None = None, row: int = 0) -> None:
        if self._heartbeat:
            self._heartbeat.begin(name, games, row, self.origin)

    def note(self, text: str) -> None:
        if self._heartbeat:
            self._heartbeat.note(text)

    def returned(self) -> None:
        if self._heartbeat:
            self._heartbeat.end()


def warm_up(job: Job, _: None, heartbeat: Heartbeat | None) -> list[AgentInfo]:
    """Create each agent once, and load the compiled code, so that no move's clock pays for it."""
    games, agent_infos = GameBatch.deal(job.rules, 1, seed=0), []
    view = games.views()[0]
    view.observation(), view.action_mask(), view.legal_actions
    for source in job.agents:
        with _GLOBAL_GENERATORS, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            player = Player(source, job.rules, 0, _Arena(job, range(1), heartbeat))
        with closing(player):
            for agent in agents_within(player.agent):
                if type(agent).__module__.startswith("euchre_env.") and not (
                    agent.keeps_memory or agent.starts_slowly or models_within(agent)
                ):
                    with suppress(Exception):  # it will fail again in play, where that is reported
                        actions_for(agent, games.views(all_cards=agent.sees_all_cards))
        samples = player.agent.sample if isinstance(player.agent, PolicyAgent) else None
        warned, identity = [str(each.message) for each in caught], identity_of(source, job.rules)
        agent_infos.append(AgentInfo(player.traits, samples, warned, identity))
    for source, info, first in zip(job.agents, agent_infos, job.identities, strict=False):
        # Its own code or weights, as a file in its options may be one that it writes.
        if isinstance(source, str | Path) and _head(info.identity) != _head(first):
            raise EuchreError(
                f"The agent {source} is not the same in every worker: its files differ, or were "
                "changed during the play. Give every worker the same files, and start again."
            )
    return agent_infos


def _head(identity: str) -> str:
    return identity.partition("=")[0]


def play_deals(job: Job, deals: range, heartbeat: Heartbeat | None = None) -> Scores:
    """The result depends on the job and the range alone: every agent is created afresh."""
    agents = len(job.agents)
    scores = Scores(
        points=np.zeros(len(deals)),
        hands=np.zeros(len(deals)),
        wins=np.zeros(len(deals)),
        events=np.zeros((agents, job.rules.seats, len(EVENTS)), np.int64),
        decisions=np.zeros(agents, np.int64),
        seconds=np.zeros(agents),
        illegal_moves=np.zeros(agents, np.int64),
        changes=np.zeros(agents, np.int64),
        usage=np.zeros((agents, len(USAGE)), np.int64),
        games=[],
        transcript=[],
    )
    host = _Arena(job, deals, heartbeat)
    with nullcontext() if job.in_threads else _to_itself(derive_seed(job.seed, deals.start)):
        for shift, lineup in enumerate(job.rotations):
            with ExitStack() as stack:
                players = []
                for seat, agent in enumerate(lineup):
                    seed = derive_seed(job.seed, deals.start, shift, seat)
                    player = Player(job.agents[agent], job.rules, seed, host, role=agent)
                    players.append(stack.enter_context(closing(player)))
                is_first = deals.start == shift == 0
                watched = dict(zip(lineup, players, strict=True)) if is_first else {}
                before = {agent: _state_of(player) for agent, player in watched.items()}
                seating = Seating(players, range(len(lineup)))
                _play_rotation(job, deals, shift, seating, host, scores)
                for agent, player in watched.items():
                    scores.changes[agent] += before[agent] != _state_of(player)
    for totals in scores.points, scores.hands, scores.wins:
        totals /= len(job.rotations)
    return scores


def _state_of(player: Player) -> str | None:
    return content_identity(player.agent) if player.traits.keeps_memory else None


def _play_rotation(
    job: Job, deals: range, shift: int, seating: Seating, host: _Arena, scores: Scores
) -> None:
    rules, lineup, team = job.rules, list(job.rotations[shift]), shift % job.rules.teams
    games = GameBatch.deal(rules, len(deals), job.seed, deals.start)
    played: dict[int, list[HandRecord]] = defaultdict(list)

    def score(rows: Array) -> None:
        scores.points[rows] += games.rewards()[rows, team]
        scores.hands[rows] += 1
        np.add.at(scores.events, lineup, count_events(rules, copy_rows(games.states, rows)))
        for row in rows.tolist() if job.keeps_games else ():
            played[row].append(HandRecord.of(games.game(row), host.marks.pop(row, ())))

    seating.play(games, np.arange(len(deals)), job.matches, score)
    names, start = tuple(player.label for player in seating.players), (0,) * rules.teams
    for row, hands in played.items():
        scores.games.append(GameRecord(rules, names, tuple(hands), start, host.origin(row)))
    winners = games.states["winner"]
    scores.wins[:] += np.where(winners == NONE, 1 / rules.teams, winners == team)
    for name in "decisions", "seconds", "illegal_moves":
        np.add.at(getattr(scores, name), lineup, [getattr(each, name) for each in seating.players])
    for agent, player in zip(lineup, seating.players, strict=True):
        for model in models_within(player.agent):
            scores.usage[agent] += [model.usage[name] for name in USAGE]
            for entry in model.transcript if job.keeps_games else ():
                scores.transcript.append({"agent": player.name, "rotation": shift} | entry)


@contextmanager
def passed_on() -> Iterator[None]:
    """Within this, the warnings that `warm_up` has already given are not given again."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="euchre_env")
        yield


@contextmanager
def _to_itself(seed: int) -> Iterator[None]:
    """Make agents that use a library's global generator repeatable too, and then put it back."""
    generators = [(random.getstate, random.setstate, random.seed)]
    generators.append((np.random.get_state, np.random.set_state, np.random.seed))  # type: ignore[arg-type]
    if "torch" in sys.modules:
        torch = sys.modules["torch"]
        for each in torch.default_generator, *torch.cuda.default_generators:  # the GPUs in use
            generators.append((each.get_state, each.set_state, each.manual_seed))
    with _GLOBAL_GENERATORS, passed_on():  # threads take turns, or would draw from each other's
        saved = [(restore, read()) for read, restore, _ in generators]
        for *_, reseed in generators:
            reseed(seed % 2**32)
        try:
            yield
        finally:
            for restore, state in saved:
                restore(state)
