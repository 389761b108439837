"""What an agent is given: one seat's knowledge."""

import json
from dataclasses import dataclass, field
from functools import cache, cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from euchre_env.engine.action import ACTIONS, Action, actions_in, spell
from euchre_env.engine.core.bits import members
from euchre_env.engine.core.cards import BEATEN_BY, CALL, NONE, NUM_ACTIONS
from euchre_env.engine.core.kernels import (
    legal_mask,
    take_views,
    unseen_mask,
    write_masks,
    write_observations,
)
from euchre_env.engine.core.observation import observation_layout
from euchre_env.engine.core.state import (
    MAX_SEATS,
    PHASE_NAMES,
    Array,
    State,
    new_states,
    states_from,
)
from euchre_env.engine.rules import Rules, boxed
from euchre_env.engine.view_text import describe
from euchre_env.errors import EuchreError

_TEXT: dict[int | None, str | None] = {action: str(action) for action in ACTIONS}
_TEXT |= {None: None, NONE: None}
_name_of = cache(Rules.__str__)
ONLY_GAME = np.zeros(1, np.int64)  # the rows of a batch of one
_SEATS = [np.array([seat]) for seat in range(MAX_SEATS)]


class Move(NamedTuple):
    seat: int
    action: Action


class Pile(NamedTuple):
    """One of two_player's piles. `below` is None unless the view shows all cards."""

    top: Action | None
    covers_card: bool
    below: Action | None


@dataclass(frozen=True, repr=False)
class View:
    """All that one seat knows, and nothing else. Two views are equal if they know the same.

    Get one from `Game.view` or a `ViewBatch`. It is frozen and hashable.

    Attributes:
        rules: The game's rules.
        game: Which game of a batch it is from, as in `ViewBatch.game`. Equality ignores it.
    """

    rules: Rules
    _data: bytes
    game: int = field(default=0, compare=False)

    @property
    def _records(self) -> Array:
        return states_from(self._data)

    @cached_property
    def _state(self) -> State:
        return self._records[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return View, (self.rules, self._data, self.game)

    @property
    def seat(self) -> int:
        """Whose view this is."""
        return int(self._state["viewer"])

    @property
    def team(self) -> int:
        """This seat's team."""
        return self.seat % self.rules.teams

    @property
    def turn(self) -> int | None:
        """The seat to move, or None once the hand is over."""
        return optional(self._state["seat"])

    @property
    def dealer(self) -> int:
        """The dealer's seat."""
        return int(self._state["dealer"])

    @property
    def phase(self) -> str:
        """`order_up`, `name_trump`, `go_alone`, `defend_alone`, `discard`, `play` or `over`."""
        return PHASE_NAMES[self._state["phase"]]

    @property
    def shows_all_cards(self) -> bool:
        """Whether this is a spectator's view, with nothing concealed."""
        return bool(self._state["all_cards"])

    @cached_property
    def hand(self) -> tuple[Action, ...]:
        """The cards held. Two players also play from their `piles`."""
        return actions_in(self._state["hands"][self.seat])

    @property
    def hands(self) -> tuple[tuple[Action, ...], ...]:
        """By seat, the cards shown in its hand: only the viewer's, unless `shows_all_cards`."""
        return tuple(map(actions_in, self._state["hands"][: self.rules.seats]))

    @property
    def unseen(self) -> tuple[Action, ...]:
        """The cards that this seat has not set eyes on in this hand."""
        return actions_in(unseen_mask(boxed(self.rules), self._records))

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """By seat, how many cards are in its hand."""
        return tuple(self._state["hand_sizes"][: self.rules.seats].tolist())

    @property
    def piles(self) -> tuple[tuple[Pile, ...], ...]:
        """By seat, its piles. There are none except in two_player."""
        return tuple(
            tuple(self._pile(seat, pile) for pile in range(self.rules.piles))
            for seat in range(self.rules.seats)
        )

    def _pile(self, seat: int, pile: int) -> Pile:
        top, bottom = (int(self._state[layer][seat, pile]) for layer in ("tops", "bottoms"))
        played = int(self._state["played"])
        if not played >> top & 1:
            return Pile(ACTIONS[top], True, _card(bottom))
        return Pile(None if played >> bottom & 1 else ACTIONS[bottom], False, None)

    @property
    def upcard(self) -> Action | None:
        """The card turned up, even after it was taken or turned down."""
        return _card(self._state["upcard"])

    @property
    def picked_up(self) -> bool:
        """Whether the dealer took the up card."""
        return bool(self._state["picked_up"])

    @property
    def discard(self) -> Action | None:
        """The card buried, which only the dealer knows."""
        return _card(self._state["discard"])

    @property
    def trump(self) -> Action | None:
        """The trump suit, as the action that called it."""
        state = self._state
        return None if state["maker"] == NONE else ACTIONS[CALL + int(state["trump"])]

    @property
    def maker(self) -> int | None:
        """The seat that called trump, or None until one has."""
        return optional(self._state["maker"])

    @property
    def alone(self) -> bool:
        """Whether the maker went alone."""
        return bool(self._state["alone"])

    @property
    def lone_defender(self) -> int | None:
        """The seat that defends alone, if any does."""
        return optional(self._state["lone_defender"])

    @property
    def sitting_out(self) -> tuple[int, ...]:
        """The seats whose partner plays alone."""
        return tuple(members(int(self._state["sitting_out"])))

    @cached_property
    def history(self) -> tuple[Move, ...]:
        """The hand's bids and plays as (seat, action). Only the dealer's has the discard."""
        return self._moves(0)

    @property
    def trick(self) -> tuple[Move, ...]:
        """The trick under way as (seat, card), the lead first."""
        return self._moves(self._state["move_count"] - self._state["trick_size"])

    @property
    def past_tricks(self) -> tuple[tuple[Move, ...], ...]:
        """The finished tricks in order, each as `trick` gave it."""
        plays = self._moves(self._state["first_play"])
        size = self.rules.seats - len(self.sitting_out)
        return tuple(plays[end - size : end] for end in range(size, len(plays) + 1, size))

    @property
    def trick_winners(self) -> tuple[int, ...]:
        """The seat that took each of the `past_tricks`."""
        beaten_by = BEATEN_BY[self._state["trump"]]

        def stronger(best: Move, move: Move) -> Move:
            return move if beaten_by[best.action] >> int(move.action) & 1 else best

        return tuple(reduce(stronger, trick).seat for trick in self.past_tricks)

    def _moves(self, start: int) -> tuple[Move, ...]:
        span = slice(start, self._state["move_count"])
        seats, actions = self._state["movers"][span].tolist(), self._state["moves"][span].tolist()
        pairs = zip(seats, actions, strict=True)
        return tuple(Move(seat, ACTIONS[action]) for seat, action in pairs if action != NONE)

    @property
    def winning(self) -> Move | None:
        """The seat and card that are winning the trick under way."""
        card = _card(self._state["best_card"])
        return None if card is None else Move(int(self._state["best_seat"]), card)

    @property
    def tricks_won(self) -> tuple[int, ...]:
        """By team."""
        return tuple(self._state["tricks"][: self.rules.teams].tolist())

    @property
    def score(self) -> tuple[int, ...]:
        """By team."""
        return tuple(self._state["score"][: self.rules.teams].tolist())

    @property
    def hands_played(self) -> int:
        """The episode's finished hands. It is 0 until the first is over."""
        return int(self._state["hands_played"])

    @cached_property
    def legal_actions(self) -> tuple[Action, ...]:
        """Empty unless it is this seat's turn."""
        if self.turn != self.seat:
            return ()
        return actions_in(legal_mask(boxed(self.rules), self._records))

    def observation(self) -> Array:
        """This view as `int8` zeros and ones; docs/observations.md has the layout."""
        layout = observation_layout(self.rules)
        rows = np.empty((1, layout.size), np.int8)
        write_observations(boxed(self.rules), layout.offsets.base, self._records, rows)
        return rows[0]

    def action_mask(self) -> Array:
        """`int8 [39]`, with a one for each legal action."""
        rows = np.empty((1, NUM_ACTIONS), np.int8)
        write_masks(boxed(self.rules), self._records, rows)
        return rows[0]

    def to_json(self) -> dict[str, Any]:
        """This view in words and cards, for `json.dumps`. docs/programs.md lists the keys.

        It holds what the seat knows and no more, even if this view `shows_all_cards`.
        """
        view = fair_view(self)
        state, moves = view._state, view._state["move_count"]
        pairs = zip(state["movers"][:moves].tolist(), state["moves"][:moves].tolist(), strict=True)
        history = [{"seat": seat, "action": _TEXT[move]} for seat, move in pairs if move != NONE]
        return {
            "rules": _name_of(view.rules),
            "seat": view.seat,
            "team": view.team,
            "dealer": view.dealer,
            "turn": view.turn,
            "phase": view.phase,
            "legal_actions": [_TEXT[action] for action in view.legal_actions],
            "hand": [_TEXT[card] for card in view.hand],
            "piles": view._piles_json() if view.rules.piles else [],
            "upcard": _TEXT[view.upcard],
            "picked_up": view.picked_up,
            "discard": _TEXT[view.discard],
            "trump": _TEXT[view.trump],
            "maker": view.maker,
            "alone": view.alone,
            "sitting_out": list(view.sitting_out),
            "history": history,
            "trick": [move.copy() for move in history[len(history) - int(state["trick_size"]) :]],
            "tricks_won": list(view.tricks_won),
            "score": list(view.score),
            "hands_played": view.hands_played,
        }

    def _piles_json(self) -> list[list[dict[str, Any]]]:
        layers = self._state["tops"].tolist(), self._state["bottoms"].tolist()
        return [
            [
                {"top": _TEXT[pile.top], "dealt_up": _TEXT[up], "dealt_down": _TEXT[down]}
                for pile, up, down in zip(*row, strict=True)
            ]
            for row in zip(self.piles, *layers, strict=True)
        ]

    @classmethod
    def from_json(cls, data: dict[str, Any] | str) -> "View":
        """The view that `to_json` gave, from that dict or its JSON text.

        Raises:
            EuchreError: No game could give it. The message names what does not fit.
        """
        from euchre_env.engine.partial.view_reading import check_claims, read_view  # slow to import

        text = data if isinstance(data, str) else json.dumps(data, default=repr)
        try:
            rules, states, seat = read_view(text)
            view = View(rules, seen_by(rules, states, seat))
            check_claims(text, view.to_json())
        except EuchreError as error:
            raise EuchreError(f"No game gives this view: {error}") from None
        return view

    def describe(self) -> str:
        """Text that a person or a language model can play from. It shows no hidden card."""
        winners = [*self.trick_winners, *([self.winning.seat] if self.winning else [])]
        return describe(self.rules, self.to_json(), winners)

    def __repr__(self) -> str:
        moves = spell(tuple(move.action for move in self.history))
        return (
            f"<View of seat {self.seat}: hand {spell(self.hand)}, dealer {self.dealer}, "
            f"upcard {self.upcard}, moves [{moves}], score {self.score}>"
        )


def fair_view(view: View) -> View:
    """Without any cards that a spectator's view shows."""
    if not view.shows_all_cards:
        return view
    return View(view.rules, seen_by(view.rules, view._records, view.seat), view.game)


def seen_by(rules: Rules, states: Array, seat: int, all_cards: bool = False) -> bytes:
    """A seat's view of the first state."""
    view = new_states(1)
    take_views(boxed(rules), states, ONLY_GAME, _SEATS[seat], all_cards, view)
    return view.tobytes()


def optional(number: int) -> int | None:
    """A seat or team from a record, where NONE stands for None."""
    return None if number == NONE else int(number)


def _card(number: int) -> Action | None:
    return None if number == NONE else ACTIONS[number]
