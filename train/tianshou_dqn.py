"""Tianshou's DQN on the Gymnasium environment. It needs the `tianshou` extra."""

from typing import Any

import gymnasium
import numpy as np
import torch
import typer
from tianshou.algorithm.modelfree.dqn import DQN, DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

from euchre_env import Rules, ViewBatch
from euchre_env.agents import Agent
from euchre_env.arena import evaluate

ENVS = 8


class WithMask(gymnasium.ObservationWrapper):
    """Tianshou looks for the legal actions beside the observation."""

    def observation(self, observation: np.ndarray) -> dict[str, Any]:
        return {"obs": observation, "mask": self.get_wrapper_attr("action_masks")()}


class DQNAgent(Agent):
    def __init__(self, rules: Rules, policy: DiscreteQLearningPolicy) -> None:
        super().__init__(rules)
        self.policy = policy

    def act_batch(self, views: ViewBatch) -> np.ndarray:
        seen = Batch(obs=views.observation(), mask=views.action_mask())
        with torch.no_grad():
            return self.policy(Batch(obs=seen, info=Batch())).act


def main(
    steps: int = 20_000, rules: str = "standard", opponent: str = "random", seed: int = 0
) -> None:
    """Train one seat, then play a team of its copies against each baseline."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    np.random.seed(seed)

    def make_env() -> gymnasium.Env:
        options = {"rules": rules, "opponent": opponent, "episode": "hand"}
        return WithMask(gymnasium.make("euchre_env.envs:Euchre-v0", **options))  # type: ignore[arg-type]

    sample, envs = make_env(), DummyVectorEnv([make_env] * ENVS)
    network = Net(
        state_shape=sample.observation_space.shape, action_shape=39, hidden_sizes=[64, 64]
    )
    policy = DiscreteQLearningPolicy(
        model=network, action_space=sample.action_space, eps_training=0.2
    )
    dqn = DQN(
        policy=policy,
        optim=AdamOptimizerFactory(lr=1e-3),
        gamma=1.0,
        n_step_return_horizon=5,
        target_update_freq=50,
    )
    collector = Collector(dqn, envs, VectorReplayBuffer(50_000, ENVS), exploration_noise=True)
    envs.seed(seed)
    dqn.run_training(
        OffPolicyTrainerParams(
            training_collector=collector,
            max_epochs=1,
            epoch_num_steps=steps,
            collection_step_num_env_steps=256,
            batch_size=256,
            update_step_num_gradient_steps_per_sample=1 / 64,
            verbose=False,
            show_progress=False,
        )
    )

    def tianshou_dqn(rules: Rules) -> Agent:
        return DQNAgent(rules, policy)

    for baseline in "random", "heuristic":
        print(evaluate(tianshou_dqn, baseline, rules, deals=2000))


if __name__ == "__main__":
    typer.run(main)
