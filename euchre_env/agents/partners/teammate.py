"""`pretrained`, with its bids shifted to suit its partner. train/teammate.py fits the shifts.

When a hand ends, the partner's cards are known, and so is what the network would have done with
them. Its departures from that add up over the match, and need no model of the partner.
"""

from functools import cache

import numpy as np

from euchre_env.agents.memory import EpisodeMemory, State
from euchre_env.agents.neural.policy import PolicyAgent
from euchre_env.agents.neural.pretrained import load_pretrained
from euchre_env.agents.neural.shipped import FOLDER
from euchre_env.engine import Array, Rules, ViewBatch
from euchre_env.engine.batch import decisions_in
from euchre_env.engine.core.cards import ALONE, NONE, PARTNER, PASS
from euchre_env.engine.core.sampler import sample_states
from euchre_env.engine.core.state import DISCARD, GO_ALONE, concatenated
from euchre_env.engine.rules import record_of
from euchre_env.engine.view_batch import records_of
from euchre_env.errors import EuchreError, true_or_false

SITUATIONS = 12
# What the network would have done in the partner's place.
WOULD_PASS, WOULD_CALL, WOULD_GO_ALONE, WOULD_STAY, WOULD_PLAY = KINDS = range(5)
_BLUNDER = 40  # the log-odds at which a departure counts in full


class TeammateAgent(PolicyAgent):
    """Without `memory`, it plays every hand as it would beside a partner it had just met."""

    forgets = True

    def __init__(
        self, rules: Rules, seed: int | None, memory: bool = True, shifts: Array | None = None
    ) -> None:
        if rules.seats != 4:
            raise EuchreError(f"teammate is for four players, not {rules}. Use pretrained.")
        self._plain = load_pretrained(rules, seed)
        super().__init__(rules, seed, self._plain.encoder, self._plain.forward, sample=False)
        self.keeps_memory, self._episodes = true_or_false("memory", memory), EpisodeMemory()
        self._shifts = _shipped_shifts(rules.euchre_points) if shifts is None else shifts

    def end_hand_batch(self, views: ViewBatch) -> None:
        over = records_of(views)["seat"] == NONE
        self._episodes.forget(views[~over])  # their episodes were abandoned
        if self.keeps_memory and over.any():
            self._tallies(views[over], tally(self._plain, views[over]))

    def _scores(self, views: ViewBatch, matters: Array | bool = True) -> tuple[Array, Array]:
        actions, scores = super()._scores(views, matters)
        if len(rows := np.flatnonzero(records_of(views)["phase"] <= GO_ALONE)):
            bids = views[rows]
            shifts = (self._shifts[situations(bids)] * signs(self._tallies(bids))).sum(1)
            scores[rows] += shifts[:, None] * is_bold(actions[rows])
        return actions, scores

    def _tallies(self, views: ViewBatch, more: Array | int = 0) -> Array:
        def add(state: State) -> tuple[Array, State]:
            return state[0] + more, [state[0] + more]

        blank = np.zeros((len(views), len(KINDS), 2))
        return self._episodes.step(views, [blank], add) if self.keeps_memory else blank


def is_bold(actions: Array) -> Array:
    """Which of some bids are a call, or going alone."""
    return (actions > PASS) & (actions != PARTNER)


def situations(views: ViewBatch) -> Array:
    """By the round of bidding, or else going alone, and then by the seat's place in the order."""
    records = records_of(views)
    stage = np.where(records["phase"] == GO_ALONE, 2, records["passes"] // 4)
    return 4 * stage + (records["viewer"] - records["dealer"] - 1) % 4


def signs(tallies: Array) -> Array:
    """`[n, 11]`: a constant, then each tally as a share of its kind's choices, and one more."""
    shares = (tallies / (tallies[:, :, :1] + 1)).reshape(len(tallies), -1)
    return np.column_stack([np.ones(len(tallies)), shares])


def tally(network: PolicyAgent, ends: ViewBatch) -> Array:
    """`[hands, kinds, 2]`: the partner's choices, and how far it departed from the network."""
    views, moves = _partners_moves(ends)
    scores = network.action_scores(views)
    best, lost = scores.argmax(1), scores.max(1) - scores[np.arange(len(views)), moves]
    kinds = np.select(
        [best < PASS, best == PASS, best == ALONE, best == PARTNER],
        [WOULD_PLAY, WOULD_PASS, WOULD_GO_ALONE, WOULD_STAY],
        WOULD_CALL,
    )
    is_choice = np.isfinite(scores).sum(1) > 1
    tallies = np.zeros((len(ends), len(KINDS), 2))
    counts = np.column_stack([is_choice, np.minimum(lost / _BLUNDER, 1)])
    np.add.at(tallies, (views.game, kinds), counts)
    return tallies


def _partners_moves(views: ViewBatch) -> tuple[ViewBatch, Array]:
    """The partner's own views, and its moves, in the hands where it showed its cards.

    Only a discard is still unknown, and any card that fits stands in for it.
    """
    rules, record, partners = views.rules, record_of(views.rules), (views.seat + 2) % 4
    ends = concatenated([sample_states(record, end, 1, 0) for end in records_of(views)[:, None]])
    showed = ends["played_by"][np.arange(len(ends)), partners] != 0
    seen, moves = decisions_in(rules, ends)
    is_theirs = showed[seen.game] & (seen.seat == partners[seen.game])
    is_theirs &= records_of(seen)["phase"] != DISCARD
    return seen[is_theirs], moves[is_theirs]


@cache
def _shipped_shifts(euchre_points: int) -> Array:
    """`[situations, signs]`, as fitted on the preset whose euchre has the nearer price."""
    preset = "standard" if euchre_points <= 2 else "four_player"
    return np.loadtxt(FOLDER / f"partners/{preset}.csv", delimiter=",")
