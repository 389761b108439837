"""The words and the order of cards that every way of showing a table shares."""

from collections.abc import Iterable, Sequence

from euchre_env.engine import Action, Rules, View
from euchre_env.engine.events import position_names
from euchre_env.engine.view import Move

_DUE = {
    "order_up": "order up or pass",
    "name_trump": "name trump",
    "go_alone": "go alone or not",
    "defend_alone": "defend alone or not",
    "discard": "discard",
    "play": "play",
}


def status(view: View, names: Sequence[str] | None = None) -> str:
    if view.turn is None:
        return "Hand over"
    return f"{names[view.turn] if names else f'Seat {view.turn}'} to {_DUE[view.phase]}"


def who(place: str) -> str:
    return "the dealer" if place == "dealer" else f"{place} seat"


def game_in_words(rules: Rules) -> str:
    """What tells one game from another, and changes the bidding most."""
    pay = f"a euchre pays {rules.euchre_points}" if rules.scoring == "hand" else "a point a trick"
    bidding = "the dealer must call" if rules.stick_the_dealer else "the dealer may pass"
    bidding = bidding if rules.bidding == "upcard" else "no up card"
    return f"{rules.seats} players, {pay}, {bidding}, {rules.deck_size} cards ({rules})"


def position_in_words(view: View) -> str:
    """Enough for a player to see whether it is the position that was meant."""
    rules, held = view.rules, " ".join(map(card_name, by_suit(view.hand, view.trump)))

    def named(seat: int) -> str:
        return who(position_names(rules)[(seat - view.dealer - 1) % rules.seats])

    def own_first(by_team: Sequence[int]) -> str:
        return dashed([*by_team[view.team :], *by_team[: view.team]])

    facts = [f"You are {named(view.seat)}, at {own_first(view.score)}, with {held or 'no hand'}"]
    for seat, piles in enumerate(view.piles):
        if tops := " ".join(card_name(pile.top) for pile in piles if pile.top):
            facts.append(f"{'Your' if seat == view.seat else 'Their'} piles show {tops}")
    if view.upcard:
        facts.append(f"The up card, {card_name(view.upcard)}, is {upcard_fate(view)}")
    if view.maker is not None:
        caller = "you" if view.maker == view.seat else named(view.maker)
        facts.append(f"{caller.capitalize()} called {view.trump}{' alone' * view.alone}")
    if view.phase == "play":
        trick = ", ".join(f"{card_name(card)} from {named(seat)}" for seat, card in view.trick)
        so_far = f"this one has {trick}" if trick else "you lead"
        facts.append(f"Tricks are {own_first(view.tricks_won)}, and {so_far}")
    return ". ".join([*facts, f"The game is {game_in_words(rules)}."])


def dashed(by_team: Sequence[int]) -> str:
    return "-".join(map(str, by_team))


def standing(view: View) -> str:
    score, tricks = dashed(view.score), dashed(view.tricks_won)
    return f"Score {score}, game to {view.rules.target}. Tricks {tricks}"


def hand_result(view: View, names: Sequence[str], points: Sequence[int]) -> str:
    """How a hand that is over came out."""
    if view.maker is None:
        return "Everyone passed, so the hand is thrown in."
    makers = view.maker % view.rules.teams
    taken = view.tricks_won[makers]
    outcome = (
        "euchred" if not points[makers] else "a march" if taken == view.rules.tricks else "made"
    )
    call = f"{names[view.maker]} called {view.trump}{' alone' * view.alone}"
    if view.lone_defender is not None:
        call += f", and {names[view.lone_defender]} defended alone"
    return (
        f"{call}: {outcome}, with {taken} of {view.rules.tricks} tricks. Points {dashed(points)}."
    )


def upcard_fate(view: View) -> str:
    if view.phase == "order_up":
        return "on offer"
    return "picked up" if view.picked_up else "turned down"


def roles(view: View, seat: int) -> list[str]:
    holds = {
        "dealer": seat == view.dealer,
        "passed": view.maker is None
        and Move(seat, Action.PASS) in view.history[-(view.rules.seats - 1) :],
        "maker": seat == view.maker,
        "alone": seat == view.maker and view.alone,
        "defends alone": seat == view.lone_defender,
        "sits out": seat in view.sitting_out,
    }
    return [role for role, held in holds.items() if held]


def move_label(view: View, move: Action) -> str:
    """A move that is open in `view`, as it is said at the table."""
    if view.phase == "order_up" and move != Action.PASS:
        return "Pick it up" if view.turn == view.dealer else "Order it up"
    if move == Action.ALONE:
        return "Go alone" if view.phase == "go_alone" else "Defend alone"
    if move == Action.PARTNER:
        return "With partner" if view.rules.seats == 4 else "With partners"
    return str(move) if move.is_card else str(move).capitalize()


def move_in_words(view: View, move: Action) -> str:
    """A move that is open in `view`, as the end of a sentence: "you should ..."."""
    if move.is_card:
        return f"{view.phase} {card_name(move)}"
    if move == Action.PARTNER:
        return f"play {move_label(view, move).lower()}"
    is_named = view.phase == "name_trump" and move != Action.PASS
    return f"call {move}" if is_named else move_label(view, move).lower()


def card_name(card: Action) -> str:
    return card.rank.replace("T", "10") + "♣♦♥♠"[card % 4]


def by_suit(cards: Iterable[Action], trump: Action | None) -> list[Action]:
    """Trumps first, and high cards before low."""
    if trump is None:
        return sorted(cards, key=lambda card: (card.suit(), card))
    return sorted(cards, key=lambda c: (c.suit(trump) != trump, c.suit(trump), -c.power(trump)))


def held_cards(view: View, seat: int) -> list[Action | None]:
    """A seat's hand by suit. None stands for a card that the view does not show."""
    shown = by_suit(view.hands[seat], view.trump)
    return [*shown, *[None] * (view.hand_sizes[seat] - len(shown))]


def trick_on_table(view: View) -> tuple[Move, ...]:
    """The trick under way, or the last one until the next card is led."""
    return view.trick or (view.past_tricks[-1] if view.past_tricks else ())
