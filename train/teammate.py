"""What trains the shipped agent `teammate`, from single hands, which cost far less than matches.

euchre train --config configs/pretrained/teammate.yaml

A game's row decides its partner. The network is given the beliefs that it would hold by that score,
from the evidence of other hands beside that partner.
"""

import numpy as np
import torch

from euchre_env import GameBatch, Rules, ViewBatch
from euchre_env.agents import make_agent, play_out
from euchre_env.agents.composite import Composite
from euchre_env.agents.neural.networks import MLP
from euchre_env.agents.neural.pretrained import policy_file
from euchre_env.agents.neural.weights import read_policy
from euchre_env.agents.partners.habits import STRANGERS
from euchre_env.agents.partners.teammate import SUSPECTS, HabitEncoder, added, believe
from euchre_env.engine.view_batch import records_of, views_of

PLAIN = "pretrained:version=2"
PARTNERS = [*(f"habits:{habits}" for habits in STRANGERS), *[PLAIN] * 4]
MATCHES, HANDS, POINTS_A_HAND = 500, 14, 1.45


class Partners(Composite):
    def __init__(self, rules: Rules) -> None:
        super().__init__(rules, 0, [make_agent(name, rules, 0) for name in PARTNERS])

    def places(self, views: ViewBatch) -> np.ndarray:
        return views.game % len(PARTNERS)


class Believing(HabitEncoder):
    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        rows, evidence = np.arange(MATCHES * len(PARTNERS)), np.zeros((1, len(SUSPECTS)))
        self.beliefs = np.full((HANDS, len(rows), len(SUSPECTS)), believe(evidence))
        for hand in range(1, HANDS):
            games = GameBatch.deal(rules, len(rows), seed=hand)
            play_out(games, [PLAIN, PLAIN, Partners(rules), PLAIN])
            # Each deal's dealer is drawn at random, so one seat will do.
            ends = views_of(rules, games.states, rows, np.zeros_like(rows))
            evidence = added(evidence, HabitEncoder(rules).endings(ends))
            self.beliefs[hand] = believe(evidence)

    def encode(self, views: ViewBatch) -> tuple[np.ndarray, np.ndarray]:
        features, actions = super().encode(views)
        played = (records_of(views)["score"].sum(1) / POINTS_A_HAND).round().astype(int)
        features[:, -len(SUSPECTS) :] = self.beliefs[played, views.game % self.beliefs.shape[1]]
        return features, actions


def network(inputs: int, outputs: int, hidden: list[int]) -> MLP:
    """It starts as the shipped network, which pays no heed to the beliefs."""
    _, arrays = read_policy(policy_file(PLAIN, Rules.preset("standard")))
    arrays = arrays | {"0.weight": np.pad(arrays["0.weight"], ((0, 0), (0, len(SUSPECTS))))}
    start = MLP(inputs, outputs, hidden)
    start.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
    return start
