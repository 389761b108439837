"""TorchRL's PPO on the Gymnasium environment. It needs the `torchrl` extra."""

from typing import Any

import gymnasium
import numpy as np
import torch
import typer
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.envs import GymWrapper, SerialEnv
from torchrl.envs.utils import ExplorationType, set_exploration_type
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from euchre_env import Rules, ViewBatch
from euchre_env.agents import Agent
from euchre_env.arena import evaluate

ENVS, HORIZON, MINIBATCH, EPOCHS = 8, 128, 256, 4


class WithMask(gymnasium.ObservationWrapper):
    """Each entry of a dict observation becomes a key of TorchRL's TensorDict."""

    def __init__(self, env: gymnasium.Env) -> None:
        super().__init__(env)
        features = gymnasium.spaces.Box(0, 1, env.observation_space.shape, np.float32)
        mask = gymnasium.spaces.Box(0, 1, (39,), np.bool_)  # type: ignore[arg-type]
        self.observation_space = gymnasium.spaces.Dict(observation=features, mask=mask)

    def observation(self, observation: np.ndarray) -> dict[str, Any]:
        mask = self.get_wrapper_attr("action_masks")()
        return {"observation": observation.astype(np.float32), "mask": mask}


class ActorAgent(Agent):
    def __init__(self, rules: Rules, actor: ProbabilisticActor) -> None:
        super().__init__(rules)
        self.actor = actor

    def act_batch(self, views: ViewBatch) -> np.ndarray:
        seen = {
            "observation": views.observation().astype(np.float32),
            "mask": views.action_mask() == 1,
        }
        with torch.no_grad(), set_exploration_type(ExplorationType.MODE):
            return self.actor(TensorDict(seen, len(views)))["action"].numpy()


def main(
    steps: int = 20_000, rules: str = "standard", opponent: str = "random", seed: int = 0
) -> None:
    """Train one seat, then play a team of its copies against each baseline."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)

    def make_env() -> GymWrapper:
        env = gymnasium.make(
            "euchre_env.envs:Euchre-v0", rules=rules, opponent=opponent, episode="hand"
        )
        return GymWrapper(WithMask(env), categorical_action_encoding=True)

    envs = SerialEnv(ENVS, make_env)
    envs.set_seed(seed)
    inputs = envs.observation_spec["observation"].shape[-1]
    logits = TensorDictModule(MLP(inputs, 39, num_cells=[64, 64]), ["observation"], ["logits"])
    actor = ProbabilisticActor(
        logits, ["logits", "mask"], distribution_class=MaskedCategorical, return_log_prob=True
    )
    critic = ValueOperator(MLP(inputs, 1, num_cells=[64, 64]))
    add_advantages = GAE(gamma=1.0, lmbda=0.95, value_network=critic)
    ppo = ClipPPOLoss(actor, critic, entropy_bonus=False)
    optimiser = torch.optim.Adam(ppo.parameters(), lr=2e-3)

    for _ in range(-(-steps // (ENVS * HORIZON))):
        with torch.no_grad(), set_exploration_type(ExplorationType.RANDOM):
            batch = add_advantages(envs.rollout(HORIZON, actor, break_when_any_done=False)).reshape(
                -1
            )
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(batch)).split(MINIBATCH):
                losses = ppo(batch[rows])
                optimiser.zero_grad()
                (losses["loss_objective"] + losses["loss_critic"]).backward()
                optimiser.step()

    def torchrl_ppo(rules: Rules) -> Agent:
        return ActorAgent(rules, actor)

    for baseline in "random", "heuristic":
        print(evaluate(torchrl_ppo, baseline, rules, deals=2000))


if __name__ == "__main__":
    typer.run(main)
