"""TorchRL's PPO, by self-play on the Parallel environment. It needs the `torchrl` extra."""

import torch
import typer
from outside import Against, measure
from tensordict.nn import TensorDictModule
from torchrl.envs import PettingZooWrapper
from torchrl.envs.utils import ExplorationType, set_exploration_type
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from euchre_env.envs import parallel_env, with_encoder

HORIZON, MINIBATCH, EPOCHS = 1024, 256, 4
FEATURES = "observation", "observation"


def main(
    steps: int = 20_000, rules: str = "standard", opponent: str = "self", seed: int = 0
) -> None:
    """Train one network in every seat, or only in one team's, then measure it."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    # TorchRL draws an action for every seat at every step, so an idle seat needs one to draw.
    table = with_encoder(parallel_env(rules, episode="hand", idle_mask="pass"))
    if opponent != "self":
        table.aec = Against(table.aec, opponent, seed)
    seats = {"seats": table.possible_agents}
    env = PettingZooWrapper(table, group_map=seats, use_mask=True, seed=seed)

    inputs = table.observation_space("player_0")["observation"].shape[0]
    network = MLP(inputs, table.action_space("player_0").n, num_cells=[128, 128])
    actor = ProbabilisticActor(
        TensorDictModule(network, [FEATURES], ["logits"]),
        {"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    every_seat = TensorDictModule(actor, ["seats"], ["seats"])
    critic = ValueOperator(MLP(inputs, 1, num_cells=[128]), [FEATURES])
    add_advantages = GAE(gamma=1.0, lmbda=0.95, value_network=critic)
    ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.05)
    optimiser = torch.optim.Adam(ppo.parameters(), lr=2e-3)

    for _ in range(-(-steps // HORIZON)):
        with torch.no_grad(), set_exploration_type(ExplorationType.RANDOM):
            played = env.rollout(HORIZON, every_seat, break_when_any_done=False)
            # Each seat's steps are a trajectory of its own, with its own reward.
            by_seat = played["seats"].set("next", played["next", "seats"]).transpose(0, 1)
            batch = add_advantages(by_seat.contiguous().refine_names(None, "time")).reshape(-1)
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(batch)).split(MINIBATCH):
                losses = ppo(batch[rows])
                optimiser.zero_grad()
                (
                    losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]
                ).backward()
                optimiser.step()
    measure(network, rules)


if __name__ == "__main__":
    typer.run(main)
