"""Tianshou's DQN, by self-play on the AEC environment. It needs the `tianshou` extra."""

import logging

import numpy as np
import torch
import typer
from outside import Against, measure
from tianshou.algorithm.modelfree.dqn import DQN, DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

from euchre_env import env
from euchre_env.envs import with_encoder

ENVS = 64
# The next step is another seat's, whose value is not the mover's. So every return runs to the
# end of the hand, and takes the mover's own reward there.
WHOLE_HAND = 48


def main(
    steps: int = 20_000, rules: str = "standard", opponent: str = "self", seed: int = 0
) -> None:
    """Train one network in every seat, or only in one team's, then measure it."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    np.random.seed(seed)
    logging.disable(logging.WARNING)  # Tianshou notes at every batch that returns go by seat

    def make_env() -> PettingZooEnv:
        table = with_encoder(env(rules, episode="hand"))
        return PettingZooEnv(table if opponent == "self" else Against(table, opponent, seed))

    sample, envs = make_env(), DummyVectorEnv([make_env] * ENVS)
    shape, actions = sample.observation_space["observation"].shape, sample.action_space
    network = Net(state_shape=shape, action_shape=actions.n, hidden_sizes=[128, 128])
    dqn = DQN(
        policy=DiscreteQLearningPolicy(model=network, action_space=actions, eps_training=0.2),
        optim=AdamOptimizerFactory(lr=1e-3),
        gamma=1.0,
        n_step_return_horizon=WHOLE_HAND,
        is_double=False,
    )
    seats = MultiAgentOffPolicyAlgorithm(algorithms=[dqn] * len(sample.agents), env=sample)
    collector = Collector(seats, envs, VectorReplayBuffer(50_000, ENVS), exploration_noise=True)
    envs.seed(seed)
    seats.run_training(
        OffPolicyTrainerParams(
            training_collector=collector,
            max_epochs=1,
            epoch_num_steps=steps,
            collection_step_num_env_steps=None,
            collection_step_num_episodes=ENVS,  # whole hands, so that no return is cut short
            batch_size=1024,
            update_step_num_gradient_steps_per_sample=1 / 256,
            verbose=False,
            show_progress=False,
        )
    )
    measure(network.model, rules)


if __name__ == "__main__":
    typer.run(main)
