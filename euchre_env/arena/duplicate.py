"""Duplicate play: the same deals again, with the agents moved round the table each time.

A deal's result depends on the job and the deal's number, and never on the piece that it is in.
"""

import math
import time
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import numpy as np

from euchre_env.agents.base import Traits, actions_for, agents_within, is_ours, labelled
from euchre_env.agents.composite import Lottery, MixAgent
from euchre_env.agents.external.llm import models_within
from euchre_env.agents.identity import identity_of
from euchre_env.agents.loading import AgentSource
from euchre_env.agents.neural.policy import PolicyAgent
from euchre_env.agents.player import Contestant, Player, Tenure
from euchre_env.agents.seating import Seating
from euchre_env.agents.streams import borrowing_globals
from euchre_env.arena.ledger import USAGE, Scores
from euchre_env.engine import Array, GameBatch, Rules
from euchre_env.engine.core.bits import members
from euchre_env.engine.core.cards import NONE
from euchre_env.engine.events import events_of, seats_in_order
from euchre_env.engine.view_batch import views_of
from euchre_env.errors import EuchreError
from euchre_env.records.record import GameRecord, HandRecord

QUICK = 0.25  # seconds; a piece that takes less might as well be larger
_POSITIONS = 12  # that an agent is asked about again


class AgentInfo(NamedTuple):
    """What creating one of a job's agents showed."""

    traits: Traits
    identity: str
    samples_moves: bool | None
    is_ours: bool
    is_paid: bool  # it holds a language model
    warned: list[str]
    lottery: Lottery | None  # if it is a mix


@dataclass(frozen=True)
class Job:
    """What to play. Scores are for the team of the agent in `lineup[0]`."""

    rules: Rules
    agents: tuple[AgentSource, ...]
    names: tuple[str, ...]
    lineup: tuple[int, ...]  # by seat, an index into `agents`
    seed: int
    matches: bool  # whole matches; otherwise single hands at 0-0
    forgiven: tuple[str, ...]  # the faults, `illegal` or `error`, for which a random move is made
    keeps_moves: bool
    baseline: AgentSource | None  # for the estimator aivat
    # These are known once a first worker has created the agents.
    infos: tuple[AgentInfo, ...] = ()
    tenures: tuple[Tenure, ...] = ()
    in_threads: bool = False  # whether other pieces are played in this process meanwhile
    move_timeout: float = math.inf  # if a late move is forgiven
    logs: dict[str, Path] = field(default_factory=dict)  # by name, the files for agents' prints
    token: str = field(default_factory=lambda: uuid4().hex)

    @property
    def rotations(self) -> list[tuple[int, ...]]:
        """The lineup moved 0, 1, 2... seats to the left, until it and its team repeat."""
        shifted = [self.lineup[-n:] + self.lineup[:-n] for n in range(self.rules.seats)]
        repeats = [n for n in range(1, len(shifted)) if shifted[n] == self.lineup]
        return shifted[: min((n for n in repeats if n % self.rules.teams == 0), default=None)]

    @property
    def labels(self) -> list[str]:
        pairs = zip(self.names, self.infos, strict=True)
        return [labelled(name, info.traits.sees_all_cards) for name, info in pairs]

    def seated(self, deals: range) -> Array:
        """`[deals, agent, team]`: a label, or a mix's member's. The scored team is first."""
        labels = np.empty((len(deals), len(self.agents), self.rules.teams), object)
        for agent, (label, info) in enumerate(zip(self.labels, self.infos, strict=True)):
            labels[:, agent] = label
            if lottery := info.lottery:
                keys = GameBatch.deal(self.rules, len(deals), self.seed, deals.start).states["key"]
                drawn = lottery.draw(keys, self.rules.teams, agent)
                labels[:, agent] = np.array(lottery.labels, object)[drawn]
        return labels

    def origin(self, deal: object) -> str:
        return f"{'match' if self.matches else 'deal'} {deal} of seed {self.seed}"


class Piece(NamedTuple):
    deals: range
    apart: Array  # [agent]: whether one that seemed fit to share has been seen to mix its games


def play(job: Job, piece: Piece) -> tuple[Scores, bool]:
    """The scores, and whether they came quickly."""
    deals, started, starting = piece.deals, time.perf_counter(), 0.0
    scores = Scores.blank(len(deals), job.rules, len(job.agents), job.matches)
    with nullcontext() if job.in_threads else borrowing_globals():
        for rotation in range(len(job.rotations)):
            before = time.perf_counter()
            with _seated(job, piece, rotation) as players:
                starting += time.perf_counter() - before
                _play_rotation(job, deals, rotation, players, scores)
            # The first deal's own seed is the shared one, so alone it comes out the same.
            if scores.changes.any() and deals != range(1):
                return play(job, Piece(deals, piece.apart | scores.changes))
    for totals in scores.points, scores.hands, scores.wins, scores.hands_won:
        totals /= len(job.rotations)
    scores.changes[:] |= piece.apart
    return scores.in_order(), time.perf_counter() - started < max(QUICK, 10 * starting)


@contextmanager
def _seated(job: Job, piece: Piece, rotation: int) -> Iterator[list[Contestant]]:
    with ExitStack() as stack:
        players = []
        for seat, agent in enumerate(job.rotations[rotation]):
            stream = np.random.PCG64([job.seed, rotation, seat])
            seed = stream.random_raw() >> 1  # the first deal's key
            keys = stream.advance(piece.deals.start - 1).random_raw(len(piece.deals)) >> 1
            tenure = "apart" if piece.apart[agent] else job.tenures[agent]
            seeds_globals = not (job.in_threads or job.infos[agent].is_ours)
            options = keys.astype(np.int64), tenure, agent, job.names[agent], seeds_globals
            player = Contestant(job.agents[agent], job.rules, seed, *options)
            player.origin, player.first = job.origin("{}"), piece.deals.start
            player.first_team = rotation % job.rules.teams
            player.forgiven, player.move_timeout = job.forgiven, job.move_timeout
            players.append(stack.enter_context(closing(player)))
        yield players


def _play_rotation(
    job: Job, deals: range, rotation: int, players: list[Contestant], scores: Scores
) -> None:
    rules, lineup, team = job.rules, np.array(job.rotations[rotation]), rotation % job.rules.teams
    games = GameBatch.deal(rules, len(deals), job.seed, deals.start)
    seating = Seating(players, range(rules.seats))
    for rows in seating.hands(games, np.arange(len(deals)), job.matches):
        ended = games[rows]
        scores.points[rows] += ended.rewards()[:, team]
        scores.hands[rows] += 1
        points = ended.states["points"][:, : rules.teams]
        has_won = (points == points.max(1, keepdims=True)) & (points > 0)
        scores.hands_won[rows, 0] += has_won[:, team]
        scores.hands_won[rows, 1] += np.delete(has_won, team, 1).mean(1)
        agents = lineup[seats_in_order(rules, ended.states)]
        scores.events[rows[:, None], agents, range(rules.seats)] += events_of(rules, ended.states)
        if job.keeps_moves:
            replaced = np.sum([player.replaced[rows] for player in players], 0)
            scores.keep(rows, rotation, ended.states["moves"], replaced)
            for player in players:
                player.replaced[rows] = 0

    winners = games.states["winner"]
    scores.wins[:] += np.where(winners == NONE, 1 / rules.teams, winners == team)
    for agent, player in zip(lineup, players, strict=True):
        scores.decisions[:, agent] += player.decisions
        scores.illegal_moves[:, agent] += player.faults["illegal"]
        scores.errors[:, agent] += player.faults["error"]
        scores.seconds[:, agent] += player.seconds / len(deals)
        scores.changes[agent] |= player.has_mixed_games
        if job.infos[agent].is_paid:
            for model in models_within(player.instances):
                scores.usage[agent] += [model.usage[name] for name in USAGE]
                about = {"agent": player.name, "rotation": rotation}
                scores.transcript.extend(about | entry for entry in model.transcript)


def records_of(job: Job, first: int, played: Array) -> Iterator[GameRecord]:
    """The games in some kept hands, which begin with the deal numbered `first`."""
    rules, rotations, count = job.rules, job.rotations, np.ptp(played["row"]) + 1
    labels = job.seated(range(first, first + count))
    for (row, rotation), hands in groupby(played, itemgetter("row", "rotation")):
        deal = first + int(row - played["row"][0])
        game, records = GameBatch.deal(rules, 1, job.seed, deal).game(0), []
        for hand in hands:
            if game.hand_over:
                game.next_hand()
            for move in hand["moves"][hand["moves"] != NONE].tolist():
                game.play(move)
            records.append(HandRecord.of(game, members(int(hand["replaced"]))))
        teams = (np.arange(rules.seats) - rotation) % rules.teams
        names = tuple(labels[deal - first, rotations[rotation], teams])
        yield GameRecord(rules, names, tuple(records), (0,) * rules.teams, job.origin(deal))


def first_departure(job: Job, asked: tuple[int, Array]) -> tuple[int, int, int] | None:
    """Where an agent now leaves the first deal's kept moves: the rotation, the turn, its move."""
    (agent, kept), only_game, decisions = asked, np.zeros(1, np.int64), 0
    # The global streams are left unseeded, as they are for some kept deals.
    job, piece = replace(job, in_threads=True), Piece(range(1), np.zeros(len(job.agents), bool))
    for rotation, moves in enumerate(kept):
        games = GameBatch.deal(job.rules, 1, job.seed)
        with _seated(job, piece, rotation) as players:
            for turn, move in enumerate(moves[moves != NONE]):
                (seat,), is_forced = games.seat, games.action_mask().sum() == 1
                skips = is_forced and players[seat].traits.skips_forced_moves
                if job.rotations[rotation][seat] == agent and not skips:
                    if (answer := int(players[seat].decide(games, only_game)[0])) != move:
                        return rotation, turn, answer
                    if (decisions := decisions + 1) == _POSITIONS:
                        return None
                games.step([move])
    return None


def warm_up(job: Job, _: object = None) -> tuple[AgentInfo, ...]:
    """Create each agent once, and load the compiled code, so that no move's clock pays for it."""
    games, infos = GameBatch.deal(job.rules, 1, seed=0), []
    view = games.views()[0]
    view.observation(), view.action_mask(), view.legal_actions
    views_of(job.rules, games.states, np.arange(1), games.seat, luck=np.arange(1)).random()
    for source, name in zip(job.agents, job.names, strict=True):
        with borrowing_globals(), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            player = Player(source, job.rules, 0, name=name)
        with closing(player):
            for agent in filter(is_ours, agents_within(player.agent)):
                with suppress(Exception):  # it will fail again in play, where that is reported
                    actions_for(agent, games.views(all_cards=agent.sees_all_cards))
        agent, warned = player.agent, [str(each.message) for each in caught]
        samples = agent.sample if isinstance(agent, PolicyAgent) else None
        lottery = agent.lottery if isinstance(agent, MixAgent) else None
        facts = samples, is_ours(agent), bool(models_within(agent)), warned, lottery
        infos.append(AgentInfo(player.traits, identity_of(source, job.rules), *facts))
    for source, info, first in zip(job.agents, infos, job.infos, strict=False):
        # Its own code or weights, as a file in its options may be one that it writes.
        if isinstance(source, str | Path) and _head(info.identity) != _head(first.identity):
            raise EuchreError(
                f"The agent {source} is not the same in every worker: its files differ, or were "
                "changed during the play. Give every worker the same files, and start again."
            )
    return tuple(infos)


def _head(identity: str) -> str:
    return identity.partition("=")[0]


@contextmanager
def passed_on() -> Iterator[None]:
    """Within this, the warnings that `warm_up` has already given are not given again."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="euchre_env")
        yield
