"""Presets and house rules, and which of them go together."""

from dataclasses import dataclass, fields
from functools import cache
from typing import Any

import numpy as np

from euchre_env.engine.state import MAX_SEATS, PILES, RULES, RulesRecord
from euchre_env.errors import EuchreError, one_of, true_or_false, unknown, whole_number
from euchre_env.specs import parse_spec

MAX_TARGET = 10_000
MAX_POINTS = 100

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
}
_NO_PARTNERS = {"go_alone": False}
_OPEN = {"bidding": "open", "stick_the_dealer": True}

# Each preset's seats, and where it departs from the above.
PRESETS: dict[str, tuple[int, dict[str, Any]]] = {
    "four_player": (4, {"euchre_points": 4}),
    "standard": (4, {"stick_the_dealer": True}),
    "two_player": (2, _NO_PARTNERS | _OPEN | {"scoring": "tricks", "target": 31}),
    "three_player": (3, _NO_PARTNERS | _OPEN | {"march_points": 3, "target": 5}),
    "cutthroat": (3, _NO_PARTNERS | {"march_points": 3}),
    "six_player": (6, {"euchre_points": 4}),
}

CHOICES = {
    "bidding": ("upcard", "open"),
    "scoring": ("hand", "tricks"),
    "loner_lead": ("left_of_dealer", "left_of_loner"),
    "defend_alone": ("never", "against_loner", "always"),
}


@dataclass(frozen=True, repr=False)
class Rules:
    """One way to play Euchre. Build it with `Rules.preset`; docs/rules.md explains each field."""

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

    @classmethod
    def preset(cls, name: str = "four_player", **house_rules: Any) -> "Rules":
        """A named game, with any house rules changed."""
        name = one_of("preset", name, PRESETS)
        for keyword in house_rules:
            if keyword not in HOUSE_RULES:
                raise EuchreError(unknown("house rule", keyword, HOUSE_RULES))
        chosen = {key: _checked(key, value) for key, value in house_rules.items()}
        return cls(name, **(_defaults(name, chosen) | chosen))

    @classmethod
    def parse(cls, rules: "Rules | str", **house_rules: Any) -> "Rules":
        """Accept rules, a preset's name, or text such as `standard:target=15`."""
        if isinstance(rules, Rules):
            if not house_rules:
                return rules
            return cls.preset(rules.name, **(rules.house_rules | house_rules))
        name, options = parse_spec(str(rules))
        return cls.preset(name, **(options | house_rules))

    def __post_init__(self) -> None:
        one_of("preset", self.name, PRESETS)
        for keyword in HOUSE_RULES:
            object.__setattr__(self, keyword, _checked(keyword, getattr(self, keyword)))
        _refuse_nonsense(self)

    @property
    def seats(self) -> int:
        return PRESETS[self.name][0]

    @property
    def teams(self) -> int:
        return 3 if self.seats == 3 else 2

    @property
    def deck_size(self) -> int:
        return 32 if self.seats == 6 else 24

    @property
    def piles(self) -> int:
        """Two-card piles on the table in front of each seat."""
        return PILES if self.seats == 2 else 0

    @property
    def hand_size(self) -> int:
        """Cards dealt to each seat's hand, apart from any piles."""
        return 4 if self.piles else 5

    @property
    def tricks(self) -> int:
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

    def __str__(self) -> str:
        options = ",".join(f"{key}={value}".lower() for key, value in self.house_rules.items())
        return f"{self.name}:{options}" if options else self.name

    def __repr__(self) -> str:
        options = "".join(f", {key}={value!r}" for key, value in self.house_rules.items())
        return f"Rules.preset({self.name!r}{options})"


HOUSE_RULES = tuple(field.name for field in fields(Rules) if field.name != "name")


def _defaults(name: str, chosen: dict[str, Any]) -> dict[str, Any]:
    """A preset's settings. A few follow from others, so they depend on what was `chosen`."""
    defaults = _COMMON | PRESETS[name][1]
    settings = defaults | chosen
    if settings["scoring"] == "tricks":
        defaults["target"] = 31
    if settings["bidding"] == "open":
        defaults["stick_the_dealer"] = True
    defaults["loner_euchred_points"] = defaults["super_euchre_points"] = settings["euchre_points"]
    return defaults


def _checked(keyword: str, value: Any) -> Any:
    if keyword in CHOICES:
        return one_of(keyword, value, CHOICES[keyword])
    if keyword == "target":
        return whole_number(keyword, value, 1, MAX_TARGET)
    if keyword.endswith("_points"):
        return whole_number(keyword, value, 1, MAX_POINTS)
    return true_or_false(keyword, value)


def _refuse_nonsense(rules: Rules) -> None:
    """Refuse a house rule that could never come into play."""
    for_loners = ["canadian_loner", "loner_lead", "lone_march_points", "loner_euchred_points"]
    conflicts = [
        (
            rules.seats == rules.teams,
            ["go_alone", "defend_alone", "lone_defence_points", *for_loners],
            f"nobody has a partner with {rules.seats} players",
        ),
        (rules.seats == 2, ["bidding"], "two players are dealt every card, so none can be turned"),
        (rules.seats > 3, ["scoring"], "only two and three players score by tricks"),
        (
            rules.scoring == "tricks",
            [keyword for keyword in HOUSE_RULES if keyword.endswith("_points")],
            "scoring=tricks pays a point a trick",
        ),
        (
            rules.bidding == "open",
            ["stick_the_dealer", "canadian_loner", "discard_upcard"],
            "bidding=open turns up no card and has one round, in which the dealer must call",
        ),
        (not rules.go_alone, for_loners, "go_alone is off"),
        (
            not rules.go_alone and rules.defend_alone == "against_loner",
            ["defend_alone"],
            "go_alone is off",
        ),
        (rules.defend_alone == "never", ["lone_defence_points"], "defend_alone is never"),
    ]
    changed = rules.house_rules
    for applies, keywords, reason in conflicts:
        for keyword in keywords:
            if applies and keyword in changed:
                raise EuchreError(
                    f"{keyword}={changed[keyword]} makes no sense in this {rules.name} game: "
                    f"{reason}. Leave {keyword} out."
                )


@cache
def record_of(rules: Rules) -> RulesRecord:
    """The rules as compiled code reads them."""
    derived = {
        "team": np.arange(MAX_SEATS) % rules.teams,
        "left": (np.arange(MAX_SEATS) + 1) % rules.seats,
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
