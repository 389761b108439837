"""A position as a person tells it: their own cards, and what everyone has seen."""

import re
import reprlib
from collections.abc import Sequence
from itertools import chain
from typing import Any

from euchre_env.engine import Action, Rules, View
from euchre_env.engine.action import abbreviated, spell
from euchre_env.engine.events import ORDINALS, position_names
from euchre_env.engine.fixed_deal import dealt
from euchre_env.engine.partial.blind_replay import BlindReplay
from euchre_env.envs.rendering.captions import who
from euchre_env.errors import EuchreError
from euchre_env.records.record import HandRecord
from euchre_env.records.replaying import ReplayedHand, replay_hand

MAX_WORDS = 60  # more than any hand has moves
ALONE_PHASES = "go_alone", "defend_alone"
Words = str | Sequence[Any]
Piles = Sequence[tuple[Action | None, Action]]  # the asker's first, each from the bottom up

_CARD = re.compile(r"(?:10|[akqjt987])[cdhs♣♦♥♠♧♢♡♤][\ufe0e\ufe0f]?", re.I)
_ORDER = re.compile(r"\b(?:order|pick)(?:ed|s)?(?:[ -]?it)?(?:[ -]?up)?\b", re.I)
_TO_THE_ASKER = {  # the engine's objections, in the second person
    **{"plays": "play", "revokes": "revoke", "buries": "bury", "It": "You"},
    **{"it was": "you were", "it does": "you do", "it holds": "you hold", "leave it": "leave you"},
}


def position(
    rules: Rules | str,
    hand: Words,
    upcard: str | Action | None = None,
    seat: str = "first",
    score: Words | None = None,
    moves: Words | None = None,
    piles: Words | None = None,
) -> View:
    """The view of a seat that is on turn, in a hand that the last seat dealt.

    Cards and moves are lists, or text with commas or spaces, such as `10c, TsAs J♥`. A card may be
    spelt out, as in `jack of hearts`.

    Args:
        rules: The game.
        hand: Your cards. Those that you have played may be left out.
        upcard: The card turned up, if the game has one.
        seat: Your place in the bidding, from `first` or `S1` to `dealer`.
        score: By team, yours first and then clockwise, as in `8-6`.
        moves: Everyone's so far, without a discard that you did not see. By default, passes.
            Nobody went alone unless they say so.
        piles: For two_player, the cards dealt face up: your four, and then the other four. Once
            one is played, add the card that lay under it, as in `KH/9S`.

    Raises:
        EuchreError: No game could reach it. The message names the card or move at fault.
    """
    rules = Rules.parse(rules)
    own, cards, ups = _seat(rules, seat), read_cards("hand", hand), read_cards("upcard", upcard)
    if len(ups) != (rules.bidding == "upcard"):
        need = "Give one upcard" if rules.bidding == "upcard" else "Leave upcard out"
        raise EuchreError(f"{need}: {rules} has bidding={rules.bidding}.")
    if len(laid := read_piles(piles)) != 2 * rules.piles:
        need = f"Give {2 * rules.piles} piles, yours first" if rules.piles else "Leave piles out"
        raise EuchreError(f"{need}: {rules.name} has {rules.piles or 'none'} for each player.")
    up = ups[0] if ups else None
    made = read_moves(moves, up) or [Action.PASS] * own
    for card in filter(None, chain(cards, ups, *laid, made)):
        if card.is_card and card not in rules.cards:
            raise EuchreError(f"{card} is not a card of the deck {rules.deck}.")
    points = read_score(rules, own, score)
    try:
        replayed = follow(rules, own, cards, up, laid, made, points, to_own_turn=True)
    except EuchreError as error:
        raise EuchreError(f"No game reaches this position. In {_told(error, rules, own)}") from None
    view = replayed.positions[-1].view(own)
    _require_known(view, replayed.guessed)
    return view


def follow(
    rules: Rules,
    own: int,
    cards: Sequence[Action],
    upcard: Action | None,
    piles: Piles,
    moves: Sequence[Action],
    score: tuple[int, ...],
    to_own_turn: bool = False,
) -> ReplayedHand:
    """The hand in some deal that fits what was told."""
    made, picked_up = _in_full(rules, own, upcard, moves, to_own_turn)
    held = tuple(card for card in cards if card != upcard or not picked_up or own < rules.seats - 1)
    _require_distinct([*held, upcard, *chain(*piles)])
    if len(held) > rules.hand_size:
        raise EuchreError(f"the deal: a hand has {rules.hand_size} cards, not {len(held)}.")
    hands = tuple(held if each == own else () for each in range(rules.seats))
    rows: Any = tuple(piles[: rules.piles]), tuple(piles[rules.piles :])
    laid = (rows[own], rows[1 - own]) if piles else ()
    return replay_hand(rules, HandRecord(rules.seats - 1, hands, upcard, laid, made), score)


def _told(error: EuchreError, rules: Rules, own: int) -> str:
    text = str(error)
    if f"seat {own}" in text:
        text = re.sub("|".join(_TO_THE_ASKER), lambda found: _TO_THE_ASKER[found[0]], text)
        text += " Give your discard before the first lead." * text.startswith("the discard")
    names = [*map(who, position_names(rules))]
    names[own] = "you"
    return re.sub(r"seat (\d)", lambda found: names[int(found[1])], text)


def _seat(rules: Rules, given: Any) -> int:
    word = re.sub(r"\b(the|seat)|\s", "", str(given).lower())
    for number, names in enumerate(zip(ORDINALS, position_names(rules), strict=False)):
        if word in names or re.fullmatch(f"s{number + 1}|{number + 1}(st|nd|rd|th)", word):
            return number
    raise EuchreError(
        f"seat must be one of {', '.join(position_names(rules))}, or S1 to S{rules.seats}, "
        f"not {reprlib.repr(given)}."
    )


def _words(what: str, given: Any, apart: str = ",") -> list[Any]:
    if isinstance(given, str):
        given = re.sub(f"[{apart}]", " ", abbreviated(given)).split()
    words = list(given) if isinstance(given, Sequence) else [] if given is None else [given]
    if len(words) > MAX_WORDS:
        raise EuchreError(f"{what} has {len(words)} entries, which is more than any hand can.")
    return words


def read_cards(what: str, given: Any, or_bids: bool = False) -> list[Action]:
    moves: list[Action] = []
    for word in _words(what, given):
        text = abbreviated(word) if isinstance(word, str) else ""
        together = _CARD.findall(text) if not _CARD.sub("", text) else []
        try:
            moves += map(Action.parse, together or [word])
            is_read = or_bids or moves[-1].is_card
        except EuchreError:
            is_read = False
        if not is_read:
            like = "a card such as JH or 10s" + ", pass, a suit, alone or partner" * or_bids
            raise EuchreError(f"In {what}, {reprlib.repr(word)} must be {like}.")
    return moves


def read_moves(given: Any, upcard: Action | None) -> list[Action]:
    if isinstance(given, str) and upcard:
        given = _ORDER.sub(str(upcard.suit()), given)
    return read_cards("moves", given, or_bids=True)


def read_piles(given: Any) -> Piles:
    piles: list[tuple[Action | None, Action]] = []
    for word in _words("piles", given):
        tops, slash, below = str(word).partition("/")
        piles += [(None, top) for top in read_cards("piles", [tops])]
        if slash:
            piles[-1] = read_cards("piles", [below])[0], piles[-1][1]
    return piles


def read_score(rules: Rules, own: int, given: Any) -> tuple[int, ...]:
    words = [str(word) for word in _words("score", given, r",:\u2013-")] or ["0"] * rules.teams
    is_negative = isinstance(given, str) and re.search(r"(^|[-,:])\s*-", given)
    if is_negative or not re.fullmatch(" ".join([r"\d{1,5}"] * rules.teams), " ".join(words)):
        example = "-".join("431"[: rules.teams])
        raise EuchreError(f"The score must be by team, as in {example}, not {reprlib.repr(given)}.")
    try:
        dealt(rules, 0, score=(points := [int(word) for word in words]))
        if max(points) >= rules.target and rules.teams == 2 and rules.scoring == "hand":
            raise EuchreError(
                f"a match to {rules.target} cannot be tied there. Give a lower score."
            )
    except EuchreError as error:
        raise EuchreError(f"No game reaches this score: {error}") from None
    return tuple(points[(team - own) % rules.teams] for team in range(rules.teams))


def _in_full(
    rules: Rules, own: int, upcard: Action | None, moves: Sequence[Action], to_own_turn: bool
) -> tuple[tuple[Action | None, ...], bool]:
    """With what goes unsaid, and None for an unseen discard; and whether the up card was taken."""
    blind, in_full = BlindReplay(rules, rules.seats - 1, upcard), list[Action | None]()

    def play(move: Action | None) -> None:
        try:
            blind.play(move)
        except EuchreError as error:
            raise EuchreError(f"{blind.place}: {error}") from None
        in_full.append(move)
        if blind.phase == "discard" and blind.seat != own:
            play(None)

    for move in moves:
        while move.is_card and blind.phase in ALONE_PHASES:
            play(Action.ALONE if blind.must_go_alone else Action.PARTNER)
        play(move)
    while to_own_turn and blind.phase in ALONE_PHASES and blind.seat != own:
        play(Action.ALONE if blind.must_go_alone else Action.PARTNER)
    return tuple(in_full), bool(blind.state["picked_up"])


def _require_distinct(cards: list[Action | None]) -> None:
    for card in filter(None, cards):
        if cards.count(card) > 1:
            raise EuchreError(f"the deal: {card} is there twice, but the deck has one.")


def _require_known(view: View, guessed: frozenset[Action]) -> None:
    if missing := len(guessed.intersection(view.hand)):
        besides = ", besides the up card" * (view.picked_up and view.seat == view.dealer)
        raise EuchreError(f"Your hand is {missing} short of {view.rules.hand_size} cards{besides}.")
    for pile in (pile for row in view.to_json()["piles"] for pile in row):
        if pile["dealt_down"] and Action.parse(pile["dealt_down"]) in guessed:
            top = pile["dealt_up"]
            raise EuchreError(f"{top} was played. In piles, say what lay under it: {top}/CARD.")
    if view.turn is None or view.seat in view.sitting_out:
        why = "the hand is over" if view.turn is None else "your partner is playing alone"
        raise EuchreError(f"You have no move to make: {why}. Leave out the last moves.")
    if view.turn != view.seat:
        so_far = spell(tuple(move.action for move in view.history))
        buried = f", with {view.discard} as your discard" if view.discard else ""
        raise EuchreError(
            f"After '{so_far}'{buried}, {who(position_names(view.rules)[view.turn])} is on turn. "
            "Give every move up to yours."
        )
