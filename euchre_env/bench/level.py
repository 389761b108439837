"""How soon an agent trained from nothing is level with `heuristic`, and how far past it gets."""

import tempfile
import time
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from euchre_env.agents.base import Agent
from euchre_env.arena.evaluation import evaluate
from euchre_env.bench.timing import Figure, Spread, Stopwatch
from euchre_env.bench.training import maskable_ppo, short_run
from euchre_env.engine.core.state import Array
from euchre_env.engine.view_batch import ViewBatch
from euchre_env.learn.run.launch import train

# As in configs/smoke.yaml.
SMALL = {
    "hidden": [64, 64],
    "batch_hands": 128,
    "minibatch": 1024,
    "learn_share": 1,
    "gae_lambda": 0.5,
}
BUDGETS = (5, 7.5, 10, 15, 20, 30, 60, 120)
PEER_SECONDS = 600
DEALS, SEED = 20_000, 3_000_001
STRENGTH_MINUTES, STRENGTH_DEALS = 5, 200_000


def level(watch: Stopwatch) -> Iterator[Figure]:
    """Schedules depend on the budget, so each budget is a run of its own."""
    seconds = Spread.of([_seconds_until_level(seed) for seed in range(3)])
    yield Figure("PPO until level with heuristic, 3 seeds", "s", seconds)
    if find_spec("sb3_contrib"):
        model, started = maskable_ppo(), time.perf_counter()
        while time.perf_counter() - started < PEER_SECONDS:
            model.learn(model.n_steps, reset_num_timesteps=False)
        mean, ci95 = evaluate(lambda: _Peer(model), rules="standard", deals=DEALS, seed=SEED).points
        assert ci95 is not None
        points = Spread(mean, mean - ci95, mean + ci95)
        yield Figure("MaskablePPO against heuristic after 10 minutes", "points a hand, 95%", points)


def strength(watch: Stopwatch) -> Iterator[Figure]:
    """The main job for half of its usual time, with a seed for each repeat."""
    points = Spread.of([_points_after_training(seed) for seed in range(watch.repeats)])
    work = f"PPO against heuristic after {STRENGTH_MINUTES} minutes, over seeds"
    yield Figure(work, "points a hand", points)


def _points_after_training(seed: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        budget = {"minutes": STRENGTH_MINUTES, "processes": 2, "final_deals": 2}
        report = train(budget, seed=seed, run_dir=folder, quiet=True)
        result = evaluate(report["policy"], deals=STRENGTH_DEALS, seed=SEED, workers=2)
    return result.points_per_hand


def _seconds_until_level(seed: int) -> float:
    for seconds in BUDGETS:
        with tempfile.TemporaryDirectory() as folder:
            report = short_run(folder, seed=seed, minutes=seconds / 60, processes=2, **SMALL)
            result = evaluate(report["policy"], rules="standard", deals=DEALS, seed=SEED)
        if result.points_per_hand >= 0:
            return report["seconds"]
    return float("inf")


class _Peer(Agent):
    def __init__(self, model: Any) -> None:
        super().__init__("standard")
        self.model = model

    def act_batch(self, views: ViewBatch) -> Array:
        masks = views.action_mask() == 1
        return self.model.predict(views.observation(), action_masks=masks, deterministic=True)[0]
