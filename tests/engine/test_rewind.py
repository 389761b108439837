from hypothesis import given, settings

from euchre_env import Game
from euchre_env.engine.batch import GameBatch
from euchre_env.engine.game import states_of

from helpers import any_rules, positions, recorded, seeds


@settings(max_examples=60)
@given(any_rules, seeds)
def test_rewinding_gives_the_deal_back(rules, seed):
    start = Game(rules, seed)
    for game in [*map(Game.copy, positions(rules, seed)), *recorded(rules, seed, hands=1)[1]]:
        rewound = GameBatch.of(rules, states_of(game)).rewound().game(0)
        assert rewound.view(0, all_cards=True) == start.view(0, all_cards=True)
