import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms.best_response import BestResponsePolicy

import euchre_env.envs.openspiel  # noqa: F401
from euchre_env.arena import exploitability

from helpers import PRESETS


@pytest.mark.parametrize("preset", [*PRESETS, "tiny"])
def test_openspiels_random_simulation(preset):
    game = pyspiel.load_game(f"euchre_env_{preset}")
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)
    assert game.new_initial_state().is_chance_node()


@pytest.mark.examples
def test_openspiels_own_exploitability_agrees():
    game = pyspiel.load_game("euchre_env_tiny(deck=AJ)")
    root = game.new_initial_state().child(0)  # the other dealer's half of the tree is its mirror
    uniform = policy.UniformRandomPolicy(game)
    found = sum(BestResponsePolicy(game, seat, uniform, root).value(root) for seat in (0, 1)) / 2
    assert found == pytest.approx(exploitability("random", "tiny:deck=AJ"), abs=1e-9)
