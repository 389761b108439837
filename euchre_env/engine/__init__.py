"""The rules of Euchre, written once as compiled functions, and the types that other layers use."""

from euchre_env.engine.action import Action
from euchre_env.engine.batch import GameBatch
from euchre_env.engine.core.state import Array
from euchre_env.engine.game import Game
from euchre_env.engine.rules import Rules
from euchre_env.engine.view import View
from euchre_env.engine.view_batch import ViewBatch

__all__ = ["Action", "Array", "Game", "GameBatch", "Rules", "View", "ViewBatch"]
