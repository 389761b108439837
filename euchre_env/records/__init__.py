"""Games in files: the project's own JSON Lines, and Euchre Game Notation."""

from euchre_env.records.arrays import load_arrays
from euchre_env.records.record import GameRecord, HandRecord
from euchre_env.records.replaying import replay
from euchre_env.records.storage import read_games, write_games

__all__ = ["GameRecord", "HandRecord", "load_arrays", "read_games", "replay", "write_games"]
