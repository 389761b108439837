"""What an environment's episode spans, and what it pays."""

from typing import NamedTuple

from euchre_env.errors import EuchreError, one_of


class Episode(NamedTuple):
    is_match: bool
    pays_points: bool  # after every hand; otherwise the match pays a win or a loss

    @classmethod
    def parse(cls, episode: str, reward: str | None) -> "Episode":
        is_match = one_of("episode", episode, ("hand", "match")) == "match"
        if reward is None:
            return cls(is_match, pays_points=not is_match)
        pays_points = one_of("reward", reward, ("win", "points")) == "points"
        if not is_match and not pays_points:
            raise EuchreError("reward='win' pays for the match, so it needs episode='match'.")
        return cls(is_match, pays_points)
