"""What an algorithm can reach, and what a run tells its caller."""

from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

from euchre_env import EuchreError, GameBatch
from euchre_env.agents import make_agent, make_encoder, play_out
from euchre_env.arena import evaluate
from euchre_env.learn import Algorithm, MuonAdam, network_agent, save_network, train
from euchre_env.learn.algorithms import PPO
from euchre_env.learn.run.config import ALGORITHMS

from helpers import LEARNED, ROOT, small_run, weights

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def first_rollout(**changes):
    seen = []

    class Keeps(Algorithm):
        def act(self, decisions):
            features, _, _, seat = decisions
            assert np.array_equal(self.setup.encoder.encode(decisions.views)[0], features)
            assert np.array_equal(decisions.views.seat, seat)
            return super().act(decisions)

        def update(self, rollout, progress):
            seen.append(rollout)

    small_run(algorithm=Keeps, hands=32, **changes)
    return seen[0]


def test_a_rollout_has_the_views_that_were_encoded():
    rollout = first_rollout()
    assert np.array_equal(
        make_encoder("relative", "standard").features(rollout.views), rollout.features
    )
    assert not any(view.shows_all_cards for view in rollout.views)


def test_a_match_is_one_episode_and_shaping_pays_those_before():
    rollout = first_rollout(episode="match", goal="match", encoder="scored")
    assert max(max(view.score) for view in rollout.views) > 5
    assert set(rollout.rewards.flatten().tolist()) == {-1, 1}
    bonus = (rollout.successors() < 0).float()  # for each match's last decision
    gained = rollout.shaped(bonus).rewards - rollout.rewards
    assert torch.equal(gained.sum(1), torch.ones(len(rollout)))


def test_an_algorithm_may_play_its_own_games_with_its_network_seated():
    given = []

    class Searches(Algorithm):
        def collect(self, games):
            agent = network_agent(self.policy, games.rules, self.setup.encoder)
            searcher = make_agent("search", games.rules, 0, policy=agent, samples=2)
            games.step(searcher.act_batch(games.views()))
            play_out(games, [agent] * 4)
            return games.hand_over

        def update(self, rollout, progress):
            given.append(rollout)

    assert small_run(algorithm=Searches, hands=8, batch_hands=4)["hands"] == 8
    assert np.array(given).shape == (2, 4) and np.all(given)


def test_a_network_from_another_loop_opens_in_the_arena_and_in_start_from():
    features, actions = make_encoder("relative", "standard").encode(
        GameBatch.deal("standard", 1, seed=0).views()
    )
    torch.manual_seed(0)
    network = nn.Sequential(
        nn.Linear(features.shape[1], 8), nn.ReLU(), nn.Linear(8, actions.shape[1])
    )
    save_network(network, "mine.safetensors", "standard")
    live, saved = (
        evaluate(agent, "simple", "standard", deals=50).by_deal
        for agent in (network_agent(network, "standard"), "mine.safetensors")
    )
    assert np.array_equal(live, saved)
    assert weights(small_run(start_from="mine.safetensors")) != weights(small_run())
    with pytest.raises(EuchreError, match="already exists"):
        save_network(network, "mine.safetensors", "standard")


@pytest.mark.parametrize("activation", [nn.Tanh(), nn.GELU(), nn.SiLU(), nn.ELU()], ids=repr)
def test_a_sequential_with_another_activation_opens_too(activation):
    torch.manual_seed(0)
    network = nn.Sequential(nn.Linear(228, 8), activation, nn.Linear(8, 32))
    save_network(network, "mine.safetensors", "standard")
    live = network_agent(network, "standard")
    assert not evaluate("mine.safetensors", live, "standard", deals=50).by_deal.any()
    assert small_run(start_from="mine.safetensors")["config"]["network"].startswith("mlp_")


@pytest.mark.parametrize("between", [nn.LayerNorm(8), nn.ELU(alpha=2), nn.GELU("tanh")], ids=repr)
def test_a_sequential_that_nothing_could_open_is_not_saved(between):
    network = nn.Sequential(nn.Linear(228, 8), between, nn.Linear(8, 32))
    with pytest.raises(EuchreError, match="Nothing could open this Sequential"):
        save_network(network, "mine.safetensors", "standard")
    assert not Path("mine.safetensors").exists()


class TwoHeads(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(inputs, 16), nn.Dropout(), nn.Linear(16, 16))
        self.moves, self.value = nn.Linear(16, outputs), nn.Linear(16, 1)

    def forward(self, features):
        return self.moves(hidden := self.body(features)), self.value(hidden)


def test_hands_are_played_in_evaluation_mode_and_updates_in_training_mode():
    modes = set()

    class Notes(PPO):
        def act(self, decisions):
            modes.add(("act", self.policy.body[1].training))
            return super().act(decisions)

        def update(self, rollout, progress):
            modes.add(("update", self.policy.body[1].training))
            return super().update(rollout, progress)

    small_run(algorithm=Notes, network=TwoHeads, hands=64)
    assert modes == {("act", False), ("update", True)}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_takes_a_network_with_several_heads(algorithm):
    assert small_run(algorithm=algorithm, network=TwoHeads, hands=32)["hands"] == 32


def test_every_head_is_stepped_by_adam():
    torch.manual_seed(0)
    network = TwoHeads(12, 5)
    before = [layer.weight.detach().clone() for layer in (network.moves, network.value)]
    MuonAdam(network).step(sum(head.sum() for head in network.eval()(torch.randn(9, 12))), 0.01)
    for old, layer in zip(before, (network.moves, network.value), strict=True):
        steps = (layer.weight - old).abs()  # Adam's first step is the same for every weight
        assert steps.min() > 0 and steps.max() / steps.min() < 1.01


def test_the_report_measures_the_team_that_was_trained():
    report = small_run(partner={"random": 3, "simple": 1}, final_deals=40)
    result = report["results"]["random"]
    beside = [
        evaluate(
            report["policy"], "random", "standard", deals=40, seed=result["seed"], partner=name
        )
        for name in ("random", "simple")
    ]
    expected = np.average([each.points_per_hand for each in beside], weights=[3, 1])
    assert result["points_per_hand"] == pytest.approx(expected)


def test_a_callback_stops_a_run_which_then_resumes():
    stopped = small_run(callback=lambda news: news["hands"] < 96)
    assert (stopped["hands"], stopped["complete"]) == (96, False)
    assert weights(small_run(resume=True)) == weights(small_run())


def test_a_small_game_reports_the_exploitability_of_the_policy_that_it_names():
    from euchre_env.arena import exploitability

    rules = "tiny:deck=AJ"
    report = small_run(rules=rules, eval_policy="sampled")
    exact = exploitability(f"{report['policy']}:sample=true", rules)
    assert report["exploitability"] == pytest.approx(exact, abs=1e-6)
    assert report["results"]["random"]["agents"][0]["samples_moves"]


@pytest.mark.parametrize("algorithm", ["rnad", "deep_cfr"])
@pytest.mark.slow
def test_the_regret_methods_near_an_equilibrium(algorithm):
    sizes = {"rnad": {"hands": 12_000}, "deep_cfr": {"hands": 4000, "reservoir_size": 9000}}
    config = ROOT / f"configs/{algorithm}.yaml"
    changes = {
        "processes": 1,
        "hidden": [32],
        "batch_hands": 128,
        "final_deals": 2,
        "eval_points": 1,
    }
    report = train(config, rules="tiny:deck=AJ", quiet=True, **changes, **sizes[algorithm])
    assert report["exploitability"] < 0.15  # random play's is over 0.6


@pytest.mark.slow
def test_the_history_example_learns(monkeypatch, tmp_path):
    monkeypatch.chdir(ROOT)
    sizes = {
        "hands": 24_000,
        "batch_hands": 128,
        "minibatch": 512,
        "learn_share": 1,
        "processes": 1,
    }
    brief = {"baselines": "simple", "final_deals": 1000, "eval_points": 1, "eval_deals": 8}
    report = train("configs/history.yaml", quiet=True, run_dir=tmp_path / "run", **sizes, **brief)
    assert report["results"]["simple"]["points_per_hand"] > LEARNED
