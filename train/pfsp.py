"""Prioritised fictitious self-play (Vinyals et al., 2019): meet the hardest opponents most often.

python train/pfsp.py
"""

from torch import Tensor

from euchre_env.learn import Rollout, Settings, Setup, train
from euchre_env.learn.algorithms import PPO


class PFSP(PPO):
    def __init__(self, setup: Setup, settings: Settings) -> None:
        super().__init__(setup, settings)
        self.win_rates = dict.fromkeys(setup.opponents, 0.5)

    def update(self, rollout: Rollout, progress: float) -> dict[str, Tensor]:
        is_last = rollout.successors() < 0  # one decision of each episode
        opponents, won = rollout.seated[is_last, 1], rollout.rewards[is_last, 0] > 0
        for name, rate in self.win_rates.items():
            if len(results := won[opponents == rollout.agents.index(name)]):
                self.win_rates[name] = rate + 0.1 * (results.float().mean().item() - rate)
            self.setup.opponents[name] = (1 - self.win_rates[name]) ** 2 + 0.01
        return super().update(rollout, progress)


if __name__ == "__main__":
    opponents = ["random", "simple", "heuristic", "past"]
    report = train(algorithm=f"{__file__}:PFSP", opponents=opponents, rules="standard", minutes=1)
    for name, result in report["results"].items():
        print(f"against {name}: {result['points_per_hand']:+.3f} ± {result['ci95']:.3f}")
