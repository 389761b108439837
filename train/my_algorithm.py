"""A whole algorithm in one file: REINFORCE, with a baseline that sees every hand.

    python train/my_algorithm.py
    python train/selfplay.py --set algorithm=train/my_algorithm.py:Reinforce \
        rules=standard learning_rate=3e-4 minutes=1

The kit plays the hands, and evaluates, logs, checkpoints and resumes. The second command trains a
wider network, which can collapse to one bid unless its learning rate is lower.
"""

import torch
from pydantic import Field
from torch import Tensor

from euchre_env.learn import Algorithm, Rollout, Settings, Setup, masked_log_softmax, train


class ReinforceSettings(Settings):
    """Each of these becomes a config key, checked like any other."""

    learning_rate: float = Field(default=1e-3, gt=0)
    entropy: float = Field(default=0.4, ge=0)


class Reinforce(Algorithm):
    Settings = ReinforceSettings
    uses_hidden_cards = True  # fills rollout.critic_features, which only the baseline may read

    def __init__(self, setup: Setup, settings: ReinforceSettings) -> None:
        super().__init__(setup, settings)  # makes self.policy
        self.baseline = setup.new_critic(hidden=[32])
        parameters = [*self.policy.parameters(), *self.baseline.parameters()]
        self.optimiser = torch.optim.Adam(parameters, lr=settings.learning_rate)

    # The inherited `act` draws moves from the policy. Override it to explore in another way.

    def update(self, rollout: Rollout, progress: float) -> dict[str, Tensor]:
        for rows in rollout.minibatches(1024):
            features = rollout.features[rows]
            log_probs = masked_log_softmax(self.policy(features), rollout.mask[rows])
            chosen = log_probs.gather(1, rollout.action[rows, None])[:, 0]
            entropy = -(log_probs.softmax(1) * log_probs).sum(1).mean()

            # Column 0 is the team of the seat that decided.
            expected = self.baseline(torch.cat([features, rollout.critic_features[rows]], 1))
            surprise = (rollout.rewards[rows] - expected)[:, 0]
            policy_loss = -(chosen * surprise.detach()).mean()
            value_loss = surprise.square().mean()

            bonus = self.settings.entropy * (1 - progress) * entropy
            self.optimiser.zero_grad()
            (policy_loss + value_loss - bonus).backward()
            self.optimiser.step()
        return {"policy_loss": policy_loss, "value_loss": value_loss, "entropy": entropy}


if __name__ == "__main__":
    report = train(
        algorithm=f"{__file__}:Reinforce",
        rules="standard",
        minutes=0.5,
        hidden=[64, 64],
        batch_hands=128,
    )
    for name, result in report["results"].items():
        print(f"against {name}: {result['points_per_hand']:+.3f} ± {result['ci95']:.3f}")
