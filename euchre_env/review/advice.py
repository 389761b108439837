"""An adviser's answer to one position: its move, the figures that decided it, and why."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from euchre_env.agents.base import Agent, Assessment, Traits, choose, close_agent, require_turn
from euchre_env.agents.failures import AgentError
from euchre_env.agents.loading import AgentSource, fresh_agent, name_of
from euchre_env.agents.search.belief_search import SearchAgent, Trial
from euchre_env.agents.search.pimc import Analyst
from euchre_env.engine import Action, Rules, View
from euchre_env.engine.core.rng import resolve_seed
from euchre_env.engine.view import fair_view
from euchre_env.envs.rendering.captions import move_in_words, move_label, position_in_words
from euchre_env.errors import EuchreError
from euchre_env.support.migrations import HEADER
from euchre_env.support.plugins import describe

TRIALS = {2: 6, 3: 10, 4: 8, 6: 10}  # by seats: as many searches as a person can wait for
CLOSE = 0.02  # points; a smaller gap means little, whether or not the noise is known
NOTABLE = 0.02  # a smaller difference in how hands end explains nothing
ENDINGS = {  # in the order of `Trial.endings`
    "euchred": "your side is euchred",
    "made": "your side makes it",
    "march": "your side marches",
    "they_euchred": "they are euchred",
    "they_made": "they make it",
    "they_march": "they march",
}
_COLUMNS = {
    "Probability": "Probability is how much the adviser favours each move.",
    "Points": "Points are what you can expect your side to score on this hand, less {others}. "
    "A ± is the margin of error, 19 times in 20.",
    "Match": "Match is your chance of winning the match, which decides.",
    "How the hand ends": "The side that called trump makes it with most of the tricks, and is "
    "otherwise euchred. A march is making it with all of them.",
}


class Option(NamedTuple):
    """What an adviser thinks of one move. Only one that plays moves out gives more than three."""

    probability: float
    points: float | None
    is_fine: bool  # it cannot be told from the best
    ci95: float | None = None
    match_chance: float | None = None
    endings: dict[str, float] | None = None
    alone: bool = False  # it is a call whose figures rest on going alone
    points_with_partner: float | None = None


@dataclass(frozen=True)
class Advice:
    """What `advise` found.

    Attributes:
        adviser: Its name.
        view: The position.
        moves: From the best down, each move's `points`, `ci95`, `match_chance`, `endings` and
            `probability`, and whether it `is_fine`. What the adviser cannot tell is None. The
            `endings` do not overlap, so `made` leaves out marches. A call whose figures rest on
            going `alone` also has its `points_with_partner`.
    """

    adviser: str
    view: View
    moves: dict[Action, Option]

    @property
    def best(self) -> Action:
        """The move to make."""
        return next(iter(self.moves))

    @property
    def advice(self) -> str:
        """That move and the reason, in words."""
        words = self._words(self.best)
        return " ".join([f"{words[0].upper()}{words[1:]}.", *self._reasons()])

    def _words(self, move: Action) -> str:
        return move_in_words(self.view, move) + " and go alone" * self.moves[move].alone

    def label(self, move: Action) -> str:
        """A move as the table of figures names it."""
        return move_label(self.view, move) + ", alone" * self.moves[move].alone

    @property
    def _shows_points(self) -> bool:
        """They are left out where the score makes the move with more of them the worse one."""
        points = [round(each.points, 2) for each in self.moves.values() if each.points is not None]
        return bool(points) and points[0] == max(points)

    def _reasons(self) -> list[str]:
        (_, best), *others = self.moves.items()
        if not others:
            return ["It is the only legal move."]
        ties = [self._words(move) for move, option in others if option.is_fine]
        each = "either" if len(ties) == 1 else "each"
        reasons = [f"Or {', or '.join(ties)}: {each} is fine."] if ties else []
        if worse := [move for move, _ in others[len(ties) :]]:
            reasons += self._comparison(worse[0])
        partnered = best.points_with_partner
        if self._shows_points and partnered is not None and (best.points or 0) - partnered >= CLOSE:
            words = move_in_words(self.view, self.best)
            reasons.append(f"If you {words} without going alone, {self._prospect(partnered)}.")
        return reasons or ["The adviser considers no other move."]

    def _comparison(self, rival: Action) -> list[str]:
        """A sentence for each of two moves, so that no figure can be taken for the other's."""
        words = self._words(self.best), self._words(rival)
        best, other = options = self.moves[self.best], self.moves[rival]
        if self._shows_points and (best.points or 0) - (other.points or 0) >= CLOSE:
            figures = [self._prospect(each.points or 0) for each in options]
        elif best.match_chance is not None:
            figures = [f"your chance of the match is {each.match_chance:.1%}" for each in options]
        elif best.probability < 1 and best.probability - other.probability >= CLOSE:
            odds = (f"{w} {each.probability:.0%}" for w, each in zip(words, options, strict=True))
            return [f"The adviser would {' of the time, and '.join(odds)} of the time."]
        else:
            return []
        if figures[0] == figures[1]:
            return [f"That is only a little better than if you {words[1]}."]
        parts = zip(words, figures, _differences(best, other), strict=True)
        return [f"If you {move}, {figure}{ending}." for move, figure, ending in parts]

    def _prospect(self, points: float) -> str:
        others = "the other side" if self.view.rules.teams == 2 else "the other two, on average"
        if round(points, 2) < 0:
            return f"you can expect to lose {-points:.2f} points to {others}"
        return f"you can expect to gain {points:z.2f} points on {others}"

    def table(self) -> tuple[list[str], list[list[str]], str]:
        """A header, a row of text for each move, and a legend."""
        cells = [_cells(option, self._shows_points) for option in self.moves.values()]
        rows = [
            [self.label(move), *(row.get(column, "") for column in cells[0])]
            for move, row in zip(self.moves, cells, strict=True)
        ]
        others = "what the other side scores"
        if self.view.rules.teams == 3:
            others = "the average of the other two. If you and one other score 2 each, that is +1"
        legend = " ".join(_COLUMNS[column] for column in cells[0]).format(others=others)
        return ["Move", *cells[0]], rows, legend

    def to_json(self) -> dict[str, Any]:
        """What `euchre advise --json` prints."""
        return {
            **HEADER,
            "rules": str(self.view.rules),
            "position": position_in_words(self.view),
            "adviser": self.adviser,
            "best": str(self.best),
            "advice": self.advice,
            "moves": [{"move": str(move), **each._asdict()} for move, each in self.moves.items()],
        }


def advise(view: View, adviser: AgentSource = "search", seed: int | None = 0) -> Advice:
    """What to do in a position, as `euchre advise` tells it.

    Args:
        view: Of the seat on turn, from `position` or from a game.
        adviser: Any fair agent. To have your own network's moves played out, name
            `search:policy=FILE`.
        seed: Decides the deals that it samples.

    Raises:
        EuchreError: It is not that seat's turn, or the adviser sees all cards or fails.
    """
    require_turn(view)
    return consult(fair_adviser(adviser, view.rules, resolve_seed(seed)), name_of(adviser), view)


def consult(agent: Agent, name: str, view: View) -> Advice:
    """Ask an adviser once, and close it."""
    try:
        with advising(name):
            return advice_from(agent, name, fair_view(view))
    finally:
        close_agent(agent)


def fair_adviser(source: AgentSource, rules: Rules, seed: int) -> Agent:
    agent = fresh_agent(source, rules, seed)
    if Traits.of(agent).sees_all_cards:
        close_agent(agent)
        raise EuchreError(
            f"{name_of(source)} sees all cards, so it cannot give hints. Choose another."
        )
    return agent


def advice_from(agent: Any, name: str, view: View) -> Advice:
    """An agent need have no more than `act`."""
    if getattr(type(agent), "act", None) is not SearchAgent.act:
        return Advice(name, view, _opinions(agent, view))

    def pooled(count: int, moves: Sequence[Action], **how: bool) -> Any:
        return reduce(Trial.pooled, (agent.trial(view, moves, **how) for _ in range(count)))

    count = TRIALS[view.rules.seats]
    options = judged(trial := pooled(count, view.legal_actions))
    for row in np.flatnonzero(trial.alone.all(axis=1)):
        partnered = pooled(count // 2, [call := trial.moves[row]], partnered=True)
        points = partnered.points @ partnered.weights
        worth = partnered.payoffs @ partnered.weights
        if partnered.alone.all():  # the rules leave no choice
            options[call] = options[call]._replace(alone=True)
        elif trial.payoffs[row] @ trial.weights - worth[0] >= CLOSE:
            options[call] = options[call]._replace(alone=True, points_with_partner=float(points[0]))
    return Advice(name, view, options)


@contextmanager
def advising(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise AgentError(f"The agent {name} gave no advice: {describe(error)}") from error


def judged(trial: Trial) -> dict[Action, Option]:
    """From the best move down, by what each does for the match."""
    weights = trial.weights
    points, worth = ((results @ weights).round(6) for results in (trial.points, trial.payoffs))
    order = np.lexsort([-trial.priors, -points, -worth])  # equal cards go by the network's choice
    gaps, errors = trial.edges(trial.payoffs, order[0])
    spreads = np.sqrt(np.square(trial.points - points[:, None]) @ np.square(weights))
    is_fine = -gaps < np.maximum(CLOSE, 1.96 * errors)
    is_fine[order] = np.logical_and.accumulate(is_fine[order])  # none above a move that is not
    probs = trial.probabilities(order[0])
    return {
        trial.moves[row]: Option(
            float(probs[row]),
            float(points[row]),
            bool(is_fine[row]),
            1.96 * float(spreads[row]),
            None if trial.wins is None else float(np.clip(trial.wins[row] @ weights, 0, 1)),
            _shares(trial, row),
        )
        for row in order
    }


def _shares(trial: Trial, row: int) -> dict[str, float] | None:
    if trial.endings is None:
        return None
    shares = np.bincount(trial.endings[row], trial.weights, len(ENDINGS))
    return dict(zip(ENDINGS, shares.tolist(), strict=False))  # the rest are thrown in


def _opinions(agent: Any, view: View) -> dict[Action, Option]:
    """An agent's own figures, without any that would argue against its move."""
    own_act, opinions = getattr(type(agent), "act", None), {}
    best = None if own_act is Analyst.act else choose(agent, view)
    if getattr(type(agent), "analyse", Agent.analyse) is not Agent.analyse:
        opinions = {Action.parse(m): Assessment(*each) for m, each in agent.analyse(view).items()}
    chance = {m: float(opinions[m].probability) if m in opinions else 0 for m in view.legal_actions}
    if best is None:  # it moves by its analysis, and a second search could disagree
        best = max(chance, key=chance.__getitem__)
    if best not in chance:
        raise EuchreError(f"{best} is illegal.")
    if not 0 < chance[best] == max(chance.values()):
        chance = {move: float(move == best) for move in chance}
    points = {m: float(each.value) for m, each in opinions.items() if each.value is not None}
    if points.keys() != chance.keys() or points[best] < max(points.values()):
        points = {}
    figures, close = (points, CLOSE) if points else (chance, 0.1)
    return {
        move: Option(chance[move], points.get(move), figures[best] - figures[move] < close)
        for move in sorted(figures, key=lambda move: (move != best, -figures[move]))
    }


def _as_said(endings: dict[str, float]) -> dict[str, float]:
    """To a player, a side that marches has made it."""
    sums = {f"{side}made": f"{side}march" for side in ("", "they_")}
    return endings | {made: endings[made] + endings[march] for made, march in sums.items()}


def _differences(best: Option, rival: Option) -> list[str]:
    """For each, how often the hand ends in the way that most favours the best move."""
    if not best.endings or not rival.endings:
        return ["", ""]
    ours, theirs = both = _as_said(best.endings), _as_said(rival.endings)
    gains = {key: ours[key] - theirs[key] for key in ours}
    gains |= {key: -gains[key] for key in ("euchred", "they_made", "they_march")}
    gains["they_made"] *= ours["they_made"] > 0  # it goes without saying that a call stops theirs
    if gains[key := max(gains, key=gains.__getitem__)] < NOTABLE:
        return ["", ""]
    return [f", and {ENDINGS[key]} {shares[key]:.0%} of the time" for shares in both]


def _cells(option: Option, with_points: bool) -> dict[str, str]:
    if option.points is None:
        return {"Probability": f"{option.probability:.0%}"}
    margin = "" if option.ci95 is None else f" ± {option.ci95:.2f}"
    cells = {"Points": f"{option.points:+z.2f}{margin}"} if with_points else {}
    if option.match_chance is not None:
        cells["Match"] = f"{option.match_chance:.1%}"
    if option.endings:
        shares = {key: share for key, share in _as_said(option.endings).items() if share >= 0.005}
        words = []
        for key in sorted(shares, key=shares.__getitem__, reverse=True):
            if not key.endswith("march"):
                words.append(f"{ENDINGS[key]} {shares[key]:.0%}")
            if key.endswith("made") and (march := shares.get(key.replace("made", "march"))):
                words[-1] += f" (a march {march:.0%})"
        cells["How the hand ends"] = ", ".join(words) or "it is thrown in"
    return cells
