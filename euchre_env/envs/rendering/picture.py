"""A view as a picture of the table, with the view's own seat at the bottom."""

from euchre_env.engine import Array, View
from euchre_env.envs.rendering.canvas import GOLD, INK, SYMBOLS, WHITE, Canvas, suit_ink
from euchre_env.envs.rendering.captions import (
    held_cards,
    roles,
    standing,
    status,
    trick_on_table,
    upcard_fate,
)

WIDTH, HEIGHT = 960, 720
CENTRE_X, CENTRE_Y = 480, 384
FELT, RIM, PALE = "#2c6e56", "#1d4a3a", "#d7e8e0"
TEAM_COLOURS = ("#17365f", "#7a3414", "#4f2a6b")
CARD_STEP = 40

# By the number of seats, clockwise from the viewer: the offsets from the centre of a seat's hand,
# and of the card that it plays.
PLACES = {
    2: [((0, 236), (36, 0)), ((0, -236), (-36, 0))],
    3: [((0, 236), (0, 62)), ((-300, -130), (-56, -44)), ((300, -130), (56, -44))],
    4: [((0, 236), (0, 72)), ((-312, 0), (-84, 0)), ((0, -236), (0, -72)), ((312, 0), (84, 0))],
    6: [
        *[((0, 236), (0, 94)), ((-312, 100), (-84, 52)), ((-312, -100), (-84, -52))],
        *[((0, -236), (0, -94)), ((312, -100), (84, -52)), ((312, 100), (84, 52))],
    ],
}


def table_picture(view: View) -> Array:
    """`uint8 [720, 960, 3]`."""
    canvas = Canvas(WIDTH, HEIGHT)
    canvas.box(CENTRE_X, CENTRE_Y, WIDTH - 12, HEIGHT - 60, RIM, RIM, radius=70)
    canvas.box(CENTRE_X, CENTRE_Y, WIDTH - 28, HEIGHT - 76, FELT, FELT, radius=62)
    _draw_heading(canvas, view)
    for seat in range(view.rules.seats):
        _draw_seat(canvas, view, seat)
    _draw_centre(canvas, view)
    return canvas.pixels()


def _draw_heading(canvas: Canvas, view: View) -> None:
    canvas.text(24, 28, status(view), 16, INK, anchor="lm")
    canvas.text(WIDTH - 24, 28, standing(view), 16, INK, anchor="rm")
    if view.trump:
        canvas.text(CENTRE_X - 70, 28, f"Trump {SYMBOLS[view.trump]}", 22, suit_ink(view.trump))


def _draw_seat(canvas: Canvas, view: View, seat: int) -> None:
    (across, down), _ = _place(view, seat)
    x, y, outward = CENTRE_X + across, CENTRE_Y + down, -1 if down < 0 else 1
    cards = held_cards(view, seat)
    for index, card in enumerate(cards):
        offset = (index - (len(cards) - 1) / 2) * CARD_STEP
        canvas.card(
            x + offset, y, card, seat in view.sitting_out, overlapped=index < len(cards) - 1
        )
    for index, pile in enumerate(view.piles[seat]):
        pile_x, pile_y = x + (index - 1.5) * 112, y - outward * 118
        if pile.covers_card:
            canvas.card(
                pile_x - 16, pile_y - 4, pile.below, dim=pile.below is not None, overlapped=True
            )
        if pile.top:
            canvas.card(pile_x + 16, pile_y + 4, pile.top)
    on_turn = seat == view.turn
    fill, ink = (GOLD, INK) if on_turn else (TEAM_COLOURS[seat % view.rules.teams], WHITE)
    canvas.label(x, y + outward * 64, " · ".join([f"Seat {seat}", *roles(view, seat)]), fill, ink)


def _draw_centre(canvas: Canvas, view: View) -> None:
    trick = trick_on_table(view)
    for move in trick:
        _, (across, down) = _place(view, move.seat)
        if move == view.winning:
            canvas.halo(CENTRE_X + across, CENTRE_Y + down)
        canvas.card(CENTRE_X + across, CENTRE_Y + down, move.action, dim=not view.trick)
    if view.upcard:
        # Once the play starts it moves to a corner, as a reminder.
        x, y = (WIDTH - 110, HEIGHT - 100) if trick else (CENTRE_X, CENTRE_Y)
        canvas.card(x, y, view.upcard, dim=view.phase != "order_up")
        canvas.text(x, y + 58, upcard_fate(view), 13, PALE)


def _place(view: View, seat: int) -> tuple[tuple[int, int], tuple[int, int]]:
    return PLACES[view.rules.seats][(seat - view.seat) % view.rules.seats]
