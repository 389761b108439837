"""A replayed game as text."""

from collections.abc import Iterable, Sequence

from euchre_env.engine import Action, Rules
from euchre_env.engine.rules import MAX_TARGET
from euchre_env.envs.rendering.captions import dashed, hand_result, held_cards
from euchre_env.envs.rendering.text import moves_text
from euchre_env.errors import printable
from euchre_env.records.record import GameRecord
from euchre_env.records.replaying import Replay, ReplayedHand


def transcript(game: Replay) -> str:
    record = game.record
    names = seat_names(record.players)
    seating = ", ".join(
        f"{name} (team {seat % record.rules.teams})" for seat, name in enumerate(names)
    )
    lines = [printable(record.title)] if record.title else []
    lines.append(f"{kind_of_game(record)}: {seating}")
    for number, hand in enumerate(game.hands, 1):
        lines += ["", hand_title(hand, number), *hand_lines(hand, names)]
    missing = ", ".join(str(n) for n, hand in enumerate(game.hands, 1) if hand.points is None)
    ending = f"The final score is unknown, as the points of hand {missing} are missing"
    if game.score:
        ending = f"Final score {dashed(game.score)}" + f", before hand {missing}" * bool(missing)
    return "\n".join([*lines, "", f"{ending}. Every move shown was legal."])


def hand_title(hand: ReplayedHand, number: int) -> str:
    return f"Hand {number}, at {dashed(hand.score) if hand.score else 'an unknown score'}"


def kind_of_game(record: GameRecord) -> str:
    """The rules. A game that no score ends is kept as one to the highest target there is."""
    rules, limit = record.rules, record.hand_limit
    hands = f"{limit} hand{'s' * (limit > 1)}"
    if rules.target < MAX_TARGET:
        return f"{rules}, of {hands} at most" if limit else str(rules)
    others = {key: value for key, value in rules.house_rules.items() if key != "target"}
    length = f"a game of {hands}" if limit else "with no winning score"
    return f"{Rules.preset(rules.name, **others)}, {length}"


def seat_names(players: Sequence[str]) -> list[str]:
    """Names that are safe to print, with the seat's number where two are the same."""
    names = [printable(name) or "Seat" for name in players]
    return [name if names.count(name) == 1 else f"{name} {seat}" for seat, name in enumerate(names)]


def hand_lines(hand: ReplayedHand, names: Sequence[str]) -> list[str]:
    """`??` is a card that the record does not give."""
    first, last = hand.positions[0], hand.positions[-1]
    start, end = (game.view(game.dealer, all_cards=True) for game in (first, last))

    def spelt(cards: Iterable[Action | None]) -> str:
        known = [str(card) for card in cards if card not in hand.guessed]
        return " ".join(known + ["??"] * (start.rules.hand_size - len(known)))

    lines = [f"Dealer: {names[start.dealer]}", *[f"Up card: {start.upcard}"] * bool(start.upcard)]
    for seat, name in enumerate(names):
        piles = "".join(f" [{pile.top} on {pile.below}]" for pile in start.piles[seat])
        lines.append(f"  {name:<{max(map(len, names))}}  {spelt(held_cards(start, seat))}{piles}")
    bids = (move for move in end.history if not move.action.is_card)
    lines.append(f"Bids: {moves_text(bids, names)}")
    if end.discard:
        lines.append(f"Buried: {end.discard if hand.discard_known else '??'}")
    for index, trick in enumerate(end.past_tricks):
        winner = names[end.trick_winners[index]]
        lines.append(f"Trick {index + 1}: {moves_text(trick, names)}. Won by {winner}.")
    if end.trick:
        lines.append(f"Trick {len(end.past_tricks) + 1}: {moves_text(end.trick, names)}")
    result = "The record stops here."
    if hand.points:
        settled = f"{result} Whatever was played next, the points were {dashed(hand.points)}."
        result = hand_result(end, names, hand.points) if last.hand_over else settled
    return [f"  {line}" for line in [*lines, result]]
