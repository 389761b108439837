from hypothesis import given, settings

from euchre_env import Game
from euchre_env.engine.batch import GameBatch
from euchre_env.engine.core.dealing import rewound
from euchre_env.engine.game import states_of
from euchre_env.engine.rules import record_of

from helpers import any_rules, positions, recorded, seeds


@settings(max_examples=60)
@given(any_rules, seeds)
def test_rewinding_gives_the_deal_back(rules, seed):
    start = Game(rules, seed)
    for game in [*map(Game.copy, positions(rules, seed)), *recorded(rules, seed, hands=1)[1]]:
        dealt = GameBatch(rules, rewound(record_of(rules), states_of(game))).game(0)
        assert dealt.view(0, all_cards=True) == start.view(0, all_cards=True)
