"""A view as plain text."""

from euchre_env.engine.action import Action, spell
from euchre_env.engine.view import Move, Pile, View
from euchre_env.envs.captions import held_cards, roles, standing, status, upcard_fate


def table_text(view: View) -> str:
    """The table as the view's seat sees it. `??` is a card that it cannot."""
    lines = [f"{view.rules}. {standing(view)}."]
    if view.upcard:
        buried = f"; {view.discard} buried" if view.discard else ""
        lines.append(f"Up card: {view.upcard}, {upcard_fate(view)}{buried}")
    if bids := tuple(move for move in view.history if not move.action.is_card):
        lines.append(f"Bids: {_moves(bids)}")
    if view.trump:
        lines.append(f"Trump: {view.trump}")
    lines += [_seat_line(view, seat) for seat in range(view.rules.seats)]
    if view.past_tricks:
        lines.append(f"Last trick: {_moves(view.past_tricks[-1])}")
    if view.trick:
        lines.append(f"Trick: {_moves(view.trick)}")
    choices = f": {spell(view.legal_actions)}" if view.legal_actions else "."
    return "\n".join([*lines, status(view) + choices])


def _seat_line(view: View, seat: int) -> str:
    hand = " ".join(map(_card, held_cards(view, seat)))
    piles = "".join(f" [{_pile(pile)}]" for pile in view.piles[seat])
    marker = ">" if seat == view.turn else " "
    return f"{marker} Seat {seat}: {hand:<17}{piles} {', '.join(roles(view, seat))}".rstrip()


def _pile(pile: Pile) -> str:
    top = str(pile.top) if pile.top else "  "
    return f"{top} on {_card(pile.below)}" if pile.covers_card else top


def _card(card: Action | None) -> str:
    return str(card) if card else "??"


def _moves(moves: tuple[Move, ...]) -> str:
    return ", ".join(f"{seat} {action}" for seat, action in moves)
