"""Judging each decision of a recorded game, from its player's view alone."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from euchre_env.agents.identity import identity_of
from euchre_env.agents.search.belief_search import SAMPLES, SearchAgent
from euchre_env.engine import Action, Rules, View
from euchre_env.engine.core.rng import derive_seed, resolve_seed
from euchre_env.records.record import GameRecord
from euchre_env.records.replaying import Replay, ReplayedHand, replay
from euchre_env.review.advice import judged
from euchre_env.support.migrations import HEADER
from euchre_env.support.system import usable_cores

STANDARD_ERRORS = 3  # a game has some 150 decisions, so 2 would mark a few by chance
CARE = 3  # times the samples that `search` takes at the table
_THREADS = 4  # only the compiled two thirds of the work runs side by side


@dataclass(frozen=True)
class Verdict:
    """One decision. The losses are what `best` gains on `made`, and zero if they are the same."""

    view: View
    made: Action
    best: Action
    points_lost: float = 0.0  # weighed by what they are worth at this score
    points_ci95: float = 0.0
    chance_lost: float | None = None  # of winning the match
    mistake: bool = False  # the loss is beyond sampling noise
    is_fine: bool = True  # `made` cannot be told from `best`

    @property
    def place(self) -> str:
        if self.view.phase == "play":
            return f"trick {len(self.view.past_tricks) + 1}"
        return self.view.phase.replace("_", " ")


@dataclass(frozen=True)
class PlayerSummary:
    name: str
    decisions: int
    best_moves: int
    mistakes: int
    points_lost: float  # in those mistakes
    not_judged: int  # moves made with cards that the record does not give


@dataclass(frozen=True)
class Review:
    """What `review` found.

    Attributes:
        game: The game, replayed.
        samples: The most deals that a move was played out in.
        hands: For each hand, a `Verdict` on each choice: the move `made`, the `best`, the
            `points_lost` with its `points_ci95`, and whether that is a `mistake`.
    """

    game: Replay
    samples: int
    hands: tuple[tuple[Verdict, ...], ...]
    policy: str | None = None  # the identity of the network that judged it

    @property
    def players(self) -> list[PlayerSummary]:
        """By seat: its decisions, its mistakes, and the points that those lost."""
        return [self._summary(seat) for seat in range(self.game.record.rules.seats)]

    def _summary(self, seat: int) -> PlayerSummary:
        own = [verdict for hand in self.hands for verdict in hand if verdict.view.seat == seat]
        mistakes = [verdict for verdict in own if verdict.mistake]
        moves = sum(game.seat == seat for hand in self.game.hands for game in hand.positions[:-1])
        known = sum(view.seat == seat for hand in self.game.hands for view, _ in hand.decisions())
        return PlayerSummary(
            name=self.game.record.players[seat],
            decisions=len(own),
            best_moves=sum(verdict.made == verdict.best for verdict in own),
            mistakes=len(mistakes),
            points_lost=sum((verdict.points_lost for verdict in mistakes), 0.0),
            not_judged=moves - known,
        )

    def to_json(self) -> dict[str, Any]:
        """What `euchre review --json` prints."""
        return {
            **HEADER,
            "policy": self.policy,
            "rules": str(self.game.record.rules),
            "samples": self.samples,
            "players": [asdict(player) for player in self.players],
            "hands": [{"decisions": list(map(_fields_of, hand))} for hand in self.hands],
        }


def review(
    record: GameRecord,
    *,
    samples: int | None = None,
    seed: int = 0,
    policy: str = "pretrained",
    progress: Callable[[int], None] | None = None,
) -> Review:
    """Judge every move that was a choice, from its player's view alone.

    Args:
        record: The game.
        samples: The most deals to play a move out in. By default, three times those of `search`.
        seed: Decides those deals.
        policy: The network that plays them out.
        progress: Called with 1 after each hand.

    Raises:
        EuchreError: The game breaks a rule, or the network cannot play it.
    """
    game, judge, hands = replay(record), Judge(record.rules, samples, seed, policy), []
    with ThreadPoolExecutor(min(usable_cores(), _THREADS)) as pool:
        for verdicts in pool.map(judge.verdicts, game.hands, range(len(game.hands))):
            hands.append(verdicts)
            if progress:
                progress(1)
    return Review(game, judge.samples, tuple(hands), identity_of(policy, record.rules))


class Judge:
    def __init__(
        self, rules: Rules, samples: int | None = None, seed: int = 0, policy: str = "pretrained"
    ) -> None:
        self.samples = CARE * SAMPLES[rules.seats] if samples is None else samples
        self._seed = resolve_seed(seed)
        self._search = SearchAgent(rules, self._seed, self.samples, policy)

    def verdicts(self, hand: ReplayedHand, number: int) -> tuple[Verdict, ...]:
        search, verdicts = deepcopy(self._search), []  # as other hands are judged meanwhile
        for view, made in hand.decisions():
            if len(view.legal_actions) > 1:
                # A stream of its own keeps a verdict from depending on any other seat's cards.
                seed = derive_seed(self._seed, number, len(view.history))
                search.rng = np.random.default_rng(seed)
                verdicts.append(_verdict(search, view, made))
        return tuple(verdicts)


def _verdict(judge: SearchAgent, view: View, made: Action) -> Verdict:
    rival = judge.race(view, sorted({made, *judge.candidates(view)}))
    if rival == made:
        return Verdict(view, made, made)
    # The deals that picked the rival flatter it, so its gain is measured on fresh ones.
    trial = judge.trial(view, [made, rival])
    (_, gain), (_, error) = trial.edges(trial.payoffs, over=0)
    if gain <= 0:
        return Verdict(view, made, made)
    chance = None if trial.wins is None else float(trial.edges(trial.wins, over=0)[0][1])
    is_fine = judged(trial)[made].is_fine  # as a hint would say
    mistake = bool(gain > STANDARD_ERRORS * error) and not is_fine
    return Verdict(view, made, rival, float(gain), 1.96 * float(error), chance, mistake, is_fine)


def _fields_of(verdict: Verdict) -> dict[str, Any]:
    moves = {"made": str(verdict.made), "best": str(verdict.best)}
    losses = {key: value for key, value in vars(verdict).items() if key not in ("view", *moves)}
    return {"seat": verdict.view.seat, "place": verdict.place, **moves, **losses}
