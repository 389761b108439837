"""Decisions learned from each second."""

import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

import gymnasium
import torch

from euchre_env.bench.timing import Figure, Stopwatch, Trial, Work
from euchre_env.envs import ENV_ID
from euchre_env.learn.run.launch import train

HIDDEN = [64, 64]  # MaskablePPO's default, for both its policy and its critic
_UNIT = "decisions/s"


def ppo(watch: Stopwatch) -> Iterator[Figure]:
    """Each trainer with the same layers, on one core. Ours learns from every decision too."""
    theirs = watch.rate(_updates(maskable_ppo())) if find_spec("sb3_contrib") else None
    ours = _self_play(watch, processes=1, hidden=HIDDEN, learn_share=1)
    yield watch.compare("PPO", _UNIT, ours, "MaskablePPO", theirs)


def ranks(watch: Stopwatch) -> Iterator[Figure]:
    one, two = (_self_play(watch, processes=processes) for processes in (1, 2))
    yield watch.compare("PPO, two ranks", _UNIT, two, "one rank", one)


def _self_play(watch: Stopwatch, **settings: Any) -> Trial:
    """Runs that spend next to nothing on evaluating themselves."""
    brief = {"rules": "standard", "baselines": "random", "eval_deals": 8, "final_deals": 2}
    minutes = 5 * watch.seconds / 60  # an update takes a while, so a trial needs longer

    def trial() -> float:
        with tempfile.TemporaryDirectory() as folder:
            report = train(
                brief | settings, run_dir=folder, minutes=minutes, device="cpu", quiet=True
            )
        return report["decisions"] / report["seconds"]

    trial()
    return trial


def maskable_ppo() -> Any:
    """Against `heuristic`, on one core, with batches like ours and the native vector environment.

    Its defaults, one game and ten passes in minibatches of 64, are many times slower.
    """
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.logger import Logger

    from euchre_env.envs.sb3 import SB3VecEnv

    torch.set_num_threads(1)
    envs = gymnasium.make_vec(ENV_ID, 1024, rules="standard", episode="hand", idle_mask="pass")
    batches: dict[str, Any] = {"n_steps": 8, "batch_size": 1024, "n_epochs": 1}
    learning: dict[str, Any] = {"learning_rate": 2e-3, "gamma": 1, "ent_coef": 0.05}
    peer = MaskablePPO("MlpPolicy", SB3VecEnv(envs, 0), seed=0, device="cpu", **batches, **learning)
    peer.set_logger(Logger(None, []))  # its own leaves a folder behind at every `learn`
    return peer


def _updates(model: Any) -> Work:
    def one_update() -> int:
        model.learn(model.n_steps, reset_num_timesteps=False)
        return model.n_steps * model.n_envs

    return one_update
