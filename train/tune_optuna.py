"""Tune a config with Optuna, and stop the trials that fall behind.

python train/tune_optuna.py --config configs/ppo.yaml --trials 20 --hands 200000
"""

import argparse
from functools import partial
from typing import Any

import optuna

from euchre_env.learn import train


def objective(config: str, hands: int, trial: optuna.Trial) -> float:
    def keep_going(news: dict[str, Any]) -> bool:
        # With a budget in hands, every trial's curve has its points at the same places.
        for step, point in list(enumerate(news["curve"]))[len(reported) :]:
            reported.append(point["heuristic"]["points_per_hand"])
            trial.report(reported[-1], step)
        return not trial.should_prune()

    reported: list[float] = []
    report = train(
        config,
        quiet=True,
        callback=keep_going,
        hands=hands,
        processes=1,
        seed=trial.number,
        baselines="heuristic",
        final_deals=2,  # the report's deals are kept for the settings that win
        learning_rate=trial.suggest_float("learning_rate", 3e-4, 1e-2, log=True),
        gae_lambda=trial.suggest_float("gae_lambda", 0.3, 1),
    )
    if not report["complete"]:
        raise optuna.TrialPruned
    return report["curve"][-1]["heuristic"]["points_per_hand"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", default="configs/ppo.yaml")
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--hands", type=int, default=200_000)
    options = parser.parse_args()

    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(seed=0),
        pruner=optuna.pruners.MedianPruner(n_startup_trials=2, n_warmup_steps=4),
    )
    study.optimize(partial(objective, options.config, options.hands), options.trials)
    best = " ".join(f"{key}={value:.3g}" for key, value in study.best_params.items())
    print(f"Best: {best}\nThe best of many is partly luck. Measure it over new seeds with a sweep.")
