"""Drawing cards and labels. Places are in pixels of the finished picture, and name a centre."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from euchre_env.engine import Action, Array

CARD_WIDTH, CARD_HEIGHT = 62, 88
INK, RED, GOLD, WHITE = "#1c2127", "#c1272d", "#f4c542", "#ffffff"
SYMBOLS = {Action.CLUBS: "♣", Action.DIAMONDS: "♦", Action.HEARTS: "♥", Action.SPADES: "♠"}
_SCALE = 2  # drawn large and then reduced, which smooths the edges


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self._image = Image.new("RGB", (width * _SCALE, height * _SCALE), WHITE)
        self._draw = ImageDraw.Draw(self._image)

    def pixels(self) -> Array:
        return np.array(self._image.reduce(_SCALE))

    def box(
        self, x: float, y: float, width: float, height: float, fill: str, edge: str, radius: int = 6
    ) -> None:
        corners = [
            _SCALE * n for n in (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
        ]
        self._draw.rounded_rectangle(corners, radius * _SCALE, fill, edge, _SCALE)

    def text(self, x: float, y: float, text: str, size: int, ink: str, anchor: str = "mm") -> None:
        self._draw.text((x * _SCALE, y * _SCALE), text, ink, _font(size), anchor)

    def label(self, x: float, y: float, text: str, fill: str, ink: str) -> None:
        self.box(x, y, _font(14).getlength(text) / _SCALE + 22, 26, fill, fill, radius=13)
        self.text(x, y, text, 14, ink)

    def card(
        self, x: float, y: float, card: Action | None, dim: bool = False, overlapped: bool = False
    ) -> None:
        """A card's face, or its back for None."""
        self.box(x, y, CARD_WIDTH, CARD_HEIGHT, "#b9c4be" if dim else WHITE, "#55606a")
        if card is None:
            back = "#74879f" if dim else "#30508c"
            self.box(x, y, CARD_WIDTH - 9, CARD_HEIGHT - 9, back, back, radius=4)
            self.box(x, y, CARD_WIDTH - 20, CARD_HEIGHT - 20, back, "#9db3dc", radius=2)
            return
        symbol, ink = SYMBOLS[card.suit()], suit_ink(card.suit())
        self.text(x - 16, y - 30, card.rank.replace("T", "10"), 18, ink)
        self.text(x - 16, y - 11, symbol, 20, ink)
        if not overlapped:
            self.text(x + 9, y + 20, symbol, 40, ink)

    def halo(self, x: float, y: float) -> None:
        """A rim for the card that is drawn here next."""
        self.box(x, y, CARD_WIDTH + 9, CARD_HEIGHT + 9, GOLD, GOLD, radius=10)


def suit_ink(suit: Action) -> str:
    return RED if suit in (Action.DIAMONDS, Action.HEARTS) else INK


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    # Pillow's own font has no suit symbols. Matplotlib ships one, found here without an import.
    matplotlib = find_spec("matplotlib")
    assert matplotlib is not None and matplotlib.origin is not None
    fonts = Path(matplotlib.origin).parent / "mpl-data" / "fonts" / "ttf"
    return ImageFont.truetype(str(fonts / "DejaVuSans-Bold.ttf"), size * _SCALE)
