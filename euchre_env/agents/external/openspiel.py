"""Seats an OpenSpiel bot at the table. It needs the `openspiel` extra.

A bot wants a whole OpenSpiel state, so it gets one built from a deal drawn to fit the seat's view.
Whatever it reads there, it cannot learn a real card that the seat has not seen.
"""

from typing import Any

from euchre_env.agents.base import Agent, draw_key, require_all_cards, require_turn
from euchre_env.engine import Action, Game, Rules, View
from euchre_env.engine.analysis import MAX_SAMPLES, sample_deals
from euchre_env.engine.game import game_from
from euchre_env.engine.rules import HOUSE_RULES
from euchre_env.engine.view_batch import records_of
from euchre_env.errors import EuchreError, one_of, whole_number
from euchre_env.support.plugins import build, load_class

try:
    import pyspiel
except ImportError:
    raise EuchreError(
        "OpenSpiel is not installed. In the project's folder, run: pip install '.[openspiel]'"
    ) from None

# OpenSpiel's actions, in its order.
THEIR_ACTIONS = [Action.parse(rank + suit) for rank in "9TJQKA" for suit in "CDHS"]
THEIR_ACTIONS += [action for action in Action if not action.is_card]
THEIR_NUMBER = {action: number for number, action in enumerate(THEIR_ACTIONS)}


class OpenSpielAgent(Agent):
    """`bot` is `ismcts`, `random`, or `file.py:function`, called with `game`, `seat` and `seed`."""

    keeps_memory, skips_forced_moves = False, True

    def __init__(
        self,
        rules: Rules | str = "standard",
        seed: int | None = None,
        bot: Any = "ismcts",
        simulations: int = 1000,
    ) -> None:
        super().__init__(rules, seed)
        self.game = load_game(self.rules)
        self.simulations = whole_number("simulations", simulations, 2, MAX_SAMPLES)
        if isinstance(bot, str) and ":" in bot:
            bot = load_class("bot", bot)
        elif isinstance(bot, str):
            bots = {"ismcts": self._ismcts, "random": _random}
            bot = bots[one_of("OpenSpiel bot", bot, bots)]
        self._make_bot = bot

    def act(self, view: View) -> Action:
        require_turn(view)
        if len(view.legal_actions) == 1:
            return view.legal_actions[0]
        offered = {"game": self.game, "seat": view.seat, "seed": draw_key(self) % 2**31}
        bot = build("the OpenSpiel bot", self._make_bot, offered, {})
        return THEIR_ACTIONS[bot.step(self._replay(self._guess(view), view, bot))]

    def _guess(self, view: View) -> Game:
        return sample_deals(view, 1, draw_key(self))[0]

    def _replay(self, guess: Game, view: View, bot: Any) -> Any:
        """The guessed hand in OpenSpiel, which has the discard before the question of a loner."""
        state, moves = deal_state(self.game, guess), list(guess.history)
        if view.picked_up:
            after_call = 1 + next(i for i, move in enumerate(moves) if move.action != Action.PASS)
            cards = [move for move in moves if move.action.is_card]
            if cards:
                moves.remove(cards[0])
                moves.insert(after_call, cards[0])
            elif view.phase == "discard":
                del moves[after_call:]
        for move in moves:
            self._discard_if_due(state, view, move.action, bot)
            state.apply_action(THEIR_NUMBER[move.action])
        self._discard_if_due(state, view, view.legal_actions[0], bot)
        return state

    def _discard_if_due(self, state: Any, view: View, coming: Action, bot: Any) -> None:
        """Supply the discard that OpenSpiel expects by now and this table has yet to see."""
        if not coming.is_card and THEIR_ACTIONS[state.legal_actions()[0]].is_card:
            own = view.seat == view.dealer
            state.apply_action(bot.step(state) if own else self.rng.choice(state.legal_actions()))

    def _ismcts(self, seed: int) -> Any:
        """It resamples deals with a generator that takes no seed, so its moves do not repeat."""
        return pyspiel.ISMCTSBot(
            seed,
            pyspiel.RandomRolloutEvaluator(1, seed),
            2.0,  # the exploration constant: half of the largest reward
            self.simulations,
            -1,
            pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT,
            False,
            False,
        )


class OpenSpielOracleAgent(OpenSpielAgent):
    """Gives the bot the real deal, as OpenSpiel does. Its ISMCTS then knows the buried cards."""

    sees_all_cards = True

    def _guess(self, view: View) -> Game:
        require_all_cards(view)
        return game_from(view.rules, records_of(view).tobytes())


def _random(seat: int, seed: int) -> Any:
    return pyspiel.make_uniform_random_bot(seat, seed)


def load_game(rules: Rules) -> Any:
    """OpenSpiel's game for these rules."""
    lone_defender = rules.defend_alone == "always"
    theirs = Rules.preset(
        "standard",
        target=rules.target,
        stick_the_dealer=rules.stick_the_dealer,
        defend_alone="always" if lone_defender else "never",
    )
    if rules.seats != 4 or any(getattr(rules, key) != getattr(theirs, key) for key in HOUSE_RULES):
        raise EuchreError(
            f"OpenSpiel cannot play {rules}. Use the standard rules, changing only target, "
            "stick_the_dealer or defend_alone=always."
        )
    options = {"stick_the_dealer": rules.stick_the_dealer, "allow_lone_defender": lone_defender}
    return pyspiel.load_game("euchre", options)


def deal_state(their_game: Any, game: Game) -> Any:
    """An OpenSpiel state with the cards of `game`'s hand dealt, and no bid made."""
    deal, state = game.deal, their_game.new_initial_state()
    state.apply_action(deal["dealer"])
    for index in range(20):
        card = deal["hands"][(deal["dealer"] + index) % 4][index // 4]
        state.apply_action(THEIR_NUMBER[Action.parse(card)])
    state.apply_action(THEIR_NUMBER[Action.parse(deal["upcard"])])
    return state
