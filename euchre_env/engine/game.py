"""One match, played a move at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from euchre_env.engine.action import Action, actions_in, spell
from euchre_env.engine.core.cards import NONE
from euchre_env.engine.core.dealing import rewound
from euchre_env.engine.core.kernels import (
    deal_next,
    legal_mask,
    play_if_legal,
    write_matches_over,
    write_rewards,
)
from euchre_env.engine.core.rng import resolve_seed
from euchre_env.engine.core.state import Array, states_from
from euchre_env.engine.fixed_deal import dealt, read_deal
from euchre_env.engine.rules import Rules, boxed, record_of
from euchre_env.engine.view import ONLY_GAME, Move, View, optional, seen_by
from euchre_env.errors import EuchreError, IllegalActionError, whole_number

ActionLike = Action | int | str


class Game:
    """A match. It holds every card, so hand agents a `view`, never the game.

    The same seed deals the same cards whatever is played. A copy or pickle plays on identically.

    Args:
        rules: A preset's name, or any rules.
        seed: Decides the first dealer and every deal. By default it is new each time.
    """

    def __init__(self, rules: Rules | str = "four_player", seed: int | None = None) -> None:
        rules = Rules.parse(rules)
        self._load(rules, dealt(rules, resolve_seed(seed)))

    def _load(self, rules: Rules, states: Array) -> None:
        self.rules = rules
        self._record, self._boxed = record_of(rules), boxed(rules)
        self._states = states
        self._state = states[0]
        self._turn = states["seat"]  # read at every move, and far quicker than a record's field

    @classmethod
    def from_deal(
        cls,
        rules: Rules | str,
        *,
        dealer: int | None = None,
        hands: Sequence[Sequence[ActionLike]] | None = None,
        upcard: ActionLike | None = None,
        piles: Sequence[Sequence[Sequence[ActionLike]]] | None = None,
        score: Sequence[int] | None = None,
        seed: int | None = 0,
    ) -> "Game":
        """A match whose first hand is as given.

        Args:
            rules: A preset's name, or any rules.
            dealer: The dealer's seat.
            hands: By seat, its cards, as a list or as text such as `JH JD AH KH QH`.
            upcard: The card turned up, if `hands` are given and the game has one.
            piles: For two_player: by seat, its four `(face_down, face_up)` pairs.
            score: By team.
            seed: Decides whatever is left out, and the later hands.

        Raises:
            EuchreError: No deal of these rules could be like this.
        """
        game, rules = cls.__new__(cls), Rules.parse(rules)
        game._load(rules, dealt(rules, resolve_seed(seed), dealer, hands, upcard, piles, score))
        return game

    @property
    def seat(self) -> int:
        """The seat to move, or -1 once the hand is over."""
        return self._turn.item()

    @property
    def dealer(self) -> int:
        """The dealer's seat."""
        return int(self._state["dealer"])

    def legal_actions(self) -> tuple[Action, ...]:
        """The moves open to the seat on turn, in order of number; none once the hand is over."""
        return actions_in(legal_mask(self._boxed, self._states))

    def view(self, seat: int, *, all_cards: bool = False) -> View:
        """What `seat` knows. `all_cards` is for spectators and for agents that declare it."""
        seat = whole_number("seat", seat, 0, self.rules.seats - 1)
        return View(self.rules, seen_by(self.rules, self._states, seat, bool(all_cards)))

    def play(self, action: ActionLike) -> None:
        """Make a move for the seat on turn, given as an action, its number or its text.

        Raises:
            IllegalActionError: It is not legal. The message lists those that are.
        """
        try:
            move = Action.parse(action)
        except IllegalActionError as error:
            raise self._refusal(str(error)) from None
        if not play_if_legal(self._boxed, self._states, int(move)):
            raise self._refusal(f"Seat {self.seat} cannot play {move}.")

    def _refusal(self, reason: str) -> IllegalActionError:
        if not self.hand_over:
            return IllegalActionError(f"{reason} Legal actions: {spell(self.legal_actions())}.")
        advice = "The match is over too." if self.over else "Call next_hand() to deal again."
        return IllegalActionError(f"The hand is over. {advice}")

    @property
    def hand_over(self) -> bool:
        """Whether the hand has been scored, and awaits `next_hand`."""
        return self._turn.item() == NONE

    @property
    def hand_points(self) -> tuple[int, ...]:
        """By team, the points for this hand: zeros until it is over."""
        return tuple(self._state["points"][: self.rules.teams].tolist())

    @property
    def score(self) -> tuple[int, ...]:
        """By team, with the hand just ended included."""
        return tuple(self._state["score"][: self.rules.teams].tolist())

    def next_hand(self) -> None:
        """Pass the deal to the left and deal again.

        Raises:
            EuchreError: The hand is not over, or the match is.
        """
        if not self.hand_over:
            raise EuchreError("The hand is still being played. Finish it before next_hand().")
        if self.over:
            raise EuchreError("The match is over. Start a new Game to play again.")
        deal_next(self._record, self._states, ONLY_GAME)

    @property
    def over(self) -> bool:
        """Whether the match is won, or has run to `rules.max_hands` with no winner."""
        write_matches_over(self._record, self._states, over := np.empty(1, np.bool_))
        return over.item()

    @property
    def winner(self) -> int | None:
        """The team that won the match."""
        return optional(self._state["winner"])

    @property
    def deal(self) -> dict[str, Any]:
        """The keywords of `from_deal` that start this hand again."""
        return read_deal(self.rules, rewound(self._record, self._states)[0])

    @property
    def history(self) -> tuple[Move, ...]:
        """This hand's moves as (seat, action), the discard included."""
        return self.view(self.dealer).history

    def copy(self) -> "Game":
        """A game that plays on identically, and apart from this one."""
        return game_from(self.rules, self._states.tobytes())

    def __deepcopy__(self, copied: Any) -> "Game":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return game_from, (self.rules, self._states.tobytes())

    def __repr__(self) -> str:
        turn = "hand over" if self.hand_over else f"seat {self.seat} to move"
        return f"<Game of {self.rules}: score {self.score}, {turn}>"


def game_from(rules: Rules, state: bytes) -> Game:
    """A game in the position that the bytes of a state describe."""
    game = Game.__new__(Game)
    game._load(rules, states_from(state))
    return game


def rewards_of(game: Game, for_match: bool = False) -> Array:
    """`float32 [teams]`, for the hand just ended or for the match."""
    rewards = np.empty((1, game.rules.teams), np.float32)
    write_rewards(game._record, game._states, for_match, rewards)
    return rewards[0]


def states_of(game: Game) -> Array:
    """The one-state array behind a game, for the package's own kernels."""
    return game._states
