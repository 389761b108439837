"""From EGN to a record. EGN names no seats for its moves, so the engine follows along."""

import json
import reprlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from euchre_env.engine import Action, Rules
from euchre_env.engine.action import ACTIONS
from euchre_env.engine.core.cards import CALL, JACK, next_suit
from euchre_env.engine.partial.blind_replay import BlindReplay
from euchre_env.errors import EuchreError, IllegalActionError
from euchre_env.records.egn.document import (
    BIDDING,
    TRICK_PLAY,
    Deal,
    Document,
    Header,
    Match,
    Phase,
)
from euchre_env.records.record import GameRecord, HandRecord
from euchre_env.records.replaying import Replay, replay
from euchre_env.support.parsing import parse

_UNSUPPORTED_CALLS = ("n", "x")


def read_egn(text: str) -> GameRecord:
    metadata = parse(Header, text).metadata
    lenient = metadata.ruleset.rules(discard_upcard=True)
    hands = []
    for number, deal in enumerate(parse(Document, text).deals, 1):
        reader = _HandReader(lenient, deal)
        try:
            hands.append(reader.read())
        except EuchreError as error:
            raise EuchreError(f"Hand {number}, {reader.place}: {error}") from None
    players = (*metadata.players, *[""] * (4 - len(metadata.players)))
    score, limit = tuple(metadata.initial_score or (0, 0)), metadata.ruleset.num_deals
    record = GameRecord(lenient, players, tuple(hands), score, metadata.title, limit)
    # Burying the up card is always allowed, but is taken as a house rule only if someone did.
    with suppress(EuchreError):
        return replay(replace(record, rules=metadata.ruleset.rules(discard_upcard=False))).record
    return record


def read_match(text: str) -> Iterator[Replay]:
    match = parse(Match, text)
    names = {player.id: player.name for player in match.metadata.players}
    for number, game in enumerate(match.games, 1):
        try:
            record = read_egn(json.dumps(game.game_data))
            if len(game.seated) == len(record.players):
                record = replace(record, players=tuple(names.get(id_, id_) for id_ in game.seated))
            yield replay(record)
        except EuchreError as error:
            raise EuchreError(f"Game {number}: {error}") from None


class _HandReader:
    def __init__(self, rules: Rules, deal: Deal) -> None:
        self._rules, self._deal = rules, deal
        self._moves: list[Action | None] = []
        self._trump: int | None = None
        self.place = "the deal"

    def read(self) -> HandRecord:
        start = self._deal.initial_state
        phases = {phase.type: phase for phase in self._deal.phases}
        if len(phases) < len(self._deal.phases):
            raise EuchreError("it has the same kind of phase twice. Keep one.")
        bidding = phases.get(BIDDING) or Phase(type=BIDDING)
        play = phases.get(TRICK_PLAY) or Phase(type=TRICK_PLAY)
        upcard = self._card(start.up_card)
        if upcard is None:
            raise EuchreError("the up card is unknown. Give its rank and suit.")
        self._blind = BlindReplay(self._rules, start.dealer, upcard)
        self._read_bidding(bidding, upcard, alone=bidding.is_alone or play.is_alone)
        self._read_discard(bidding, play_follows=any(play.tricks))
        self.place = "the deal"
        listed = [*start.player_cards, *[[]] * (4 - len(start.player_cards))]
        hands = [[card for card in map(self._card, cards) if card] for cards in listed]
        if self._blind.state["picked_up"] and upcard in hands[start.dealer]:
            hands[start.dealer].remove(upcard)  # the hand was noted after the pick-up
        went_on = not self._read_tricks(play.tricks, hands, upcard)
        deal = start.dealer, tuple(map(tuple, hands)), upcard, ()
        return HandRecord(*deal, tuple(self._moves), went_on=went_on)

    def _play(self, move: Action | None) -> None:
        self._blind.play(move)
        self._moves.append(move)

    def _read_bidding(self, bidding: Phase, upcard: Action, alone: bool) -> None:
        self.place, blind = "the bidding", self._blind
        if bidding.card_exchanges:
            raise EuchreError("cards are exchanged, which is a rule that is not supported.")
        for call in bidding.calls:
            if blind.phase not in ("order_up", "name_trump"):
                raise EuchreError(f"the call {reprlib.repr(call)} comes after the last. Remove it.")
            self._play(_call(call, upcard))
        if blind.phase == "go_alone":
            self._trump = int(blind.state["trump"])
            alone = alone or blind.must_go_alone  # a Canadian loner goes without saying
            self._play(Action.ALONE if alone else Action.PARTNER)
        while blind.phase == "defend_alone":
            self._play(Action.ALONE if blind.seat == bidding.alone_defender else Action.PARTNER)
        if alone and bidding.alone_defender not in (-1, blind.state["lone_defender"]):
            raise EuchreError(
                f"seat {bidding.alone_defender} cannot defend alone. That takes a defender, "
                "and defend_alone in the ruleset."
            )

    def _read_discard(self, bidding: Phase, play_follows: bool) -> None:
        self.place, discard = "the discard", self._card(bidding.discard or "")
        if self._blind.phase == "discard":
            if discard or play_follows:
                self._play(discard)
        elif discard:
            raise EuchreError(f"{discard} is buried, but the up card was not taken. Remove it.")

    def _read_tricks(
        self, tricks: list[list[str]], hands: list[list[Action]], upcard: Action
    ) -> bool:
        """Say whether every card was followed."""
        while tricks and not tricks[-1]:
            tricks = tricks[:-1]
        size = 4 - int(self._blind.state["sitting_out"]).bit_count()
        seen: set[Action] = set()
        following = True  # until an unknown card, after which nobody can tell who leads
        for number, trick in enumerate(tricks, 1):
            self.place = f"trick {number}"
            if self._trump is None:
                raise EuchreError("cards are played, but nobody called trump.")
            if len(trick) > size or (len(trick) < size and number < len(tricks)):
                raise EuchreError(f"it has {len(trick)} cards, but {size} seats are playing.")
            for card in map(self._card, trick):
                if card in seen:
                    raise EuchreError(f"{card} is played twice. Correct one of them.")
                seen |= {card} if card else set()
                if following and (card := card or self._only_card_left(tricks, hands, upcard)):
                    self._play(card)
                else:
                    following = False
        return following

    def _only_card_left(
        self, tricks: list[list[str]], hands: list[list[Action]], upcard: Action
    ) -> Action | None:
        """An unknown card, if the seat's whole hand is given, and the rest is accounted for."""
        seat, state = self._blind.seat, self._blind.state
        held = {*hands[seat], *[upcard] * bool(state["picked_up"] and seat == state["dealer"])}
        left = held - {*self._moves, *(self._card(text) for trick in tricks for text in trick)}
        return left.pop() if len(left) == 1 and len(hands[seat]) == 5 else None

    def _card(self, text: str) -> Action | None:
        """None if its rank or suit is unknown."""
        spelt = text.strip().upper().replace("10", "T")
        if spelt == "B":
            raise EuchreError("there is a joker, which is a rule that is not supported.")
        if not spelt or (len(spelt) == 2 and (spelt[0] == "X" or spelt[1] in "XG")):
            return None
        if spelt in ("R", "L") or (len(spelt) == 2 and spelt[1] in "TN"):
            if self._trump is None:
                raise EuchreError(f"{text!r} depends on trump, which is not known. Give its suit.")
            suit = self._trump if spelt[-1] in "RT" else next_suit(self._trump)
            if len(spelt) == 1:
                return ACTIONS[JACK * 4 + suit]
            spelt = spelt[0] + "CDHS"[suit]
        with suppress(IllegalActionError):
            card = Action.parse("9" + spelt[1:] if spelt[0] == "N" else spelt)
            if card in self._rules.cards:
                return card
        raise EuchreError(
            f"{reprlib.repr(text)} is not a card from {self._rules.deck[-1]} to ace. "
            "Write one like 'Jh', or give the lowest rank as min_rank in the ruleset."
        )


def _call(text: str, upcard: Action) -> Action:
    spelt = text.strip().lower()
    if spelt in ("pass", "p"):
        return Action.PASS
    if spelt in ("order", "o"):
        return upcard.suit()
    if spelt in _UNSUPPORTED_CALLS:
        raise EuchreError(
            f"the call {spelt!r} names no suit, which is a rule that is not supported."
        )
    if spelt not in ("c", "d", "h", "s"):
        raise EuchreError(f"{reprlib.repr(text)} is not a call. Write Pass, Order, c, d, h or s.")
    return ACTIONS[CALL + "cdhs".index(spelt)]
