"""Which view of a game is shown, and in what form."""

import warnings

from euchre_env.engine import Array, Game, Rules, View
from euchre_env.envs.rendering.text import table_text
from euchre_env.errors import one_of, whole_number

RENDER_MODES = ("ansi", "human", "rgb_array")


class Renderer:
    """`shown` is a seat, `turn` for whichever seat is to move, or `all` for every card face up."""

    def __init__(self, rules: Rules, mode: str | None, shown: int | str) -> None:
        self.mode = None if mode is None else one_of("render_mode", mode, RENDER_MODES)
        self._shown: int | str
        if isinstance(shown, str):
            self._shown = one_of("render_view", shown, ("turn", "all"))
        else:
            self._shown = whole_number("render_view", shown, 0, rules.seats - 1)

    def render(self, game: Game) -> str | Array | None:
        if self.mode == "rgb_array":
            from euchre_env.envs.rendering.picture import table_picture  # which needs Pillow

            return table_picture(self._view(game))
        if self.mode == "ansi":
            return table_text(self._view(game))
        if self.mode == "human":
            print(table_text(self._view(game)), end="\n\n")
        else:
            warnings.warn("There is nothing to render: pass a render_mode.", stacklevel=3)
        return None

    def _view(self, game: Game) -> View:
        if isinstance(self._shown, int):
            return game.view(self._shown)
        if self._shown == "all":
            return game.view(0, all_cards=True)
        return game.view(game.history[-1].seat if game.hand_over else game.seat)
