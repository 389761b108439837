"""EGN's `ruleset`, and the house rules that it stands for."""

import reprlib
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from euchre_env.engine import Rules
from euchre_env.engine.rules import HOUSE_RULES, MAX_TARGET
from euchre_env.errors import EuchreError
from euchre_env.support.parsing import Fields, Whole

_UNSUPPORTED = (
    *("farmers", "partners_best", "go_under", "joker"),
    *("allow_no_trump", "fast_break", "four_trick_tokens"),
)
_DECKS = {9: "AKQJT9", 8: "AKQJT98", 7: "AKQJT987"}  # by lowest rank
LonerLead = Literal["LEFT_OF_DEALER", "LEFT_OF_LONER"]


class Ruleset(Fields, extra="allow"):
    std: bool = True  # stick the dealer
    winning_score: Annotated[Whole, Field(ge=0, le=MAX_TARGET)] = 10
    num_deals: Annotated[Whole, Field(ge=0)] = 0
    min_rank: Whole = 9
    canadian: bool = False
    loner_lead: Annotated[LonerLead, BeforeValidator(lambda v: str(v).upper())] = "LEFT_OF_DEALER"
    loner_march_score: Whole = 4
    loner_euchred_score: Annotated[Whole, Field(ge=2)] = 2
    defend_alone: bool = False
    num_players: Whole = 4

    def rules(self, discard_upcard: bool) -> Rules:
        """EGN has no key for `discard_upcard`: its dealers just may."""
        others = {key: value for key, value in (self.model_extra or {}).items() if value}
        if self.num_players != 4:
            others = {"num_players": self.num_players} | others
        if self.min_rank not in _DECKS:
            others["min_rank"] = self.min_rank
        for key, value in others.items():
            if key in ("num_players", "min_rank", *_UNSUPPORTED):
                raise EuchreError(
                    f"Hand 1, before trick 1: the rule {key}={reprlib.repr(value).lower()} is not "
                    "supported. Only four players, with 24 to 32 cards and a trump suit, are."
                )
            raise EuchreError(
                f"The rule {reprlib.repr(key)} is unknown. If it changes no move and no score, "
                "remove it."
            )
        counts_deals = self.num_deals and "winning_score" not in self.model_fields_set
        return Rules.preset(
            "standard",
            stick_the_dealer=self.std,
            target=MAX_TARGET if counts_deals else self.winning_score or MAX_TARGET,
            deck=_DECKS[self.min_rank],
            canadian_loner=self.canadian,
            loner_lead=self.loner_lead,
            lone_march_points=self.loner_march_score,
            loner_euchred_points=self.loner_euchred_score,
            defend_alone="against_loner" if self.defend_alone else "never",
            discard_upcard=discard_upcard,
        )


def ruleset_of(rules: Rules, hand_limit: int = 0) -> dict[str, Any]:
    """The keys that say `rules`, or an error if no keys can."""
    advice = "Save it as .jsonl, which holds any game, or play by the standard rules."
    if rules.seats != 4:
        raise EuchreError(
            f"EGN cannot hold a game of {rules}: it has {rules.seats} seats. {advice}"
        )
    ruleset = Ruleset(
        std=rules.stick_the_dealer,
        canadian=rules.canadian_loner,
        loner_lead=rules.loner_lead,  # type: ignore[arg-type]
        loner_march_score=rules.lone_march_points,
        loner_euchred_score=max(rules.loner_euchred_points, 2),
        defend_alone=rules.defend_alone != "never",
    )
    if hand_limit and rules.target != MAX_TARGET:
        raise EuchreError(f"EGN cannot hold both a target and a limit on the hands. {advice}")
    ending = {"num_deals": hand_limit} if hand_limit else {"winning_score": rules.target}
    ruleset = ruleset.model_copy(update=ending)
    if rules.deck in (_DECKS[7], _DECKS[8]):
        ruleset = ruleset.model_copy(update={"min_rank": int(rules.deck[-1])})
    said = ruleset.rules(rules.discard_upcard)
    for keyword in HOUSE_RULES:
        if getattr(said, keyword) != getattr(rules, keyword):
            rule = f"{keyword}={getattr(rules, keyword)}".lower()
            raise EuchreError(f"EGN cannot hold a game of {rules}: it cannot say {rule}. {advice}")
    return ruleset.model_dump(exclude_unset=True)
