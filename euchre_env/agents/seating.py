"""Playing games: who sits where, whose turn it is, and telling them the end.

The arena, the trainer, the Gymnasium environments, search, match equity and the table all use it.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from typing import Any

import numpy as np

from euchre_env.agents.base import Traits, is_agent
from euchre_env.agents.loading import AgentSource, settle_in
from euchre_env.agents.player import Player
from euchre_env.engine import Array, GameBatch
from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.jit import kernel
from euchre_env.engine.core.kernels import deal_next
from euchre_env.engine.core.moves import play_forced
from euchre_env.engine.core.rng import derive_seed, resolve_seed
from euchre_env.engine.core.state import DISCARD, MAX_MOVES
from euchre_env.engine.rules import boxed, record_of
from euchre_env.errors import EuchreError

OUTSIDER = -1  # a seat whose moves the caller makes
_ANYONE = -2


def play_out(games: GameBatch, agents: Sequence[AgentSource], seed: int | None = 0) -> None:
    """Play every game's hand to its end, in place.

    Args:
        games: The games. Those whose hand is over stay as they are.
        agents: One for each seat. An instance plays as it is, and is left open. If it may keep a
            memory and is listed again, a copy takes that seat. A name or a class is created for
            this call.
        seed: For the agents that are created or copied.

    Raises:
        EuchreError: There is not one agent for each seat. No game has then moved.
        AgentError: An agent failed or played illegally.
    """
    rules, seed = games.rules, resolve_seed(seed)
    if isinstance(agents, str) or not isinstance(agents, Sequence) or len(agents) != rules.seats:
        given = len(agents) if isinstance(agents, list | tuple) else repr(agents)
        raise EuchreError(
            f"{rules} needs a list of {rules.seats} agents, one for each seat, not {given}."
        )
    players: list[Player] = []
    by_seat = []
    with ExitStack() as stack:
        for seat, source in enumerate(agents):
            seated = next((n for n, player in enumerate(players) if player.agent is source), None)
            if seated is None or Traits.of(source).keeps_memory:
                borrowed, own_seed = seated is None and is_agent(source), derive_seed(seed, seat)
                if borrowed:
                    settle_in(source, rules, own_seed)
                seated, player = len(players), Player(source, rules, own_seed, borrowed=borrowed)
                players.append(stack.enter_context(closing(player)))
            by_seat.append(seated)
        Seating(players, by_seat).play(games, np.flatnonzero(~games.hand_over))


class Seating:
    """Players, and which of them has each seat.

    `by_seat` is `[seats]` or `[games, seats]`, of places in `players` or OUTSIDER. If others do
    the bidding for some seats, `bidders` is the same for the moves before the discard.
    """

    def __init__(self, players: Sequence[Player], by_seat: Any, bidders: Any = None) -> None:
        self.players = players
        self._by_seat = np.array(by_seat, np.int64, ndmin=2, order="C")
        self._bidders = (
            self._by_seat if bidders is None else np.ascontiguousarray(bidders, np.int64)
        )
        self._has_outsider = OUTSIDER in self._by_seat
        self._skips_forced_moves = not self._has_outsider and all(
            player.traits.skips_forced_moves for player in players
        )

    def play(self, games: GameBatch, rows: Array) -> None:
        """Play the hand in each of `rows` to its end."""
        for _ in self.hands(games, rows):
            pass

    def hands(self, games: GameBatch, rows: Array, matches: bool = False) -> Iterator[Array]:
        """Play the episode in each of `rows` to its end, or until an outsider is to move.

        An episode is a hand, or with `matches` a match. It yields the rows whose hand has just
        ended, before they are dealt again.
        """
        side_by_side = min([len(rows), *(player.capacity for player in self.players)])
        for start in range(0, len(rows), side_by_side or 1):
            live = rows[start : start + side_by_side]
            while len(live):
                live, ended = self._play_hands(games, live)
                if len(ended):
                    self.end_hands(games, ended)
                    yield ended
                    if matches:
                        again = ended[~games.over[ended]]
                        deal_next(record_of(games.rules), games.states, again)
                        live = np.sort(np.concatenate([live, again]))

    def _play_hands(self, games: GameBatch, rows: Array) -> tuple[Array, Array]:
        """Return the rows that still wait for a player, and those whose hand has ended."""
        seated = boxed(games.rules), games.states, rows, self._by_seat, self._bidders
        found = np.empty(len(rows), np.int64)
        while True:
            for place, player in enumerate(self.players):
                if count := _waiting_for(*seated, self._skips_forced_moves, place, found):
                    player.move(games, found[:count].copy())
            count = _waiting_for(*seated, self._skips_forced_moves, _ANYONE, found)
            # An outsider's games are out of step, so no hand waits for the others.
            if not count or (self._has_outsider and len(rows) > 1):
                return found[:count], rows[games.states["seat"][rows] == NONE]

    def end_hands(self, games: GameBatch, rows: Array) -> None:
        """Tell every seat's agent that these hands are finished, or abandoned."""
        for place, player in enumerate(self.players):
            if player.traits.hears_hand_ends:
                sat = (self._by_seat == place) | (self._bidders == place)
                places, seats = np.nonzero(sat[rows % len(sat)])
                player.end_hands(games, rows[places], np.ascontiguousarray(seats))

    def bidders(self, rows: Array) -> Array:
        """`[rows, seats]`: the place in `players` of whoever bids there."""
        return self._bidders[rows % len(self._bidders)]

    def close(self) -> None:
        with ExitStack() as stack:
            for player in self.players:
                stack.callback(player.close)


@kernel
def _waiting_for(
    rules: Array,
    states: Array,
    rows: Array,
    by_seat: Array,
    bidders: Array,
    skips_forced_moves: bool,
    place: int,
    found: Array,
) -> int:
    """List the rows in which a player is on turn, and count them."""
    count = 0
    for row in rows:
        state = states[row]
        if skips_forced_moves:  # for fewer and larger batches
            play_forced(rules[0], state, MAX_MOVES)
        if state.seat != NONE:
            lineups = bidders if state.phase < DISCARD else by_seat
            on_turn = lineups[row % len(lineups), state.seat]
            if on_turn == place or (place == _ANYONE and on_turn != OUTSIDER):
                found[count] = row
                count += 1
    return count
