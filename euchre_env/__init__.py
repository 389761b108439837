"""Reinforcement learning on the card game Euchre."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from euchre_env.engine.action import Action
    from euchre_env.engine.analysis import makers_tricks, sample_deals, solve
    from euchre_env.engine.batch import GameBatch
    from euchre_env.engine.game import Game
    from euchre_env.engine.rules import Rules
    from euchre_env.engine.vector import VectorEnv
    from euchre_env.engine.view import View
    from euchre_env.engine.view_batch import ViewBatch
    from euchre_env.envs.aec import env
    from euchre_env.errors import EuchreError, IllegalActionError

__version__ = "0.3.0"

__all__ = [
    "Action",
    "EuchreError",
    "Game",
    "GameBatch",
    "IllegalActionError",
    "Rules",
    "VectorEnv",
    "View",
    "ViewBatch",
    "env",
    "makers_tricks",
    "sample_deals",
    "solve",
]

# Names load on first use, so that `euchre --help` waits for neither Numba nor PettingZoo.
_HOMES = {
    "Action": "engine.action",
    "EuchreError": "errors",
    "Game": "engine.game",
    "GameBatch": "engine.batch",
    "IllegalActionError": "errors",
    "Rules": "engine.rules",
    "VectorEnv": "engine.vector",
    "View": "engine.view",
    "ViewBatch": "engine.view_batch",
    "env": "envs.aec",
    "makers_tricks": "engine.analysis",
    "sample_deals": "engine.analysis",
    "solve": "engine.analysis",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
