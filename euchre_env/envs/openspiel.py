"""One hand of each preset as an OpenSpiel game. It needs the `openspiel` extra.

Importing this registers `euchre_env_tiny`, `euchre_env_standard` and so on. House rules are
their parameters: `pyspiel.load_game("euchre_env_tiny(deck=AJ)")`.
"""

import json
from functools import lru_cache
from math import comb
from typing import Any

import numpy as np
import pyspiel

from euchre_env.engine import Action, Game, GameBatch, Rules, View
from euchre_env.engine.action import ACTIONS
from euchre_env.engine.core.cards import NUM_ACTIONS, NUM_CARDS
from euchre_env.engine.core.observation import observation_layout
from euchre_env.engine.core.state import MAX_MOVES
from euchre_env.engine.game import rewards_of
from euchre_env.engine.rules import HOUSE_RULES, PRESETS
from euchre_env.errors import EuchreError


class EuchreGame(pyspiel.Game):
    """`register` makes a subclass for each preset."""

    preset: Rules
    game_type: Any

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        params = params or {}
        defaults = _defaults(self.preset)
        changed = {key: value for key, value in params.items() if value != defaults.get(key)}
        self.rules = rules = Rules.parse(self.preset, **changed)
        info = pyspiel.GameInfo(
            num_distinct_actions=NUM_ACTIONS,
            max_chance_outcomes=NUM_CARDS,
            num_players=rules.seats,
            min_utility=-rules.max_reward,
            max_utility=rules.max_reward,
            utility_sum=0.0,
            max_game_length=MAX_MOVES,
        )
        super().__init__(self.game_type, info, params)

    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel's own would not call `__init__`."""
        return type(self), (self.get_parameters(),)

    def new_initial_state(self) -> "EuchreState":
        return EuchreState(self)

    def max_chance_nodes_in_history(self) -> int:
        return 1 + self.rules.deck_size

    def make_py_observer(self, kind: Any = None, params: Any = None) -> "_Observer":
        private = getattr(kind, "private_info", pyspiel.PrivateInfoType.SINGLE_PLAYER)
        is_whole = getattr(kind, "public_info", True)
        if params or private != pyspiel.PrivateInfoType.SINGLE_PLAYER or not is_whole:
            raise EuchreError(
                "These games offer one seat's observation, public part included, and no other."
            )
        return _Observer(self.rules)


class EuchreState(pyspiel.State):
    """Chance picks the dealer, and then each card. Hands come sorted, to keep trees small.

    OpenSpiel deep-copies every attribute for each child, so `game` is the only one.
    """

    def __init__(self, game: EuchreGame) -> None:
        super().__init__(game)
        self.game: Game | None = None

    @property
    def rules(self) -> Rules:
        return self.get_game().rules

    def current_player(self) -> int:
        if self.game is None:
            return pyspiel.PlayerId.CHANCE
        return pyspiel.PlayerId.TERMINAL if self.game.hand_over else self.game.seat

    def is_terminal(self) -> bool:
        return self.game is not None and self.game.hand_over

    def returns(self) -> list[float]:
        by_team = rewards_of(self.game).tolist() if self.game else [0.0] * self.rules.teams
        return [by_team[seat % self.rules.teams] for seat in range(self.rules.seats)]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        if not self.history():
            return [(seat, 1 / self.rules.seats) for seat in range(self.rules.seats)]
        dealt, to_deal = self.history()[1:], _cards_due(self.rules)
        due, floor = to_deal[len(dealt)], -1
        if dealt and to_deal[len(dealt) - 1] > 1:
            floor = dealt[-1]
        pool = [int(card) for card in self.rules.cards if card > floor and card not in dealt]
        # The chance that each is the lowest of `due` cards drawn from the pool.
        ways = [comb(len(pool) - place - 1, due - 1) for place in range(len(pool))]
        return [(card, n / comb(len(pool), due)) for card, n in zip(pool, ways, strict=True) if n]

    def resample_from_infostate(self, player: int, sampler: Any) -> "EuchreState":
        """A state drawn uniformly from those that `player` cannot tell from this one."""
        assert self.game is not None
        guess = GameBatch.fitting(self.game.view(player), 1, int(sampler() * 2**53)).game(0)
        deal, state = guess.deal, self.get_game().new_initial_state()
        cards = [card for hand in deal["hands"] for card in hand]
        cards += [card for row in deal.get("piles", ()) for pile in row for card in pile]
        cards += [deal["upcard"]] if "upcard" in deal else []
        state.apply_action(deal["dealer"])
        for action in [*map(Action.parse, cards), *(move.action for move in guess.history)]:
            state.apply_action(int(action))
        return state

    def _legal_actions(self, player: int) -> list[int]:
        return [int(action) for action in self.game.legal_actions()] if self.game else []

    def _apply_action(self, action: int) -> None:
        if self.game is not None:
            self.game.play(action)
            return
        rules, chance = self.rules, [*self.history(), action]
        if len(chance) > len(_cards_due(rules)):
            cards = iter(chance[1:])
            seats = range(rules.seats)
            hands = [[next(cards) for _ in range(rules.hand_size)] for _ in seats]
            piles = [[(next(cards), next(cards)) for _ in range(rules.piles)] for _ in seats]
            self.game = Game.from_deal(
                rules,
                dealer=chance[0],
                hands=hands,
                piles=piles if rules.piles else None,
                upcard=next(cards, None),
            )

    def _action_to_string(self, player: int, action: int) -> str:
        return str(ACTIONS[action]) if self.history() else f"seat {action} deals"

    def __str__(self) -> str:
        return " ".join(map(str, self.history()))


def _cards_due(rules: Rules) -> list[int]:
    """For each card to deal, how many of its group are still to come, itself included."""
    singles = 2 * rules.piles * rules.seats + (rules.bidding == "upcard")
    return [*range(rules.hand_size, 0, -1)] * rules.seats + [1] * singles


@lru_cache(2**16)
def _text_of(view: View) -> str:
    return json.dumps(view.to_json())


class _Observer:
    """A view has the whole hand so far, so it is both observation and information state."""

    def __init__(self, rules: Rules) -> None:
        self.tensor = np.zeros(observation_layout(rules).size, np.float32)
        self.dict = {"observation": self.tensor}

    def set_from(self, state: EuchreState, player: int) -> None:
        self.tensor[:] = state.game.view(player).observation() if state.game else 0

    def string_from(self, state: EuchreState, player: int) -> str:
        return _text_of(state.game.view(player)) if state.game else ""


def _defaults(preset: Rules) -> dict[str, Any]:
    """OpenSpiel fills these in, so 0 stands for a number that follows from the other rules."""
    following = dict.fromkeys(["target", "loner_euchred_points", "super_euchre_points"], 0)
    return {key: getattr(preset, key) for key in HOUSE_RULES} | following


def register(name: str) -> None:
    preset, kinds = Rules.preset(name), pyspiel.GameType
    game_type = kinds(
        short_name=f"euchre_env_{name}",
        long_name=f"Euchre, {name}",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=preset.seats,
        min_num_players=preset.seats,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_defaults(preset),
    )
    members = {"preset": preset, "game_type": game_type, "__module__": __name__}
    globals()[name] = type(name, (EuchreGame,), members)  # where pickle looks for it
    pyspiel.register_game(game_type, globals()[name])


for _name in PRESETS:
    register(_name)
