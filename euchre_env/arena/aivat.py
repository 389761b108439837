"""An estimator with less luck, by AIVAT's imaginary observations (Burch et al., 2018).

A team's result is a fixed baseline's, plus what each of its departures from the baseline's move is
worth when the baseline plays on. The first is measured on other deals. Each of the rest is averaged
over deals that the team could not tell from the real one, weighted by the chance of the opponents'
moves. With the real deal among them, that average is unbiased however few they are.
"""

import json
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np

from euchre_env.agents.base import Traits, actions_for, agents_within, probabilities_for
from euchre_env.agents.composite import MixAgent
from euchre_env.agents.external.llm import models_within
from euchre_env.agents.failures import replay_code
from euchre_env.agents.identity import identity_of
from euchre_env.agents.loading import name_of
from euchre_env.agents.player import Player
from euchre_env.agents.search.inference import Model, likelihoods
from euchre_env.agents.seating import Seating
from euchre_env.agents.streams import positions, streams_in
from euchre_env.arena.duplicate import Job
from euchre_env.arena.statistics import mean_interval
from euchre_env.arena.workers import Workers
from euchre_env.engine import Array, Game, GameBatch, Rules
from euchre_env.engine.action import ACTIONS
from euchre_env.engine.batch import replayed, try_moves
from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.rng import derive_seed
from euchre_env.engine.core.sampler import sample_states
from euchre_env.engine.core.state import DISCARD, GO_ALONE, MAX_MOVES, PLAY, concatenated, copy_rows
from euchre_env.engine.rules import record_of
from euchre_env.engine.view_batch import records_of, views_of
from euchre_env.errors import EuchreError
from euchre_env.records.jsonl import line_of
from euchre_env.records.record import GameRecord, HandRecord

KINDS = "bidding", "going alone", "discard", "leads", "following"
COSTLIEST = 5
_CANDIDATES, _PLAY_OUTS = 256, 64  # deals that are weighed for a departure, and that are played out
_BASELINE_DEALS = 100  # for each of the agent's
_BLOCK = 25  # deals that are assessed together
_FOLDS, _LEAST_TO_FIT = 10, 100


# For each deal, the baseline's result on others and then the gain in each of KINDS; and bad moves.
Sums = tuple[Array, list[dict[str, Any]]]


def require_fit(job: Job, _: None) -> None:
    """Refuse, before any play, whatever would bias the estimate."""
    for index, source in enumerate(job.agents):
        with closing(Player(source, job.rules, 0, name=job.names[index])) as player:
            if player.traits.sees_all_cards:
                raise _refusal(source, "sees all cards")
            keeps_memory = player.traits.keeps_memory
            if index == 1 and (keeps_memory or _draws_unseen(player.agent, job.rules)):
                raise _refusal(source, "may keep a memory, or gives no action_probabilities")


def _draws_unseen(agent: Any, rules: Rules) -> bool:
    if models_within(agent) or any(isinstance(held, MixAgent) for held in agents_within(agent)):
        return True
    if Traits.of(agent).gives_probabilities:
        return False
    luck, games = np.random.default_rng(0), GameBatch.deal(rules, 2, seed=0)
    before = positions(streams := [luck, *streams_in(agent)])
    actions_for(agent, views_of(rules, games.states, np.arange(2), games.seat, luck=luck))
    return positions(streams) != before


def _refusal(source: Any, reason: str) -> EuchreError:
    return EuchreError(
        f"aivat needs fair agents, and an opponent whose probabilities it can ask for any view. "
        f"{name_of(source)} {reason}. Leave estimator out."
    )


def estimate(
    job: Job, moves: Array, plain: Array, workers: Workers
) -> tuple[Array, dict[str, Any]]:
    """Each deal's points, and where they were won and lost. `plain` are the points as played."""
    moves = moves.reshape(len(plain), -1, MAX_MOVES)
    parts, worst = _sums(job, moves, workers)
    points, luck = parts.sum(1), np.zeros(len(plain))
    if len(plain) >= _LEAST_TO_FIT:
        others = [plain]
        if not _is_mirror(job):
            others.append(_sums(replace(job, baseline=job.agents[1]), moves, workers)[0].sum(1))
        luck = _correction(points, np.transpose(others - points))
    columns = zip(("baseline", *KINDS, "luck"), (*parts.T, luck), strict=True)
    return points + luck, {
        "baseline": name_of(job.baseline or ""),
        "parts": {
            name: dict(zip(("points_per_hand", "ci95"), mean_interval(column), strict=True))
            for name, column in columns
        },
        "costliest": worst[:COSTLIEST],
    }


def _correction(points: Array, controls: Array) -> Array:
    """What takes the most noise out of `points`, made from `[deals, n]` controls whose means are 0.

    Each deal's slopes are fitted on other deals, so that its correction's mean is 0 too.
    """
    correction, folds = np.zeros(len(points)), np.arange(len(points)) % _FOLDS
    for own in folds == np.arange(_FOLDS)[:, None]:
        slopes = np.linalg.pinv(controls[~own]) @ (points[~own].mean() - points[~own])
        correction[own] = controls[own] @ slopes
    return correction


def _is_mirror(job: Job) -> bool:
    return identity_of(job.baseline or "", job.rules) == job.infos[1].identity


def _sums(job: Job, moves: Array, workers: Workers) -> Sums:
    blocks = [range(len(moves))[start:][:_BLOCK] for start in range(0, len(moves), _BLOCK)]
    pieces = [(deals, moves[deals]) for deals in blocks]
    done = sorted(workers.map(_assess, job, pieces), key=lambda pair: pair[0][0].start)
    parts, costliest = zip(*(sums for _, sums in done), strict=True)
    return np.concatenate(parts), sorted(chain(*costliest), key=itemgetter("points"))


def _assess(job: Job, piece: tuple[range, Array]) -> Sums:
    (deals, moves), rules = piece, job.rules
    assert job.baseline is not None
    seed, (count, rotations, _) = derive_seed(job.seed, 2**33, deals.start), moves.shape
    players = [Player(source, rules, seed) for source in (job.baseline, job.agents[1])]
    with closing(Seating(players, ())):
        dealt = GameBatch.deal(rules, count, job.seed, deals.start)
        games = dealt[np.arange(count).repeat(rotations)]
        teams = np.arange(len(games)) % rotations % rules.teams
        found, rows, choices = _departures(games, teams, moves.reshape(len(games), -1), players[0])
        gains = _gains(found, choices, players, seed) if len(rows) else np.zeros(0)
        baseline = np.zeros(count)
        if not _is_mirror(job):  # or it is 0, by symmetry
            others = GameBatch.deal(rules, count * _BASELINE_DEALS, seed)
            results = [_play_out(others[:], team, players) for team in range(rules.teams)]
            baseline = np.reshape(results, (rules.teams, count, -1)).mean((0, 2))
    by_kind = np.zeros((count, len(KINDS)))
    np.add.at(by_kind, (rows // rotations, _kinds(found.states)), gains / rotations)
    costliest = [
        {
            "deal": deals[rows[place] // rotations],
            "move": str(ACTIONS[choices[0, place]]),
            "baseline_move": str(ACTIONS[choices[1, place]]),
            "points": float(gains[place]),
            **_position(found.game(place)),
        }
        for place in gains.argsort()[:COSTLIEST].tolist()
        if gains[place] < 0
    ]
    return np.column_stack([baseline, by_kind]), costliest


def _position(game: Game) -> dict[str, Any]:
    """As the mover's view, as a game record, and as Python."""
    record = GameRecord(game.rules, ("",) * game.rules.seats, (HandRecord.of(game),), game.score)
    view, position = game.view(game.seat).to_json(), json.loads(line_of(record))
    return {"view": view, "position": position, "replay": replay_code(game)}


def _departures(
    games: GameBatch, teams: Array, moves: Array, baseline: Player
) -> tuple[GameBatch, Array, Array]:
    """Where a team departed, in which games, and `[2, n]`: its move and the baseline's."""
    states, places, choices = [], [], []
    for made in moves.T:
        rows = np.flatnonzero(made != NONE)
        own = rows[games.seat[rows] % games.rules.teams == teams[rows]]
        both = np.array([made[own], baseline.decide(games, own) if len(own) else own], np.int64)
        states.append(copy_rows(games.states, own[both[0] != both[1]]))
        places.append(own[both[0] != both[1]])
        choices.append(both[:, both[0] != both[1]])
        try_moves(games, rows, made[rows])
    return GameBatch(games.rules, concatenated(states)), np.hstack(places), np.hstack(choices)


def _gains(found: GameBatch, choices: Array, players: list[Player], seed: int) -> Array:
    """What each departure is worth."""
    rules, rng = found.rules, np.random.default_rng(seed)
    keys = rng.integers(2**62, size=len(found)).tolist()
    states = concatenated(
        [_imagined(rules, *pair) for pair in zip(found.states[:, None], keys, strict=True)]
    )
    weights = _likelihoods(rules, states, players[1]).reshape(-1, _CANDIDATES)
    if not weights[:, 0].all():
        raise _refusal(players[1].name, "made a move to which it gives no chance")
    # Systematic resampling, which keeps each candidate's expected share.
    marks = _PLAY_OUTS * weights.cumsum(1) / weights.sum(1, keepdims=True)
    offsets = rng.uniform(0.001, 0.999, (len(found), 1))
    copies = np.diff((marks + offsets).astype(int), prepend=0).ravel()
    kept = np.flatnonzero(copies)
    owners, results = kept // _CANDIDATES, []
    for moves in choices:
        branch = GameBatch(rules, copy_rows(states, kept))
        branch.step(moves[owners])
        results.append(_play_out(branch, found.seat[owners] % rules.teams, players))
    return np.bincount(owners, (results[0] - results[1]) * copies[kept] / _PLAY_OUTS)


def _imagined(rules: Rules, real: Array, key: int) -> Array:
    """The real state, and then others with the same cards for each of the team that has moved."""
    (state,) = real
    movers = {int(state["seat"]), *state["movers"][: state["move_count"]].tolist()}
    known = [seat for seat in movers if (seat - state["seat"]) % rules.teams == 0]
    # The sampler takes one seat's view, so that seat is lent the others' cards.
    viewer = state["dealer"] if state["dealer"] in known else state["seat"]
    seen = views_of(rules, real, np.zeros(1, int), np.array([viewer], int))
    view = copy_rows(records_of(seen), [0])
    view["hands"][0, viewer], view["hand_sizes"][0, known] = state["hands"][known].sum(), 0
    others = sample_states(record_of(rules), view, _CANDIDATES - 1, key)
    others["hands"][:, known], others["hand_sizes"] = state["hands"][known], state["hand_sizes"]
    return concatenated([real, others])


def _likelihoods(rules: Rules, states: Array, opponent: Player) -> Array:
    """For each state, the chance of the moves so far by the opponents of the seat on turn."""
    model, weights = Model(partial(probabilities_for, opponent.agent), 0), np.ones(len(states))
    for games, rows, moves in replayed(rules, states):
        is_theirs = (games.seat[rows] - states["seat"][rows]) % rules.teams != 0
        if len(rows := rows[is_theirs & (weights[rows] > 0)]):
            weights[rows] *= likelihoods(model, games, moves, rows, _CANDIDATES)
    return weights


def _play_out(games: GameBatch, teams: Any, players: list[Player]) -> Array:
    """Each game's reward for one team, for which the baseline plays."""
    rules, rows = games.rules, np.arange(len(games))
    by_seat = np.arange(rules.seats) % rules.teams != np.reshape(teams, (-1, 1))
    Seating(players, by_seat.astype(int)).play(games, rows[~games.hand_over])
    return games.rewards()[rows, teams]


def _kinds(states: Array) -> Array:
    """Each decision's place in KINDS."""
    return np.digitize(states["phase"], [GO_ALONE, DISCARD, PLAY]) + (states["trick_size"] > 0)
