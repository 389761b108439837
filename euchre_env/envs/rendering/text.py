"""A view as plain text."""

from collections.abc import Iterable, Sequence

from euchre_env.engine import Action, View
from euchre_env.engine.action import spell
from euchre_env.engine.view import Move, Pile
from euchre_env.envs.rendering.captions import held_cards, roles, standing, status, upcard_fate


def table_text(view: View, names: Sequence[str] | None = None) -> str:
    """The table as the view's seat sees it. `??` is a card that it cannot."""
    names = names or [f"Seat {seat}" for seat in range(view.rules.seats)]
    lines = [f"{view.rules}. {standing(view)}."]
    if view.upcard:
        buried = f"; {view.discard} buried" if view.discard else ""
        lines.append(f"Up card: {view.upcard}, {upcard_fate(view)}{buried}")
    if bids := [move for move in view.history if not move.action.is_card]:
        lines.append(f"Bids: {moves_text(bids, names)}")
    if view.trump:
        lines.append(f"Trump: {view.trump}")
    lines += [_seat_line(view, seat, names) for seat in range(view.rules.seats)]
    if view.past_tricks:
        lines.append(f"Last trick: {moves_text(view.past_tricks[-1], names)}")
    if view.trick:
        lines.append(f"Trick: {moves_text(view.trick, names)}")
    choices = f": {spell(view.legal_actions)}" if view.legal_actions else "."
    return "\n".join([*lines, status(view, names) + choices])


def moves_text(moves: Iterable[Move], names: Sequence[str]) -> str:
    return ", ".join(f"{names[seat]} {action}" for seat, action in moves)


def _seat_line(view: View, seat: int, names: Sequence[str]) -> str:
    name = f"{names[seat]}:".ljust(max(map(len, names)) + 1)
    hand = " ".join(map(_card, held_cards(view, seat)))
    piles = "".join(f" [{_pile(pile)}]" for pile in view.piles[seat])
    marker = ">" if seat == view.turn else " "
    return f"{marker} {name} {hand:<17}{piles} {', '.join(roles(view, seat))}".rstrip()


def _pile(pile: Pile) -> str:
    top = str(pile.top) if pile.top else "  "
    return f"{top} on {_card(pile.below)}" if pile.covers_card else top


def _card(card: Action | None) -> str:
    return str(card) if card else "??"
