from .engine.action import Action as Action
from .engine.analysis import makers_tricks as makers_tricks
from .engine.analysis import sample_deals as sample_deals
from .engine.analysis import solve as solve
from .engine.batch import GameBatch as GameBatch
from .engine.game import Game as Game
from .engine.rules import Rules as Rules
from .engine.vector import VectorEnv as VectorEnv
from .engine.view import View as View
from .engine.view_batch import ViewBatch as ViewBatch
from .envs.aec import env as env
from .errors import EuchreError as EuchreError
from .errors import IllegalActionError as IllegalActionError

__version__: str
