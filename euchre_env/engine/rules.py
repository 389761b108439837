"""Presets and house rules, and which of them go together."""

import reprlib
import warnings
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from euchre_env.engine.action import ACTIONS, Action
from euchre_env.engine.core.bits import mask_of
from euchre_env.engine.core.cards import NUM_CARDS, RANKS
from euchre_env.engine.core.state import MAX_SEATS, PILES, RULES, Array, RulesRecord
from euchre_env.engine.rules_text import describe
from euchre_env.errors import (
    EuchreError,
    HouseRuleError,
    one_of,
    true_or_false,
    unknown,
    whole_number,
)
from euchre_env.support.specs import parse_spec

MAX_TARGET = 10_000
MAX_POINTS = 100
MAX_RULE_SETS = 256  # for one network


class Preset(NamedTuple):
    """What no house rule can change, and the house rules that depart from `_COMMON`."""

    seats: int
    teams: int
    hand_size: int
    piles: int
    house_rules: dict[str, Any]


_COMMON: dict[str, Any] = {
    "target": 10,
    "bidding": "upcard",
    "stick_the_dealer": False,
    "go_alone": True,
    "scoring": "hand",
    "euchre_points": 2,
    "march_points": 2,
    "lone_march_points": 4,
    "loner_lead": "left_of_dealer",
    "canadian_loner": False,
    "discard_upcard": False,
    "defend_alone": "never",
    "lone_defence_points": 4,
    "deck": "AKQJT9",
}
_EUCHRES = "lone_defence_points", "loner_euchred_points", "super_euchre_points"
_NO_PARTNERS = {"go_alone": False}
_OPEN = {"bidding": "open", "stick_the_dealer": True}

PRESETS = {
    "four_player": Preset(4, 2, 5, 0, {"euchre_points": 4}),
    "standard": Preset(4, 2, 5, 0, {"stick_the_dealer": True}),
    "two_player": Preset(2, 2, 4, PILES, _NO_PARTNERS | _OPEN | {"scoring": "tricks"}),
    "three_player": Preset(3, 3, 5, 0, _NO_PARTNERS | _OPEN | {"march_points": 3, "target": 5}),
    "cutthroat": Preset(3, 3, 5, 0, _NO_PARTNERS | {"march_points": 3}),
    "six_player": Preset(6, 2, 5, 0, {"euchre_points": 4, "deck": "AKQJT987"}),
    "tiny": Preset(2, 2, 3, 0, _NO_PARTNERS | _OPEN | {"deck": "AKJ", "target": 5}),
}

CHOICES = {
    "bidding": ("upcard", "open"),
    "scoring": ("hand", "tricks"),
    "loner_lead": ("left_of_dealer", "left_of_loner"),
    "defend_alone": ("never", "against_loner", "always"),
}


@dataclass(frozen=True, repr=False)
class Rules:
    """One way to play Euchre: a preset, and the value of every house rule.

    Build it with `Rules.preset` or `Rules.parse`. It is frozen and hashable, and `str(rules)` is
    text that `parse` reads back. docs/rules.md explains each field.
    """

    name: str
    target: int
    bidding: str
    stick_the_dealer: bool
    go_alone: bool
    scoring: str
    euchre_points: int
    march_points: int
    lone_march_points: int
    loner_lead: str
    canadian_loner: bool
    discard_upcard: bool
    defend_alone: str
    lone_defence_points: int
    loner_euchred_points: int
    super_euchre_points: int
    deck: str = ""  # the ranks in play; if empty, the preset's

    @classmethod
    def preset(cls, name: str = "four_player", **house_rules: Any) -> "Rules":
        """A named game, with any house rules changed.

        Args:
            name: A preset, in any letter case.
            **house_rules: Fields to change, such as `target=15`.

        Raises:
            EuchreError: A name or value is unknown, or a rule could never come into play.
        """
        name = one_of("preset", name, PRESETS)
        for keyword in house_rules:
            if keyword not in HOUSE_RULES:
                raise EuchreError(unknown("house rule", keyword, HOUSE_RULES))
        chosen = {key: _checked(key, value) for key, value in house_rules.items()}
        rules = _first_equal(cls(name, **(_defaults(name, chosen) | chosen)))
        for keyword, why in never_paid(rules).items() if chosen else ():
            if keyword in rules.house_rules:
                warnings.warn(f"{keyword}={chosen[keyword]} is never paid: {why}.", stacklevel=1)
        return rules

    @classmethod
    def parse(cls, rules: "Rules | str", **house_rules: Any) -> "Rules":
        """Rules from any of the ways to give them.

        Args:
            rules: Rules, a preset's name, or text such as `standard:target=15`.
            **house_rules: Fields to change on top of that.

        Raises:
            EuchreError: As for `preset`.
        """
        if isinstance(rules, Rules):
            if not house_rules:
                return rules
            return cls.preset(rules.name, **(rules.house_rules | house_rules))
        name, options = parse_spec(str(rules))
        return cls.preset(name, **(options | house_rules))

    def __post_init__(self) -> None:
        one_of("preset", self.name, PRESETS)
        object.__setattr__(self, "deck", self.deck or _defaults(self.name, {})["deck"])
        for keyword in HOUSE_RULES:
            object.__setattr__(self, keyword, _checked(keyword, getattr(self, keyword)))
        _refuse_nonsense(self)

    @property
    def seats(self) -> int:
        """The number of players."""
        return PRESETS[self.name].seats

    @property
    def teams(self) -> int:
        """The number of sides that keep a score. A seat's team is `seat % teams`."""
        return PRESETS[self.name].teams

    @property
    def cards(self) -> tuple[Action, ...]:
        """The cards of the deck, in order of number."""
        return _cards_of(self.deck)

    @property
    def deck_size(self) -> int:
        """How many cards the deck has."""
        return 4 * len(self.deck)

    @property
    def piles(self) -> int:
        """Two-card piles in front of each seat."""
        return PRESETS[self.name].piles

    @property
    def hand_size(self) -> int:
        """Cards dealt to each seat's hand, apart from any piles."""
        return PRESETS[self.name].hand_size

    @property
    def tricks(self) -> int:
        """The tricks in a hand."""
        return self.hand_size + 2 * self.piles

    @property
    def max_hands(self) -> int:
        """A match that has no winner after this many hands is truncated."""
        return max(200, 10 * self.target)

    @property
    def max_reward(self) -> int:
        """The most that one hand can gain or cost a team."""
        if self.scoring == "tricks":
            return self.tricks
        points = [self.euchre_points, self.super_euchre_points, self.march_points]
        if self.go_alone:
            points += [self.lone_march_points, self.loner_euchred_points]
        if self.defend_alone != "never":
            points.append(self.lone_defence_points)
        return max(points)

    @property
    def house_rules(self) -> dict[str, Any]:
        """The keywords that turn the preset into these rules."""
        values = {keyword: getattr(self, keyword) for keyword in HOUSE_RULES}
        defaults = _defaults(self.name, values)
        return {key: value for key, value in values.items() if value != defaults[key]}

    def describe(self) -> str:
        """The game and its scoring in plain words, with any house rules."""
        return describe(self)

    def __hash__(self) -> int:
        return self._known_hash

    @cached_property
    def _known_hash(self) -> int:
        """Every move looks rules up in some cache. Unlike a string's hash, this one can travel."""
        return zlib.crc32(str(self).encode())

    def __str__(self) -> str:
        options = ",".join(f"{key}={value}".lower() for key, value in self.house_rules.items())
        return f"{self.name}:{options}" if options else self.name

    def __repr__(self) -> str:
        options = "".join(f", {key}={value!r}" for key, value in self.house_rules.items())
        return f"Rules.preset({self.name!r}{options})"


HOUSE_RULES = tuple(field.name for field in fields(Rules) if field.name != "name")


@cache
def _first_equal(rules: Rules) -> Rules:
    """A cache compares all of two keys' fields, unless they are one object."""
    return rules


def same_deal(first: Rules, second: Rules, any_deck: bool = False) -> bool:
    """Whether two games deal alike, so that a network for one can read the other."""
    return first is second or (
        (any_deck or first.deck == second.deck)
        and PRESETS[first.name][:-1] == PRESETS[second.name][:-1]
    )


def require_one_table(rule_sets: Sequence[Rules]) -> None:
    """Refuse rule sets that one network could not play."""
    if not 1 <= len(rule_sets) <= MAX_RULE_SETS:
        raise EuchreError(f"rules takes 1 to {MAX_RULE_SETS} rule sets, not {len(rule_sets):,}.")
    for rules in rule_sets:
        if not same_deal(rule_sets[0], rules, any_deck=True):
            raise EuchreError(
                f"{rule_sets[0]} and {rules} do not seat the same players with the same number of "
                "cards, so one network cannot play both. Train each in a run of its own."
            )


def require_partners(rules: Rules) -> None:
    if rules.seats == rules.teams:
        raise EuchreError(f"Nobody has a partner in {rules.name}. Leave partner out.")


@cache
def _cards_of(deck: str) -> tuple[Action, ...]:
    return tuple(card for card in ACTIONS[:NUM_CARDS] if card.rank in deck)


def _defaults(name: str, chosen: dict[str, Any]) -> dict[str, Any]:
    """A preset's settings. A few follow from others, so they depend on what was `chosen`."""
    defaults = _COMMON | PRESETS[name].house_rules
    settings = defaults | chosen
    if settings["scoring"] == "tricks":
        defaults["target"] = 31
    if settings["bidding"] == "open":
        defaults["stick_the_dealer"] = True
    defaults["loner_euchred_points"] = defaults["super_euchre_points"] = settings["euchre_points"]
    return defaults


def _checked(keyword: str, value: Any) -> Any:
    try:
        return _value_of(keyword, value)
    except EuchreError as error:
        reason = str(error).replace(keyword, "This", 1)
        raise HouseRuleError(str(error)).about(keyword, reason) from None


def _value_of(keyword: str, value: Any) -> Any:
    if keyword in CHOICES:
        return one_of(keyword, value, CHOICES[keyword])
    if keyword == "deck":
        return _checked_deck(value)
    if keyword == "target":
        return whole_number(keyword, value, 1, MAX_TARGET)
    if keyword.endswith("_points"):
        return whole_number(keyword, value, 1, MAX_POINTS)
    return true_or_false(keyword, value)


def _checked_deck(value: Any) -> str:
    """The ranks from high to low, however they were written."""
    ranks = "".join(str(value).upper().replace("10", "T").split())
    deck = "".join(rank for rank in RANKS if rank in ranks)
    if len(deck) != len(ranks) or "J" not in deck:
        raise EuchreError(
            f"deck must be ranks from {RANKS}, each once and with the jack among them, "
            f"such as AKJ, not {reprlib.repr(value)}."
        )
    return deck


def never_paid(rules: Rules) -> dict[str, str]:
    """The kinds of points that no hand can pay, and why. A euchre pays its largest kind."""
    lone = "loner_euchred_points" if rules.defend_alone == "against_loner" else "euchre_points"
    pairs = [(kind, "euchre_points") for kind in _EUCHRES] + [("lone_defence_points", lone)]
    reasons = {
        kind: f"every such euchre pays {floor}, which is {getattr(rules, floor)}"
        for kind, floor in pairs
        if getattr(rules, kind) < getattr(rules, floor)
    }
    return {key: why for key, why in (reasons | _idle(rules)).items() if key.endswith("_points")}


def _idle(rules: Rules) -> dict[str, str]:
    """The house rules that could never come into play, each with the first reason."""
    for_loners = ["canadian_loner", "loner_lead", "lone_march_points", "loner_euchred_points"]
    conflicts = [
        (
            rules.seats == rules.teams,
            ["go_alone", "defend_alone", "lone_defence_points", *for_loners],
            f"nobody has a partner with {rules.seats} players",
        ),
        (rules.piles, ["bidding", "deck"], "its two players are dealt every card of the 24"),
        (rules.seats > 3, ["scoring"], "only two and three players score by tricks"),
        (
            rules.scoring == "tricks",
            [keyword for keyword in HOUSE_RULES if keyword.endswith("_points")],
            "scoring by tricks pays a point a trick",
        ),
        (
            rules.bidding == "open",
            ["stick_the_dealer", "canadian_loner", "discard_upcard"],
            "open bidding turns up no card and has one round, in which the dealer must call",
        ),
        (not rules.go_alone, for_loners, "go_alone is off"),
        (
            not rules.go_alone and rules.defend_alone == "against_loner",
            ["defend_alone"],
            "go_alone is off",
        ),
        (rules.defend_alone == "never", ["lone_defence_points"], "defend_alone is never"),
    ]
    return {key: why for applies, keys, why in conflicts[::-1] if applies for key in keys}


def _refuse_nonsense(rules: Rules) -> None:
    idle = _idle(rules)
    for keyword, value in rules.house_rules.items():
        if reason := idle.get(keyword):
            raise HouseRuleError(
                f"{keyword}={value} makes no sense in this {rules.name} game: "
                f"{reason}. Leave {keyword} out."
            ).about(keyword, f"That does not fit, as {reason.replace('_', ' ')}. Choose otherwise.")
    needed = rules.seats * rules.tricks + (rules.bidding == "upcard")
    if rules.deck_size < needed:
        problem = (
            f"has {rules.deck_size} cards, and this {rules.name} game needs {needed}. "
            "Add more ranks."
        )
        raise HouseRuleError(f"deck={rules.deck} {problem}").about("deck", f"That {problem}")


@cache
def record_of(rules: Rules) -> RulesRecord:
    """The rules as compiled code reads them."""
    derived = {
        "team": np.arange(MAX_SEATS) % rules.teams,
        "left": (np.arange(MAX_SEATS) + 1) % rules.seats,
        "deck": mask_of(rules.cards),
        "card_span": rules.cards[-1] + 1,
        "majority": rules.tricks // 2 + 1,
        "turns_upcard": rules.bidding == "upcard",
        "scores_tricks": rules.scoring == "tricks",
        "loner_left_leads": rules.loner_lead == "left_of_loner",
        "defend_against_loner": rules.defend_alone != "never",
        "defend_against_team": rules.defend_alone == "always",
    }
    record = np.zeros(1, RULES)[0]
    for name in RULES.names or ():
        record[name] = derived[name] if name in derived else getattr(rules, name)
    return record


@cache
def boxed(rules: Rules) -> Array:
    """That record in an array of one, for the kernels that a single game calls."""
    return record_of(rules).base
