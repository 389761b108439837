import pytest

from euchre_env import Game
from euchre_env.agents import Agent, Assessment, make_agent
from euchre_env.envs.rendering import captions
from euchre_env.table.hint import hint_from
from euchre_env.table.scene import hint_json

from helpers import play, positions

VIEW = Game.from_deal("standard", dealer=3, seed=0).view(0)
PASS, CALL = VIEW.legal_actions


@pytest.mark.parametrize(
    ("value", "ending"),
    [
        (3.39, "It is worth +3.39 points, against -1.76 if you pass."),
        (-1.75, "too close to tell apart."),
        (-3, "the adviser weighs more than points."),
        (None, "gives it 0%, against 100% if you pass."),
    ],
)
def test_a_hint_leads_with_the_advisers_move_though_it_is_not_its_likeliest(value, ending):
    class Contrary(Agent):
        def act(self, view):
            return CALL

        def analyse(self, view):
            return {PASS: Assessment(1, -1.76), CALL: Assessment(0, value)}

    hint = hint_json(hint_from(Contrary(), "contrary", VIEW))
    assert hint["best"] == hint["moves"][0]["move"] == str(CALL)
    assert hint["advice"].startswith("Order it up. ") and hint["advice"].endswith(ending)


def test_searchs_hint_is_the_move_that_it_makes_from_the_same_deals():
    for game in positions("standard", 3):
        if not game.hand_over:
            view = game.view(game.seat)
            first, second = (make_agent("search:samples=150", "standard", 1) for _ in range(2))
            assert hint_from(first, "search", view).best == second.act(view)


def test_a_lone_defender_is_marked():
    game = Game.from_deal("standard:defend_alone=always", dealer=3, seed=0)
    play(game, f"pass {game.view(0).upcard.suit()} partner alone")
    assert "defends alone" in captions.roles(game.view(1), 0)
