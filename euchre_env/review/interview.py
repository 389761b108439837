"""A position that is told one answer at a time, with only what is possible on offer."""

from collections.abc import Sequence
from typing import TypeAlias

from euchre_env.engine import Action, Rules
from euchre_env.engine.action import spell
from euchre_env.engine.events import position_names
from euchre_env.envs.rendering.captions import card_name, move_in_words, who
from euchre_env.errors import EuchreError
from euchre_env.records.replaying import ReplayedHand
from euchre_env.review import position

Topic: TypeAlias = str | Action  # an option of `position`, or a card that lay on another
Answers = Sequence[tuple[Topic, Action]]


class Interview:
    """It takes `position`'s options as answers for as long as they fit, and asks what comes next.

    Attributes:
        topic: What it asks about. It is None once the asker can have no more moves.
        left_out: The answers that did not fit, as after a change of game.
    """

    def __init__(self, rules: Rules, own: int, score: str | None, **told: str | None) -> None:
        self.rules, self.own, self._score = rules, own, position.read_score(rules, own, score)
        self.answers, self.left_out = list[tuple[Topic, Action]](), list[Action]()
        ups = position.read_cards("upcard", told["upcard"])
        piles = position.read_piles(told["piles"])
        moves = position.read_moves(told["moves"], ups[0] if ups else None)
        waiting: dict[Topic, list[Action]] = {top: [below] for below, top in piles if below}
        waiting |= {"hand": position.read_cards("hand", told["hand"]), "upcard": ups}
        waiting["piles"] = [top for _, top in piles]
        waiting["moves"] = [Action.PASS] * own if told["moves"] is None else moves
        self._see(self._followed([]))
        while self.topic is not None and waiting.get(self.topic):
            self._take(self.topic, waiting[self.topic])

    def _take(self, topic: Topic, waiting: list[Action]) -> None:
        asks_alone = self.view.phase in position.ALONE_PHASES
        answer = Action.PARTNER if asks_alone and waiting[0].is_card else waiting.pop(0)
        if replayed := self._after(topic, answer):
            self.answers.append((topic, answer))
            self._see(replayed)
        elif topic == "hand":
            self.left_out.append(answer)
        elif answer != Action.PARTNER or asks_alone:
            # The rest would shift to other players.
            self.left_out += [answer, *waiting]
            waiting.clear()

    def _see(self, replayed: ReplayedHand) -> None:
        self.game, rules = replayed.positions[-1], self.rules
        self.view, played = self.game.view(self.own), _about("moves", self.answers)
        sizes: dict[Topic, int] = {"hand": rules.hand_size, "upcard": rules.bidding == "upcard"}
        sizes["piles"] = 2 * rules.piles
        sizes |= {top: 1 for top in _about("piles", self.answers) if top in played}
        if self.view.turn is not None and self.own not in self.view.sitting_out:
            sizes["moves"] = position.MAX_WORDS
        self.topic = next((t for t in sizes if len(_about(t, self.answers)) < sizes[t]), None)

    def _after(self, topic: Topic, answer: Action) -> ReplayedHand | None:
        if answer.is_card and answer not in self.rules.cards:
            return None
        try:
            return self._followed([*self.answers, (topic, answer)])
        except EuchreError:
            return None

    def _followed(self, answers: Answers) -> ReplayedHand:
        """Spare cards stand in for those that have not been told yet."""
        rules, told = self.rules, {answer for _, answer in answers}
        spare = [card for card in rules.cards if card not in told]
        up = [*_about("upcard", answers), *spare][0] if rules.bidding == "upcard" else None
        tops = [*_about("piles", answers), *spare][: 2 * rules.piles]
        piles = [(dict(answers).get(top), top) for top in tops]
        hand, moves = _about("hand", answers), _about("moves", answers)
        return position.follow(rules, self.own, hand, up, piles, moves, self._score)

    @property
    def is_own_turn(self) -> bool:
        return self.topic == "moves" and self.view.turn == self.own

    def choices(self) -> list[Action]:
        if self.topic is None:
            return []
        if self.is_own_turn or (self.topic == "moves" and self.view.phase != "play"):
            return [*self.game.legal_actions()]
        return [card for card in self.rules.cards if self._after(self.topic, card)]

    def question(self) -> str:
        view, count = self.view, len(_about(self.topic, self.answers))
        if self.topic is None:
            return "Your partner plays alone, so you have no move to make."
        if isinstance(self.topic, Action):
            return f"Which card lay under {card_name(self.topic)}?"
        if self.topic == "hand":
            return f"Which cards were you dealt? Tap {self.rules.hand_size - count} more."
        if self.topic == "upcard":
            return "Which card was turned up?"
        if self.topic == "piles":
            whose = "their" if count >= self.rules.piles else "your"
            left = self.rules.piles - count % self.rules.piles
            return f"Which cards were dealt face up on {whose} piles? Tap {left} more."
        seat = "you" if self.is_own_turn else who(position_names(self.rules)[self.game.seat])
        if self.game.seat % self.rules.teams == view.team and not self.is_own_turn:
            seat += " (your partner)"
        if view.phase == "discard":
            return "Which card did you bury?"
        if view.phase == "play":
            verb = "play" if view.trick else "lead"
            return f"What do you {verb}?" if self.is_own_turn else f"What did {seat} {verb}?"
        *some, last = (move_in_words(view, move) for move in self.game.legal_actions())
        if view.phase == "name_trump":
            some, last = some[:1] * (some[0] == "pass"), "call which suit"
        return f"{seat.capitalize()}: {', or '.join([*some, last])}?"


def options_of(answers: Answers) -> dict[str, str]:
    """As `position` takes them."""
    piles = ([top, *_about(top, answers)] for top in _about("piles", answers))
    options = {topic: spell(tuple(_about(topic, answers))) for topic in ("hand", "upcard", "moves")}
    return options | {"piles": " ".join("/".join(map(str, pile)) for pile in piles)}


def _about(topic: Topic | None, answers: Answers) -> list[Action]:
    return [answer for about, answer in answers if about == topic]
