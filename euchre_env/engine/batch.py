"""Many games that each move at their own pace, for the arena and the trainer."""

import numpy as np

from euchre_env.engine.bits import first
from euchre_env.engine.game import Game, game_from
from euchre_env.engine.jit import kernel
from euchre_env.engine.kernels import (
    ALL_LEGAL,
    deal_next,
    play_moves,
    start_matches,
    write_matches_over,
    write_rewards,
)
from euchre_env.engine.moves import legal_moves, make_move
from euchre_env.engine.rewind import rewound
from euchre_env.engine.rules import Rules, record_of
from euchre_env.engine.state import HAND_OVER, Array, RulesRecord, new_states
from euchre_env.engine.view import ViewBatch, views_of


class GameBatch:
    """The seed's matches from number `first_match` on. Methods take arrays of game numbers."""

    def __init__(self, rules: Rules, seed: int, count: int, first_match: int = 0) -> None:
        self.rules = rules
        self.states = new_states(count)
        self._record = record_of(rules)
        start_matches(self._record, self.states, seed, first_match)

    @classmethod
    def of(cls, rules: Rules, states: Array) -> "GameBatch":
        """Games that go on from `states`, changing them."""
        batch = cls(rules, 0, 0)
        batch.states = states
        return batch

    def rewound(self) -> "GameBatch":
        """A copy with each hand back at its deal."""
        return GameBatch.of(self.rules, rewound(self._record, self.states))

    @property
    def seats(self) -> Array:
        """By game, the seat to move, or -1 once its hand is over."""
        return self.states["seat"].astype(np.int64)

    def views(self, games: Array, all_cards: bool = False) -> ViewBatch:
        """The view of the seat to move in each of `games`."""
        seats = self.states["seat"][games].astype(np.int64)
        return views_of(self.rules, self.states, games, seats, all_cards)

    def play(self, games: Array, actions: Array) -> int | None:
        """Play an action in each of `games`, or play none and return an illegal one's row."""
        row = play_moves(self._record, self.states, games, actions.astype(np.int64, copy=False))
        return None if row == ALL_LEGAL else row

    def play_forced_moves(self) -> None:
        """Move every game on until a seat has a choice or the hand is over."""
        _play_forced_moves(self._record, self.states)

    def matches_over(self, games: Array) -> Array:
        """Which of `games` are won, or have run to `rules.max_hands`."""
        over = np.empty(len(games), np.bool_)
        write_matches_over(self._record, self.states, games, over)
        return over

    def next_hands(self, games: Array) -> None:
        deal_next(self._record, self.states, games)

    def rewards(self, for_match: bool = False) -> Array:
        """`float32 [games, teams]`, for the hand just ended or for the match."""
        rows = np.empty((len(self.states), self.rules.teams), np.float32)
        write_rewards(self._record, self.states, for_match, rows)
        return rows

    def game(self, number: int) -> Game:
        """A copy of one game."""
        return game_from(self.rules, self.states[number].tobytes())


@kernel
def _play_forced_moves(rules: RulesRecord, states: Array) -> None:
    for game in range(len(states)):
        while states[game].phase != HAND_OVER:
            actions = legal_moves(rules, states[game])
            if actions & (actions - 1):
                break
            make_move(rules, states[game], first(actions))
