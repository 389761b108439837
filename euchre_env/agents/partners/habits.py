"""Version 2 of the shipped network, with habits. Suites pin their moves, so they never change.

A habit is a function from views' records to the mask of the moves that it shuns.
"""

from functools import cache
from typing import Any

import numpy as np

from euchre_env.agents.base import Agent, records_on_turn
from euchre_env.agents.neural.policy import PolicyAgent
from euchre_env.agents.neural.pretrained import load_pretrained
from euchre_env.engine import Array, Rules, ViewBatch
from euchre_env.engine.core.cards import ALONE, CALL, NUM_ACTIONS, PARTNER, PASS, SUIT_CARDS
from euchre_env.engine.core.state import NAME_TRUMP, ORDER_UP, PLAY
from euchre_env.errors import EuchreError, unknown, whole_number

LOG_ODDS = 20  # what a shunned move loses for each unit of strength
ALWAYS = 5  # the greatest strength
CALLS, CARDS, ACES = 0b1111 << CALL, (1 << PASS) - 1, 0b1111
_EVERY_ACTION = np.arange(NUM_ACTIONS)


def timid(views: Array) -> Array:
    """Passes hands that are worth a call."""
    return np.full(len(views), CALLS)


def bold(views: Array) -> Array:
    """Calls on hands that are not worth it."""
    return np.full(len(views), 1 << PASS)


def calls_next(views: Array) -> Array:
    """Once the other team turns the up card down, calls the other suit of its colour."""
    others = (CALLS | 1 << PASS) & ~(1 << CALL + 3 - _upcard_suit(views))
    return others * ((views["phase"] == NAME_TRUMP) & _against_dealer(views))


def traps(views: Array) -> Array:
    """Passes three or more trumps when the other team deals, in the hope of a euchre."""
    trumps = _bits(_hand(views) & SUIT_CARDS[_upcard_suit(views), _upcard_suit(views)]).sum(1)
    return CALLS * ((views["phase"] == ORDER_UP) & _against_dealer(views) & (trumps >= 3))


def seldom_alone(views: Array) -> Array:
    """Takes its partner along on hands that could go alone."""
    return np.full(len(views), 1 << ALONE)


def often_alone(views: Array) -> Array:
    """Goes alone on hands that need a partner."""
    return np.full(len(views), 1 << PARTNER)


def leads_trump(views: Array) -> Array:
    """Leads a trump if it has one."""
    return (CARDS & ~_trumps(views)) * _is_leading(views)


def hoards_trump(views: Array) -> Array:
    """Leads a plain card if it has one."""
    return _trumps(views) * _is_leading(views)


def saves_aces(views: Array) -> Array:
    """Does not lead a plain ace."""
    return (ACES & ~_trumps(views)) * _is_leading(views)


def signals(views: Array) -> Array:
    """Throws off its highest spare card while it holds a plain ace, and otherwise its lowest."""
    plain = _hand(views) & ~_trumps(views)
    spare = plain & ~ACES
    # Cards are numbered from the aces down.
    bit_lengths = np.frexp(spare)[1].astype(np.int64)
    highest, lowest = spare & -spare, 2**bit_lengths // 2
    is_void = _hand(views) & SUIT_CARDS[views["trump"], views["led_suit"]] == 0
    throws_off = (views["phase"] == PLAY) & (views["trick_size"] > 0) & is_void
    return (spare & ~np.where(plain & ACES, highest, lowest)) * throws_off


def careless(views: Array) -> Array:
    """Plays a card at random, one time in five for each unit of strength."""
    return np.zeros(len(views), np.int64)  # it shuns nothing: see `slip_rate`


HABITS = {
    habit.__name__: habit
    for habit in (
        *(timid, bold, calls_next, traps, seldom_alone, often_alone),
        *(leads_trump, hoards_trump, saves_aces, signals, careless),
    )
}


class HabitAgent(Agent):
    """Each option is a habit's strength, from 0 to 5."""

    keeps_memory, skips_forced_moves = False, True

    def __init__(
        self,
        rules: Rules | str = "standard",
        seed: int | None = None,
        version: int = 1,
        **strengths: Any,
    ) -> None:
        super().__init__(rules, seed)
        whole_number("version", version, 1, 1)
        for name, strength in strengths.items():
            if name not in HABITS:
                raise EuchreError(unknown("habit", name, HABITS))
            if not isinstance(strength, int | float) or not 0 <= strength <= ALWAYS:
                raise EuchreError(f"{name} must be a number from 0 to {ALWAYS}, not {strength!r}.")
        if self.rules.seats < 4 or self.rules.bidding != "upcard":
            raise EuchreError(
                f"habits needs partners and an up card, which {self.rules} lacks. Use standard."
            )
        self.strengths, self._network = strengths, plain_network(self.rules)

    def act_batch(self, views: ViewBatch) -> Array:
        probs = self.action_probabilities(views)
        if not self.strengths.get("careless"):
            return probs.argmax(1)
        return (probs / -np.log(views.random(NUM_ACTIONS, self.rng))).argmax(1)

    def action_probabilities(self, views: ViewBatch) -> Array:
        records, scores = records_on_turn(views), self._network.action_scores(views)
        for name in sorted(self.strengths):
            scores -= self.strengths[name] * penalties(name, records)
        slips = slip_rate(records, self.strengths.get("careless", 0))[:, None]
        likeliest, legal = scores.argmax(1)[:, None] == _EVERY_ACTION, np.isfinite(scores)
        return (1 - slips) * likeliest + slips * legal / legal.sum(1, keepdims=True)


@cache
def plain_network(rules: Rules) -> PolicyAgent:
    """One copy serves every partner, and so stays in the CPU's cache."""
    return load_pretrained(rules, 0, version=2)


def penalties(habit: str, views: Array) -> Array:
    """`[views, actions]`: the log-odds that each move loses, at a strength of 1."""
    return LOG_ODDS * _bits(HABITS[habit](views))


def slip_rate(views: Array, careless: float) -> Array:
    return careless / ALWAYS * (views["phase"] == PLAY)


def _bits(masks: Array) -> Array:
    return masks[:, None] >> _EVERY_ACTION & 1


def _hand(views: Array) -> Array:
    return views["hands"][np.arange(len(views)), views["viewer"]]


def _trumps(views: Array) -> Array:
    return SUIT_CARDS[views["trump"], views["trump"]]


def _upcard_suit(views: Array) -> Array:
    return views["upcard"].astype(np.int64) % 4


def _against_dealer(views: Array) -> Array:
    return (views["viewer"] - views["dealer"]) % 2 == 1


def _is_leading(views: Array) -> Array:
    return (views["phase"] == PLAY) & (views["trick_size"] == 0)
