"""One trick of look-ahead in two_player, where so much is face up that the odds can be counted.

Canonical suits and slots are those of `features`. Saved weights depend on every entry here too.
"""

from euchre_env.agents.neural.features import Canonical
from euchre_env.agents.scripted.heuristic_two_player import chance_without
from euchre_env.engine import Array, Rules
from euchre_env.engine.core.bits import count, first
from euchre_env.engine.core.cards import BEATEN_BY, SUIT_CARDS
from euchre_env.engine.core.jit import compiled
from euchre_env.engine.core.knowledge import own_cards, unseen_cards
from euchre_env.engine.core.layout import Layout, Offsets, Section
from euchre_env.engine.core.state import PILES, RulesRecord, State


def odds_layout(rules: Rules) -> Layout:
    return Layout(
        Section(
            "wins", rules.deck_size + 1, "by face-up or held card, its chance of a trick if led"
        ),
        Section("theirs", rules.deck_size + 1, "the opponent's face-up cards that it cannot beat"),
        Section("shown", 4 * 3, "by suit, the opponent's face-up cards: 0, 1, or more"),
        Section("void", 4, "by suit, the chance that the opponent cannot follow"),
        Section("ruff", 4, "by suit, the chance that it can then trump"),
        Section("masters", 4, "by suit, its own cards that no live card of the suit beats"),
        Section(
            "hidden", 3 * (PILES + 1), "how many cards the opponent holds, and each seat covers"
        ),
    )


@compiled
def write_odds(rules: RulesRecord, at: Offsets, view: State, canon: Canonical, row: Array) -> None:
    for suit in range(4):
        write_suit(rules, at, view, canon, suit, row)
    row[at.hidden + view.hand_sizes[1 - view.seat]] = 1
    for seat in range(2):
        covered = 0
        for top in view.tops[seat]:
            covered += view.face_up[seat] >> top & 1
        row[at.hidden + (1 + (seat ^ view.seat)) * (PILES + 1) + covered] = 1


@compiled
def write_suit(
    rules: RulesRecord, at: Offsets, view: State, canon: Canonical, suit: int, row: Array
) -> None:
    trump, order = canon.trump, canon.suit[suit]
    mine, shown = own_cards(view), view.face_up[1 - view.seat]
    cards, trumps = SUIT_CARDS[trump, suit], SUIT_CARDS[trump, trump]
    void = 0.0 if shown & cards else chance_without(rules, view, cards)
    ruff = void if suit != trump else 0.0
    if ruff and not shown & trumps:
        ruff -= chance_without(rules, view, cards | trumps)
    row[at.shown + 3 * order + min(count(shown & cards), 2)] = 1
    row[at.void + order], row[at.ruff + order] = void, ruff
    left = (mine | shown) & cards
    while left:
        card = first(left)
        left &= left - 1
        higher = BEATEN_BY[trump, card] & cards
        if shown >> card & 1:
            answers = higher if mine & cards or suit == trump else trumps
            row[at.theirs + canon.slot[card]] = mine & answers == 0
        elif not shown & higher:
            row[at.wins + canon.slot[card]] = chance_without(rules, view, higher) - ruff
            row[at.masters + order] += (unseen_cards(rules, view) & higher == 0) / 2
