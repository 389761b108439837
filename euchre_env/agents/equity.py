"""Match equity: each team's chance of the match by score and dealer, and so what a hand is worth.

It takes hands to be independent, and to end as they do when `heuristic` plays every seat.
"""

from functools import cache, cached_property

import numpy as np

from euchre_env.agents.scripted.baselines import HeuristicAgent
from euchre_env.agents.seating import play_out
from euchre_env.engine import Array, GameBatch, Rules
from euchre_env.engine.core.jit import compiled, kernel
from euchre_env.engine.core.state import RulesRecord
from euchre_env.engine.rules import record_of
from euchre_env.errors import EuchreError

MAX_TARGET = {2: 100, 3: 31}  # by teams; the largest table takes a few seconds to work out
_SAMPLE_HANDS = 20_000
_TOLERANCE = 1e-12
_SCALE, _LIMIT = -2, -1  # the last columns of `MatchEquity.table`


def has_match_equity(rules: Rules) -> bool:
    return rules.target <= MAX_TARGET[rules.teams]


@cache
def match_equity(rules: Rules) -> "MatchEquity":
    if not has_match_equity(rules):
        raise EuchreError(
            f"Playing for the match needs a target of at most {MAX_TARGET[rules.teams]}, "
            f"not {rules.target}. Lower target, or play for points."
        )
    return MatchEquity(rules)


class MatchEquity:
    """Methods take a row for each game: `score` and `points` by team, and `dealer` as a seat."""

    def __init__(self, rules: Rules) -> None:
        self._rules, teams = rules, rules.teams
        # A position is the dealer's team and the score.
        positions = np.indices((teams, *[rules.target + 1] * teams)).reshape(1 + teams, -1).T
        dealers, self._scores = positions[:, 0], positions[:, 1:]
        at_target = self._scores == rules.target
        self._won = at_target.sum(1) == 1

        results, self._shares = _usual_results(rules)
        points = results[:, (np.arange(teams) - dealers[:, None]) % teams]
        # [result, position]
        self._next = np.stack([self._position(self._scores + won, dealers + 1) for won in points])
        # Hands that are thrown in only pass the deal on. Summing that geometric series here lets
        # each step below be a hand that scores, however rare those are.
        scoring = results.any(1) | ~results.any()
        self._scoring_shares = self._shares * scoring / (self._shares @ scoring)
        thrown_in = self._shares @ ~scoring * np.roll(np.eye(teams), 1, 1)
        self._scoring_dealer = np.linalg.inv(np.eye(teams) - thrown_in) * (self._shares @ scoring)
        self._win_probs = self._solve(np.where(self._won[:, None], at_target, 1 / teams))

        rewards = (results - results.mean(1, keepdims=True)) * teams / (teams - 1)
        spread_of_points = self._spread(rewards - self._shares @ rewards)
        spread_of_probs = self._spread(self._win_probs[self._next] - self._win_probs)
        points_per_prob = spread_of_points / np.maximum(spread_of_probs, 1e-9)
        # Only a freak result in a lost match gets as far as the limit.
        limit = np.full(len(positions), 3 * rules.max_reward)
        self.table = np.column_stack([self._win_probs, points_per_prob, limit])

    def win_probs(self, score: Array, dealer: Array) -> Array:
        """`[games, teams]`: the chance of winning the match, before `dealer` deals."""
        return self._win_probs[self._position(score, dealer)]

    def payoffs(self, score: Array, dealer: Array, points: Array) -> Array:
        """`[games, teams]`: the change in that chance when a hand dealt at `score` pays `points`.

        It is scaled to vary as much as a hand's points do, so that every score counts alike.
        """
        payoffs = np.empty(score.shape, np.float32)
        score, dealer, points = _copies(score, dealer, points)
        _write_payoffs(record_of(self._rules), self.table, score, dealer, points, payoffs)
        return payoffs

    def draw_scores(self, dealer: Array, rng: np.random.Generator) -> Array:
        """`[games, teams]`: scores, each as often as it comes up in a match."""
        drawn = rng.choice(len(self._visits), len(dealer), p=self._visits)
        return from_team_of(self._scores[drawn], -dealer)

    def _position(self, score: Array, dealer: Array) -> Array:
        positions = np.empty(len(score), np.int64)
        score, dealer = _copies(score, dealer)
        _write_positions(record_of(self._rules), score, dealer, positions)
        return positions

    def _spread(self, by_result: Array) -> Array:
        return np.sqrt(self._shares @ np.square(by_result).mean(-1))

    def _solve(self, probs: Array) -> Array:
        """Value iteration: a position's probabilities are the mean of those that it leads to."""
        while True:
            onward = np.tensordot(self._scoring_shares, probs.take(self._next, 0), 1)
            by_dealer = onward.reshape(self._rules.teams, -1)
            onward = (self._scoring_dealer @ by_dealer).reshape(probs.shape)
            previous, probs = probs, np.where(self._won[:, None], probs, onward)
            if np.abs(probs - previous).max() < _TOLERANCE:
                return probs

    @cached_property
    def _visits(self) -> Array:
        """How often a match comes to each score with team 0 dealing."""
        teams = self._rules.teams
        visits, reaching = np.zeros((2, teams, len(self._scores) // teams))
        reaching[:, 0] = 1  # 0-0, whoever deals first
        for _ in range(self._rules.max_hands):
            visits += (dealing := self._scoring_dealer.T @ reaching)
            flow = np.outer(self._scoring_shares, dealing).ravel()
            reaching.flat[:] = np.bincount(self._next.ravel(), flow, visits.size) * ~self._won
            if reaching.sum() < _TOLERANCE:
                break
        return visits[0] / visits[0].sum()


@compiled
def _position(rules: RulesRecord, score: Array, dealer: int) -> int:
    highest = rules.target
    for team in range(rules.teams):
        highest = max(highest, score[team])
    position = dealer % rules.teams
    for team in range(rules.teams):
        # Past the target only the gaps between teams matter.
        position = position * (rules.target + 1) + max(score[team] - highest + rules.target, 0)
    return position


@compiled
def pay_equity(
    rules: RulesRecord, table: Array, score: Array, dealer: int, points: Array, payoffs: Array
) -> None:
    """Add a hand's `points` to the `score`, and write what that is worth to each team."""
    before = table[_position(rules, score, dealer)]
    for team in range(rules.teams):
        score[team] += points[team]
    after = table[_position(rules, score, dealer + 1)]
    for team in range(rules.teams):
        payoff = (after[team] - before[team]) * before[_SCALE]
        payoffs[team] = min(max(payoff, -before[_LIMIT]), before[_LIMIT])


@kernel
def _write_positions(rules: RulesRecord, scores: Array, dealers: Array, positions: Array) -> None:
    for game in range(len(scores)):
        positions[game] = _position(rules, scores[game], dealers[game])


@kernel
def _write_payoffs(
    rules: RulesRecord, table: Array, scores: Array, dealers: Array, points: Array, payoffs: Array
) -> None:
    for game in range(len(scores)):
        pay_equity(rules, table, scores[game], dealers[game], points[game], payoffs[game])


def _copies(*arrays: Array) -> list[Array]:
    """All of one kind, so that a kernel is compiled once."""
    return [np.array(array, np.int64, order="C") for array in arrays]


def hand_results(batch: GameBatch) -> tuple[Array, Array, Array]:
    """The arguments of `payoffs`, for hands that are over."""
    score, points = (batch.states[field][:, : batch.rules.teams] for field in ("score", "points"))
    return score - points, batch.states["dealer"], points


def from_team_of(by_team: Array, seat: Array) -> Array:
    """Each row, listed from the team of its entry in `seat` on."""
    teams = by_team.shape[1]
    return np.take_along_axis(by_team, (np.arange(teams) + seat[:, None]) % teams, 1)


def _usual_results(rules: Rules) -> tuple[Array, Array]:
    """The points that hands end with, from the dealer's team on, and how often each comes up."""
    batch = GameBatch.deal(rules, _SAMPLE_HANDS, seed=0)
    play_out(batch, [HeuristicAgent(rules, 0)] * rules.seats)
    points = from_team_of(batch.states["points"][:, : rules.teams], batch.states["dealer"])
    results, counts = np.unique(points, axis=0, return_counts=True)
    return results, counts / _SAMPLE_HANDS
