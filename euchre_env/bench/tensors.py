"""Games as tensors: `TensorEnv` on the CPU, and everything that uses a GPU."""

import tempfile
import time
from collections.abc import Iterator

import torch

from euchre_env.arena.evaluation import evaluate
from euchre_env.bench.timing import Figure, Spread, Stopwatch, Work
from euchre_env.engine import Rules
from euchre_env.engine.rules import PRESETS
from euchre_env.errors import EuchreError
from euchre_env.learn.run.devices import choose_device
from euchre_env.learn.run.launch import train
from euchre_env.learn.tensor.env import TensorEnv
from euchre_env.learn.tensor.games import obstacle, plays_as_the_cpu

GPU_GAMES, MINUTES, DEALS, SEED = 2**17, 1.5, 100_000, 3_000_001
_UNIT = "decisions/s"
_HOUSE = ["standard:bidding=open", "four_player:canadian_loner=true", "standard:deck=akqjt987"]


def tensor(watch: Stopwatch) -> Iterator[Figure]:
    torch.set_num_threads(1)
    for encoder in "relative", "history":
        yield watch.compare(
            f"TensorEnv, {encoder}", _UNIT, watch.rate(_steps("cpu", 4096, encoder))
        )


def gpu(watch: Stopwatch) -> Iterator[Figure]:
    """Check it, time it alone, and then run the main job with a stop in the middle."""
    device = choose_device("cuda")
    if reason := obstacle(device):
        raise EuchreError(f"The GPU cannot step the games, as {reason}.")
    cases = [([name], "odds" if name == "two_player" else "history") for name in PRESETS]
    for names, encoder in *cases, (_HOUSE, "rules"):
        if not plays_as_the_cpu(device, [*map(Rules.parse, names)], encoder, 4096):
            raise EuchreError(f"The GPU's games of {names} differ from the CPU's. Report this.")
    card = torch.cuda.get_device_name(device)
    yield watch.compare(f"TensorEnv on {card}", _UNIT, watch.rate(_steps("cuda", GPU_GAMES)))

    torch.cuda.reset_peak_memory_stats(device)
    with tempfile.TemporaryDirectory() as folder:
        run = {"run_dir": folder, "device": "cuda", "minutes": MINUTES}
        started = time.perf_counter()
        train(run, callback=lambda news: news["progress"] < 0.5, final_deals=2)
        report = train(run, resume=True, final_deals=20_000)
        outside = time.perf_counter() - started - report["seconds"]
        lead, ci95 = evaluate(folder, "pretrained:version=3", deals=DEALS, seed=SEED).points
    assert ci95 is not None
    yield Figure("ppo.yaml", "hands/s", Spread.of([report["hands"] / report["seconds"]]))
    yield Figure("its memory", "GB", Spread.of([torch.cuda.max_memory_allocated(device) / 1e9]))
    yield Figure("its two starts and its report", "s", Spread.of([outside]))
    work = f"its lead on pretrained:version=3 after {MINUTES} minutes"
    yield Figure(work, "points a hand, 95%", Spread(lead, lead - ci95, lead + ci95))


def _steps(device: str, games: int, encoder: str = "history", steps: int = 50) -> Work:
    """It replays random moves that were recorded beforehand, so only the environment is timed."""
    envs, moves = TensorEnv("standard", games, encoder, device=device), []
    batch = envs.reset(seed=0)
    for _ in range(steps):
        moves.append(batch.mask.float().multinomial(1))
        batch = envs.step(moves[-1])

    def replay() -> int:
        envs.reset(seed=0)
        for outputs in moves:
            batch = envs.step(outputs)
        batch.terminated.any().item()  # so that a GPU has finished
        return games * steps

    return replay
