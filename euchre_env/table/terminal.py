"""The table as a conversation in the terminal."""

from euchre_env.agents.base import Beliefs
from euchre_env.engine import Action, View
from euchre_env.envs.rendering import captions
from euchre_env.envs.rendering.text import table_text
from euchre_env.errors import EuchreError, printable_lines
from euchre_env.records.transcript import hand_lines
from euchre_env.review.advice import Advice
from euchre_env.review.report import advice_text
from euchre_env.table.game import TableGame

HELP = "Type a move or its number; hint; back, for the last hand face up; or quit."


def play_in_terminal(table: TableGame) -> None:
    """Until the match is over, or the person quits or closes the input."""
    if table.person is not None:
        print(HELP)
    while not table.outcome:
        before = table.view
        if not before.history:
            print(f"\nHand {table.hand_number}. {table.names[before.dealer]} to deal.")
        if before.turn is None or before.turn != table.person:
            table.advance()
        elif not _take_turn(table):
            return
        _narrate(table, before)
    print(table.outcome)


def _take_turn(table: TableGame) -> bool:
    """Ask until there is a legal move. False if the person leaves instead."""
    view = table.view
    numbered = {str(number): move for number, move in enumerate(view.legal_actions, 1)}
    print(f"\n{table_text(view, table.names)}")
    menu = "  ".join(f"[{key}] {captions.move_label(view, move)}" for key, move in numbered.items())
    while True:
        try:
            typed = input(f"{menu}\n> ").strip().lower()
        except EOFError:
            return False
        try:
            if typed in ("quit", "exit"):
                return False
            if typed in ("hint", "h"):  # as in the browser, and never hearts
                print(_hint_text(*table.hint(), table))
            elif typed == "back":
                _show_face_up(table)
            else:
                table.play(_chosen(view, numbered, typed))
                return True
        except EuchreError as error:
            print(printable_lines(error))


def _chosen(view: View, numbered: dict[str, Action], typed: str) -> Action:
    labelled = {captions.move_label(view, move).lower(): move for move in view.legal_actions}
    try:
        return (numbered | labelled).get(typed) or Action.parse(typed)
    except EuchreError:
        raise EuchreError(f"That is not a move. {HELP}") from None


def _narrate(table: TableGame, before: View) -> None:
    """Say what has happened since `before`. Both views are the person's, so no discard shows."""
    view, names = table.view, table.names
    if before.turn is None:
        return
    if before.phase == "discard":
        print(f"  {names[before.turn]}: discards")
    else:
        print(f"  {names[before.turn]}: {captions.move_label(before, view.history[-1].action)}")
    if len(view.past_tricks) > len(before.past_tricks):
        print(f"  Trick to {names[view.trick_winners[-1]]}.")
    if view.turn is None:
        if table.person is None:
            _show_face_up(table)
        else:
            print(captions.hand_result(view, names, table.hand_points))
        print(f"Score {captions.dashed(view.score)}.")


def _show_face_up(table: TableGame) -> None:
    if not table.hands_finished:
        raise EuchreError("No hand is finished yet.")
    print("\n".join(hand_lines(table.finished_hand(table.hands_finished), table.names)))


def _hint_text(advice: Advice, beliefs: Beliefs, table: TableGame) -> str:
    lines = [advice_text(advice)]
    cards = captions.by_suit(beliefs, advice.view.trump)
    width = max(map(len, table.names))
    lines += [
        "Where the unseen cards are, in percent:",
        " " * (width + 2) + "".join(f"{c:>4}" for c in cards),
    ]
    for seat, name in enumerate(table.names):
        if any(beliefs[card][seat] for card in cards):
            cells = "".join(f"{100 * beliefs[card][seat]:4.0f}" for card in cards)
            lines.append(f"  {name:<{width}}{cells}")
    return "\n".join(lines)
