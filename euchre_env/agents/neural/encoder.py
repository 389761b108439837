"""Turning views into a network's inputs, and its outputs back into actions."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import ClassVar, TypeAlias

import numpy as np

from euchre_env.agents.equity import from_team_of, match_equity
from euchre_env.agents.neural.critic_features import write_critic_features
from euchre_env.agents.neural.encoding import encode_views, encoding_of, write_card_slots
from euchre_env.agents.neural.features import new_canon
from euchre_env.engine import Array, GameBatch, Rules, ViewBatch
from euchre_env.engine.core.cards import NONE, NUM_ACTIONS, NUM_CARDS
from euchre_env.engine.core.state import NAME_TRUMP, PLAY, copy_rows
from euchre_env.engine.solver.double_dummy import Workspace
from euchre_env.engine.view_batch import concealed, critic_rows, records_of, with_all_cards
from euchre_env.errors import EuchreError, one_of
from euchre_env.support.plugins import build, describe, named_class


class Encoder:
    """What a network is shown, and what its outputs stand for.

    This base class gives the plain observation, with one output for each action. Override
    `features` to show it something else, or `encode` to change the outputs too.

    Args:
        rules: The game, kept as `self.rules`.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def features(self, views: ViewBatch) -> Array:
        """`[views, size]`: what the policy sees."""
        return views.observation()

    def encode(self, views: ViewBatch) -> tuple[Array, Array]:
        """The features, and `[views, outputs]`: each output's action, or -1 if it is illegal."""
        actions = np.where(views.action_mask(), np.arange(NUM_ACTIONS, dtype=np.int8), NONE)
        return np.asarray(self.features(views), np.float32), actions

    def card_slots(self, views: ViewBatch) -> Array:
        """`int64 [views, 32]`: by card, the output that stands for it, or -1 if none does."""
        cards = np.arange(NUM_CARDS)
        return np.tile(np.where(np.isin(cards, views.rules.cards), cards, NONE), (len(views), 1))

    def endings(self, views: ViewBatch) -> Array:
        """`[views, size]`: what a recurrent network is shown of hands that are over."""
        return self.encode(views)[0]

    def critic_features(self, views: ViewBatch) -> Array:
        """`[views, size]`: what only a critic sees, from views that show all cards."""
        return critic_rows(self.rules, with_all_cards(views), views.seat).astype(np.float32)


class RelativeEncoder(Encoder):
    """Suits in order from trump, and cards by their rank among those still in play."""

    parts: ClassVar[tuple[str, ...]] = ()  # as for `encoding_of`

    def features(self, views: ViewBatch) -> Array:
        return self.encode(views)[0]

    def encode(self, views: ViewBatch) -> tuple[Array, Array]:
        rules, house, layout, _, outputs = encoding_of(views.rules, self.parts)
        rows = np.zeros((len(views), layout.size), np.float32)
        actions = np.full((len(views), outputs), NONE, np.int8)
        encode_views(rules, house, layout.offsets, records_of(views), new_canon(), rows, actions)
        return rows, actions

    def card_slots(self, views: ViewBatch) -> Array:
        """A card that the seat knows to be gone has no slot."""
        rules = encoding_of(views.rules, self.parts).rules
        rows = np.full((len(views), NUM_CARDS), NONE)
        write_card_slots(rules, records_of(concealed(views)), new_canon(), rows)
        return rows

    def endings(self, views: ViewBatch) -> Array:
        """A finished hand encodes as zeros, so this shows its last trick, complete."""
        records, last = copy_rows(records_of(views), slice(None)), views.rules.tricks - 1
        records["phase"] = np.where(records["maker"] == NONE, NAME_TRUMP, PLAY)
        records["seat"] = records["viewer"]
        for count in "tricks", "tricks_played":
            records[count] = records[count].clip(max=last)
        return self.encode(ViewBatch(views.rules, records, views.game))[0]

    def critic_features(self, views: ViewBatch) -> Array:
        return self._double_dummy(views)[0]

    def _double_dummy(self, views: ViewBatch) -> tuple[Array, Array]:
        """A critic's inputs, and by team the points if the hand is played double-dummy."""
        rules, _, _, layout, _ = encoding_of(views.rules, self.parts)
        rows = np.zeros((len(views), layout.size), np.float32)
        points = np.zeros((len(views), views.rules.teams), np.int64)
        write_critic_features(
            rules, layout.offsets, with_all_cards(views), new_canon(), self._work, rows, points
        )
        return rows, points

    @cached_property
    def _work(self) -> Workspace:
        # The longer games would spend more on the solver than on the network.
        return Workspace.new(exact_tricks={2: 4, 6: 3}.get(self.rules.seats, self.rules.tricks))


class ScoredEncoder(RelativeEncoder):
    """`relative`, and then how near each team is to winning."""

    parts: ClassVar[tuple[str, ...]] = ("score",)

    def critic_features(self, views: ViewBatch) -> Array:
        """As for `relative`, but the double-dummy result is given as its worth to the match."""
        rules, records = views.rules, records_of(views)
        rows, points = self._double_dummy(views)
        score = records["score"][:, : rules.teams]
        payoffs = match_equity(rules).payoffs(score, records["dealer"], points)
        rows[:, -rules.teams :] = from_team_of(payoffs, views.seat) / (rules.tricks // 2 + 1)
        return rows


class HistoryEncoder(ScoredEncoder):
    """`scored`, and then every card played, and the unseen ones that it was played instead of."""

    parts = "score", "history"


class OddsEncoder(ScoredEncoder):
    """For two_player: `scored`, and then what each card on show would win if it were led."""

    parts = "score", "odds"


class RulesEncoder(ScoredEncoder):
    """`scored` with slots for the largest deck, and then the house rules."""

    parts = "score", "house"


COMPILED: dict[str, type[RelativeEncoder]] = {
    "relative": RelativeEncoder,
    "scored": ScoredEncoder,
    "history": HistoryEncoder,
    "odds": OddsEncoder,
    "rules": RulesEncoder,
}
ENCODERS: dict[str, type[Encoder]] = {**COMPILED, "observation": Encoder}

EncoderSource: TypeAlias = str | Encoder | Callable[..., Encoder]


def make_encoder(encoder: EncoderSource, rules: Rules | str) -> Encoder:
    """An encoder for some rules. A user's own is first tried on a pair of views.

    Args:
        encoder: A built-in's name, such as `relative`; `file.py:Class`; a class; or an instance.
        rules: A preset's name, or any rules.

    Raises:
        EuchreError: It cannot be found or created, or returns the wrong shape.
    """
    rules = Rules.parse(rules)
    if isinstance(encoder, str) and ":" not in encoder:
        return ENCODERS[one_of("encoder", encoder, ENCODERS)](rules)
    name, factory = named_class("encoder", encoder)
    if not isinstance(encoder, Encoder):
        encoder = build(f"the encoder {name}", factory, {"rules": rules}, {})
    if not isinstance(encoder, Encoder):
        raise EuchreError(f"The encoder {name} must be a subclass of euchre_env.agents.Encoder.")
    try:
        features, _ = encoder.encode(opening_views(rules))
    except Exception as error:
        raise EuchreError(f"The encoder {name} raised {describe(error)}") from error
    if features.ndim != 2 or len(features) != 2:
        raise EuchreError(
            f"The encoder {name} must return shape (views, size), "
            f"but gave {features.shape} for 2 views."
        )
    return encoder


def default_encoder(rule_sets: Sequence[Rules], for_match: bool) -> str:
    """The plainest one that shows all that the reward depends on."""
    if len(set(rule_sets)) > 1:
        return "rules"
    return "scored" if for_match else "relative"


def extends(kind: type, name: str) -> bool:
    """Whether a built-in encoder shows all that the one which is named does, and more."""
    shorter = COMPILED.get(name, kind)
    return kind in COMPILED.values() and kind is not shorter and issubclass(kind, shorter)


def measure(encoder: Encoder, rules: Rules | None = None) -> tuple[int, int]:
    """How many inputs and outputs a network needs for this encoder."""
    features, actions = encoder.encode(opening_views(rules or encoder.rules))
    return features.shape[1], actions.shape[1]


def require_one_size(name: str, encoder: Encoder, rule_sets: Sequence[Rules]) -> None:
    """One network must be able to read each of the rule sets."""
    for rules in rule_sets[1:]:
        if measure(encoder, rules) != measure(encoder):
            raise EuchreError(
                f"The encoder {name} has other sizes for {rules} than for {rule_sets[0]}. "
                "Set encoder to rules."
            )


def score_columns(encoder: Encoder) -> slice:
    """Where a built-in encoder shows the score."""
    if not isinstance(encoder, RelativeEncoder) or type(encoder) not in COMPILED.values():
        return slice(0)
    return encoding_of(encoder.rules, encoder.parts).layout["score"]


def opening_views(rules: Rules, all_cards: bool = False) -> ViewBatch:
    """Two views to try an encoder on."""
    return GameBatch.deal(rules, 2, seed=0).views(all_cards=all_cards)
