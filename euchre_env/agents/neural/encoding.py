"""The one function behind every encoder that takes out the symmetries, on a CPU or a GPU.

They all share one layout, in which the parts that an encoder leaves out have no width.
"""

from functools import cache
from typing import NamedTuple

from euchre_env.agents.neural.features import (
    Canonical,
    canonicalise,
    critic_layout,
    feature_layout,
    score_size,
    write_actions,
    write_cards,
    write_contract,
    write_plays,
    write_score,
    write_slots,
)
from euchre_env.agents.neural.history import history_layout, write_history
from euchre_env.agents.neural.house import house_features, with_every_card, with_slots
from euchre_env.agents.neural.odds import odds_layout, write_odds
from euchre_env.engine import Array, Rules
from euchre_env.engine.core.jit import compiled, kernel
from euchre_env.engine.core.layout import Layout, Offsets, Section
from euchre_env.engine.core.state import HAND_OVER, PLAY, RulesRecord, State
from euchre_env.errors import EuchreError


class Encoding(NamedTuple):
    rules: RulesRecord  # its `deck_size` is the number of cards that have slots
    house: Array
    layout: Layout
    critic_layout: Layout
    outputs: int

    @property
    def hidden_cards(self) -> int:
        """How many of a critic's inputs come before those that need the solver."""
        return self.critic_layout["tricks"].start


@cache
def encoding_of(rules: Rules, parts: tuple[str, ...]) -> Encoding:
    """`parts` are those that it shows, of `score`, `history`, `odds` and `house`."""
    if "odds" in parts and not rules.piles:
        raise EuchreError(f"The encoder odds is for two_player, not {rules}. Use scored.")
    sized, house = with_every_card(rules) if "house" in parts else rules, house_features(rules)
    optional = {
        "score": [Section("score", score_size(rules), "how near each team is to winning")],
        "history": history_layout(rules).sections,
        "odds": odds_layout(rules).sections,
        "house": [Section("house", len(house), "the house rules")],
    }
    sections = [*feature_layout(sized).sections]
    for part, own in optional.items():
        sections += [each if part in parts else each._replace(size=0) for each in own]
    layout = Layout(*sections, Section("end", 0, "where the row ends"))
    record = with_slots(rules, sized.deck_size)
    outputs = sized.deck_size + 1 + 7  # the slots, then pass, four calls, alone and partner
    return Encoding(record, house, layout, critic_layout(sized), outputs)


@compiled
def encode_view(
    rules: RulesRecord,
    house: Array,
    at: Offsets,
    view: State,
    canon: Canonical,
    row: Array,
    actions: Array,
) -> None:
    """Fill `row`, which starts as zeros, and `actions`, which starts as NONE."""
    write_score(rules, at.score, at.plays, view, row)
    for column in range(at.end - at.house):
        row[at.house + column] = house[column]
    if view.phase == HAND_OVER:
        return
    canonicalise(rules, view, canon)
    write_cards(rules, at, view, canon, row)
    write_plays(rules, at, view, canon, row)
    write_contract(rules, at, view, row)
    write_actions(rules, view, canon, actions)
    shows_history, shows_odds = at.wins > at.plays, at.house > at.wins
    if shows_history and view.phase == PLAY:
        write_history(rules, at, view, canon, row)
    if shows_odds and view.seat == view.viewer:
        write_odds(rules, at, view, canon, row)


@kernel
def encode_views(
    rules: RulesRecord,
    house: Array,
    at: Offsets,
    views: Array,
    canon: Canonical,
    rows: Array,
    actions: Array,
) -> None:
    for index in range(len(views)):
        encode_view(rules, house, at, views[index], canon, rows[index], actions[index])


@kernel
def write_card_slots(rules: RulesRecord, views: Array, canon: Canonical, rows: Array) -> None:
    for index in range(len(views)):
        if views[index].phase != HAND_OVER:
            canonicalise(rules, views[index], canon)
            write_slots(rules, views[index], canon, rows[index])
