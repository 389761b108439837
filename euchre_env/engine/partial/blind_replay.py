"""Following a hand's moves through the engine without knowing who holds what."""

from euchre_env.engine.action import Action, actions_in, spell
from euchre_env.engine.core.kernels import legal_mask, play_if_legal
from euchre_env.engine.core.state import DISCARD, HAND_OVER, PHASE_NAMES, PLAY
from euchre_env.engine.fixed_deal import dealt
from euchre_env.engine.rules import Rules, boxed
from euchre_env.errors import EuchreError


class BlindReplay:
    """Lends each seat the card that it is about to play, and leaves the rest to the rules."""

    def __init__(self, rules: Rules, dealer: int, upcard: Action | None) -> None:
        self._record, self._states = boxed(rules), dealt(rules, 0, dealer)
        self.state = self._states[0]
        if upcard is not None:
            self.state["upcard"] = upcard

    @property
    def seat(self) -> int:
        return int(self.state["seat"])

    @property
    def phase(self) -> str:
        return PHASE_NAMES[self.state["phase"]]

    @property
    def must_go_alone(self) -> bool:
        return actions_in(legal_mask(self._record, self._states)) == (Action.ALONE,)

    @property
    def place(self) -> str:
        """Where the hand has got to, for an error's message."""
        if self.state["phase"] < PLAY:
            return "the discard" if self.state["phase"] == DISCARD else "the bidding"
        return f"trick {self.state['tricks_played'] + 1}" if self.seat >= 0 else "after its end"

    def play(self, move: Action | None) -> None:
        """None stands for a discard that nobody noted."""
        phase, seat = self.state["phase"], self.seat
        if phase == HAND_OVER:
            raise EuchreError(f"{move or 'a move'} comes when the hand is over. Remove it.")
        if move is None and phase == DISCARD:
            move = Action.KC if self.state["upcard"] == Action.AC else Action.AC
        if move is None:
            raise EuchreError("a move is missing. Only the discard may be left unknown.")
        if move.is_card and phase >= DISCARD:
            kept = 1 << int(self.state["upcard"]) if phase == DISCARD else 0
            self.state["hands"][seat], self.state["face_up"][seat] = 1 << move | kept, 0
        if not play_if_legal(self._record, self._states, int(move)):
            raise EuchreError(f"seat {seat} {self._objection(move)}")

    def _objection(self, move: Action) -> str:
        if self.state["phase"] < DISCARD:
            legal = spell(actions_in(legal_mask(self._record, self._states)))
            return f"cannot bid {move}. It could choose from: {legal}."
        if move.is_card:
            return f"buries the up card, {move}. That needs the house rule discard_upcard."
        return f"must play a card, not {move}."
