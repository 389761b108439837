"""Laying out a deal that the caller chose, and reading one back from a state."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from typing import Any

from euchre_env.engine.action import ACTIONS, Action, actions_in
from euchre_env.engine.core.bits import mask_of
from euchre_env.engine.core.kernels import start_matches
from euchre_env.engine.core.state import Array, State, new_states
from euchre_env.engine.rules import MAX_TARGET, Rules, record_of
from euchre_env.errors import EuchreError, IllegalActionError, whole_number


def dealt(
    rules: Rules,
    seed: int,
    dealer: Any = None,
    hands: Any = None,
    upcard: Any = None,
    piles: Any = None,
    score: Any = None,
) -> Array:
    """The one state of a new match. The arguments are those of `Game.from_deal`."""
    states = new_states(1)
    state = states[0]
    start_matches(record_of(rules), states, seed, 0)
    if dealer is not None:
        state["dealer"] = whole_number("dealer", dealer, 0, rules.seats - 1)
        state["seat"] = (state["dealer"] + 1) % rules.seats
    if hands is not None:
        _set_cards(rules, state, hands, upcard, piles)
    elif upcard is not None or piles is not None:
        raise EuchreError("Give hands too: upcard and piles are only part of a deal.")
    if score is not None:
        _set_score(rules, state, score)
    return states


def _set_score(rules: Rules, state: State, score: Any) -> None:
    by_team = _sized("score", score, rules.teams, "numbers, one for each team")
    points = [whole_number("A score", value, 0, 2 * MAX_TARGET) for value in by_team]
    if max(points) >= rules.target and points.count(max(points)) == 1:
        raise EuchreError(
            f"At {points} a match to {rules.target} is already won. "
            "Give a lower score or a higher target."
        )
    state["score"][: rules.teams] = points


def _set_cards(rules: Rules, state: State, hands: Any, upcard: Any, piles: Any) -> None:
    """Replace the cards of a hand that was just dealt."""
    if (upcard is not None) != (rules.bidding == "upcard"):
        need = "Give upcard" if upcard is None else "Leave upcard out"
        raise EuchreError(f"{need}: these rules have bidding={rules.bidding}.")
    if (piles is not None) != bool(rules.piles):
        need = "Give piles" if piles is None else "Leave piles out"
        raise EuchreError(f"{need}: two_player has piles, and the other games do not.")

    dealt = []
    for seat, hand in enumerate(_sized("hands", hands, rules.seats, "hands, one for each seat")):
        cards = _cards(rules, f"Seat {seat}'s hand", hand, rules.hand_size)
        state["hands"][seat] = mask_of(cards)
        dealt += cards
    if upcard is not None:
        dealt += _cards(rules, "upcard", [upcard], 1)
        state["upcard"] = dealt[-1]
    if piles is not None:
        for seat, row in enumerate(_sized("piles", piles, 2, "lists, one for each seat")):
            pairs = _sized(f"Seat {seat}'s piles", row, rules.piles, "(face_down, face_up) pairs")
            for pile, pair in enumerate(pairs):
                what = f"Seat {seat}'s pile {pile}"
                dealt += _cards(rules, what, _sized(what, pair, 2, "layers of cards"), 2)
                state["bottoms"][seat, pile], state["tops"][seat, pile] = dealt[-2:]
            state["face_up"][seat] = mask_of(state["tops"][seat])

    if len(set(dealt)) < len(dealt):
        card, times = Counter(dealt).most_common(1)[0]
        raise EuchreError(f"{card} is dealt {times} times, but the deck has one. Use it once.")


def read_deal(rules: Rules, state: State) -> dict[str, Any]:
    """The keywords of `Game.from_deal` for a state in which nobody has bid yet."""
    hands = state["hands"][: rules.seats]
    deal: dict[str, Any] = {
        "dealer": int(state["dealer"]),
        "hands": [[str(card) for card in actions_in(hand)] for hand in hands],
    }
    if rules.bidding == "upcard":
        deal["upcard"] = str(ACTIONS[state["upcard"]])
    if rules.piles:
        deal["piles"] = [
            [(str(ACTIONS[down]), str(ACTIONS[up])) for down, up in zip(*layers, strict=True)]
            for layers in zip(state["bottoms"], state["tops"], strict=True)
        ]
    deal["score"] = state["score"][: rules.teams].tolist()
    return deal


def _sized(what: str, items: Any, size: int, kind: str) -> list[Any]:
    if type(items) in (list, tuple) and len(items) == size:
        return list(items)
    if isinstance(items, str):
        items = items.replace(",", " ").split()
    elif isinstance(items, Mapping):  # iterating would give its keys
        if set(items) != set(range(size)):
            raise EuchreError(f"{what} must have {size} {kind}. Key them from 0 to {size - 1}.")
        items = [items[number] for number in range(size)]
    elif isinstance(items, Set) and not kind.startswith("cards"):
        raise EuchreError(f"{what} must be in order, and a set has none. Give a list.")
    found = list(items) if isinstance(items, Iterable) else [items]
    if len(found) != size:
        raise EuchreError(f"{what} must have {size} {kind}, not {len(found)}.")
    return found


def _cards(rules: Rules, what: str, items: Any, size: int) -> list[Action]:
    try:
        cards = [Action.parse(item) for item in _sized(what, items, size, "cards")]
    except IllegalActionError as error:
        raise EuchreError(f"{what}: {error}") from None
    if strays := set(cards).difference(rules.cards):
        raise EuchreError(
            f"{what} has '{min(strays)}', but this deck runs from {rules.deck[-1]} to "
            f"{rules.deck[0]}, in the ranks {rules.deck}."
        )
    return cards
