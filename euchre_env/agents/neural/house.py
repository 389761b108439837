"""What lets one network play under any house rules: inputs for them, and room for any deck."""

from functools import cache

import numpy as np

from euchre_env.agents.neural.features import feature_layout, score_size
from euchre_env.engine import Array, Rules
from euchre_env.engine.core.cards import RANKS
from euchre_env.engine.core.state import RulesRecord
from euchre_env.engine.rules import record_of

# Saved weights depend on these two, and on their order.
_SWITCHES = (
    *("turns_upcard", "stick_the_dealer", "go_alone", "scores_tricks", "loner_left_leads"),
    *("canadian_loner", "discard_upcard", "defend_against_loner", "defend_against_team"),
)
_POINTS = "euchre", "march", "lone_march", "lone_defence", "loner_euchred", "super_euchre"


@cache
def house_features(rules: Rules) -> Array:
    """How some rules differ from `standard`. The score's own inputs allow for the target."""

    def values(record: RulesRecord) -> Array:
        points = [2 * np.log2(record[f"{name}_points"]) for name in _POINTS]
        return np.array([*(record[name] for name in _SWITCHES), *points, record["deck_size"] / 4])

    return (values(record_of(rules)) - values(record_of(Rules.preset("standard")))).astype("f4")


@cache
def with_every_card(rules: Rules) -> Rules:
    return rules if rules.piles else Rules.parse(rules, deck=RANKS)


@cache
def with_slots(rules: Rules, deck_size: int) -> RulesRecord:
    """The rules' record, for features that are laid out for a deck of that size."""
    record = record_of(rules).base.copy()[0]
    record["deck_size"] = deck_size
    return record


def places_in(larger: Rules, rules: Rules) -> tuple[Array, Array]:
    """Where each input and output of `scored` goes, when it is laid out for a larger deck."""
    ranks, more = rules.deck_size // 4, (larger.deck_size - rules.deck_size) // 4
    cards = np.arange(rules.deck_size + 8)  # and then the bids, which follow the fourth suit
    outputs = cards + more * ((cards - 1) // ranks).clip(0, 4)
    layout, inputs = feature_layout(larger), []
    for name, size, _ in feature_layout(rules).sections:
        by_slot = name in ("mine", "unseen", "winners")
        inputs.append(layout[name].start + (outputs if by_slot else np.arange(size))[:size])
    return np.concatenate([*inputs, layout.size + np.arange(score_size(rules))]), outputs
