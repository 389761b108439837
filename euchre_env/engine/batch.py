"""Many games, each moving at its own pace, with no Python object for any one of them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.dealing import rewound
from euchre_env.engine.core.kernels import (
    ALL_LEGAL,
    deal_next,
    play_moves,
    start_matches,
    write_matches_over,
    write_rewards,
)
from euchre_env.engine.core.rng import MAX_SEED, resolve_seed
from euchre_env.engine.core.sampler import sample_states
from euchre_env.engine.core.state import STATE, Array, copy_rows, new_states, states_from
from euchre_env.engine.game import Game, game_from, states_of
from euchre_env.engine.rules import Rules, boxed, record_of
from euchre_env.engine.view import View
from euchre_env.engine.view_batch import (
    ViewBatch,
    checked_rows,
    common_rules,
    joined,
    records_of,
    views_of,
)
from euchre_env.errors import EuchreError, IllegalActionError, whole_number
from euchre_env.support.system import require_memory

MAX_GAMES = 2**24


class GameBatch:
    """Games under one set of rules, as arrays with a row for each.

    Make one with `deal`, `of` or `fitting`. It holds every card, so hand agents its `views`.
    `games[rows]` is a copy of some rows. They may repeat, which is how a position is branched.
    A batch holds up to 16,777,216 games, at about 320 bytes each.
    """

    def __init__(self, rules: Rules, states: Array) -> None:
        self.rules = rules
        self.states = states  # the engine's own records, whose fields may change between releases

    @classmethod
    def deal(
        cls, rules: Rules | str, count: int, seed: int | None = None, first: int = 0
    ) -> "GameBatch":
        """New matches, each at its first bid.

        Args:
            rules: A preset's name, or any rules.
            count: How many.
            seed: Decides every hand of every match, as it does in `evaluate`. By default it is
                fresh.
            first: The number, among the seed's matches, of the first one.
        """
        rules, states = Rules.parse(rules), new_states(_checked_count(count))
        first = whole_number("first", first, 0, MAX_SEED - count)
        start_matches(record_of(rules), states, resolve_seed(seed), first)
        return cls(rules, states)

    @classmethod
    def of(cls, games: Sequence[Game]) -> "GameBatch":
        """Copies of some games, as they stand.

        Raises:
            EuchreError: There are none, or their rules differ.
        """
        games = list(games)
        rules = common_rules(games, Game)
        return cls(rules, states_from(b"".join(states_of(game).tobytes() for game in games)))

    @classmethod
    def fitting(cls, view: View | ViewBatch, count: int, seed: int | None = 0) -> "GameBatch":
        """`count` games, drawn uniformly from all those in which a seat would have this view.

        For a batch of views, the first one's `count` games come first, and then the next one's.

        Raises:
            EuchreError: A view shows every card.
        """
        views = view if isinstance(view, ViewBatch) else ViewBatch.of([view])
        if (records := records_of(views))["all_cards"].any():
            raise EuchreError("This view shows every card. Sample from game.view(seat) instead.")
        _checked_count((count := _checked_count(count)) * len(views) or 1)
        states = sample_states(record_of(views.rules), records, count, resolve_seed(seed))
        return cls(views.rules, states)

    @property
    def seat(self) -> Array:
        """`int64 [games]`: the seat to move, or -1 once the hand is over."""
        return self.states["seat"].astype(np.int64)

    @property
    def hand_over(self) -> Array:
        """`bool [games]`."""
        return self.states["seat"] == NONE

    @property
    def over(self) -> Array:
        """`bool [games]`: whether the match is won, or has run to `rules.max_hands`."""
        over = np.empty(len(self), np.bool_)
        write_matches_over(record_of(self.rules), self.states, over)
        return over

    @property
    def score(self) -> Array:
        """`int64 [games, teams]`, with a hand that has just ended included."""
        return self.states["score"][:, : self.rules.teams].astype(np.int64)

    def action_mask(self) -> Array:
        """`int8 [games, 39]`: the legal actions of the seat to move; none once a hand is over."""
        return self.views().action_mask()

    def views(self, seat: int | None = None, *, all_cards: bool = False) -> ViewBatch:
        """One seat's view of each game.

        Args:
            seat: Whose. By default the seat to move, or the one that moved last if a hand is over.
            all_cards: Show every card, for a critic or a spectator.
        """
        rows = np.arange(len(self))
        if seat is None:
            last_mover = self.states["movers"][rows, self.states["move_count"] - 1]
            seats = np.where(self.hand_over, last_mover, self.seat)
        else:
            seats = np.full(len(self), whole_number("seat", seat, 0, self.rules.seats - 1))
        return views_of(self.rules, self.states, rows, seats, bool(all_cards))

    def game(self, row: int) -> Game:
        """A copy of one game."""
        if np.ndim(row) or isinstance(row, slice):
            raise EuchreError("game takes one row's number. For several, use games[rows].")
        return game_from(self.rules, self[row].states.tobytes())

    def step(self, actions: Any) -> None:
        """Make one move in every game. A finished hand ignores its action.

        Args:
            actions: `int [games]`.

        Raises:
            EuchreError: There is not one whole number for each game.
            IllegalActionError: An action is illegal. No game has then moved.
        """
        actions, rows = checked_actions(actions, len(self)), np.flatnonzero(~self.hand_over)
        place = try_moves(self, rows, actions[rows])
        if place is not None:
            raise illegal_move(self, int(rows[place]), int(actions[rows[place]]))

    def rewards(self, for_match: bool = False) -> Array:
        """`float32 [games, teams]`: each team's points less the mean of the others'.

        They are for the hand just ended, and zero until it has. `for_match` gives instead +1 to
        the winners of a match and -1 shared among the rest.
        """
        rewards = np.empty((len(self), self.rules.teams), np.float32)
        write_rewards(record_of(self.rules), self.states, bool(for_match), rewards)
        return rewards

    def next_hand(self) -> None:
        """Deal again in every game whose hand is over and whose match is not."""
        deal_next(record_of(self.rules), self.states, np.flatnonzero(self.hand_over & ~self.over))

    def __len__(self) -> int:
        return len(self.states)

    def __getitem__(self, rows: Any) -> "GameBatch":
        rows = checked_rows(rows, len(self))
        _checked_count(len(rows) or 1)
        return GameBatch(self.rules, copy_rows(self.states, rows))

    def __copy__(self) -> "GameBatch":
        return self[:]

    def __repr__(self) -> str:
        return f"<GameBatch of {len(self):,} games of {self.rules}>"


def try_moves(games: GameBatch, rows: Array, actions: Array) -> int | None:
    """Play an action in each of `rows`, or play none and return an illegal one's place."""
    place = play_moves(boxed(games.rules), games.states, rows, actions.astype(np.int64))
    return None if place == ALL_LEGAL else place


def replayed(rules: Rules, states: Array) -> Iterator[tuple[GameBatch, Array, Array]]:
    """Hands from their first bid. At each turn: the games, those that have it, and their moves."""
    games = GameBatch(rules, rewound(record_of(rules), states))
    for turn in range(states["move_count"].max()):
        rows, moves = np.flatnonzero(turn < states["move_count"]), states["moves"][:, turn]
        yield games, rows, moves
        try_moves(games, rows, moves[rows])


def decisions_in(rules: Rules, states: Array) -> tuple[ViewBatch, Array]:
    """Every move of some hands, turn by turn, with the view of the seat that made it."""
    views, made = [], []
    for games, rows, moves in replayed(rules, states):
        views.append(views_of(rules, games.states, rows, games.seat[rows]))
        made.append(moves[rows])
    return joined(views), np.concatenate(made)


def illegal_move(games: GameBatch, row: int, action: int) -> IllegalActionError:
    try:
        games.game(row).play(action)  # a copy of the game words the error
    except IllegalActionError as error:
        return IllegalActionError(f"Game {row}: {error}")
    raise AssertionError("the move was legal")


def checked_actions(actions: Any, games: int) -> Array:
    actions = np.asarray(actions)
    if actions.shape == (games, 1):  # a column, as some trainers give
        actions = actions[:, 0]
    if actions.shape != (games,) or (actions.dtype.kind not in "iu" and games):
        raise EuchreError(
            f"actions must be {games} integers, one for each game, "
            f"not an array of {actions.dtype} with shape {actions.shape}."
        )
    return np.ascontiguousarray(actions, np.int64)


def _checked_count(count: Any) -> int:
    count = whole_number("The number of games", count, 1, MAX_GAMES)
    if count > 100_000:  # asking the system costs more than a small batch does
        require_memory(count * STATE.itemsize, f"A batch of {count:,} games", "Use fewer.")
    return count
