"""How long the shipped agents take over one decision."""

import itertools
from collections.abc import Iterator

from euchre_env.agents.loading import make_agent
from euchre_env.bench.timing import Figure, Stopwatch, Trial
from euchre_env.engine.game import Game
from euchre_env.engine.rules import PRESETS
from euchre_env.engine.view import View

_HANDS = 20
_STRIDE = 7  # through the decisions, so that a short trial meets every stage of a hand


def decisions(watch: Stopwatch) -> Iterator[Figure]:
    """One call of `act` at a time, averaged over the choices that `pretrained` meets."""
    for preset in PRESETS:
        views = list(_choices(preset))
        for name in ("pretrained", "search"):
            yield watch.compare(f"{name} on {preset}", "ms", _acting(watch, name, preset, views))


def _acting(watch: Stopwatch, name: str, preset: str, views: list[View]) -> Trial:
    agent = make_agent(name, preset, seed=0)
    order = itertools.cycle([view for start in range(_STRIDE) for view in views[start::_STRIDE]])

    def one_decision() -> int:
        agent.act(next(order))
        return 1

    rate = watch.rate(one_decision)
    return lambda: 1000 / rate()


def _choices(preset: str) -> Iterator[View]:
    agent = make_agent("pretrained", preset)
    for seed in range(_HANDS):
        game = Game(preset, seed)
        while not game.hand_over:
            view = game.view(game.seat)
            if len(view.legal_actions) > 1:
                yield view
            game.play(agent.act(view))
