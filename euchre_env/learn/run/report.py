"""How a run ends: its strength against every baseline, and a picture of how it got there."""

from pathlib import Path
from typing import Any

import numpy as np

from euchre_env import __version__
from euchre_env.arena.result import AgentSummary
from euchre_env.files import replacing
from euchre_env.learn.learner import Learner
from euchre_env.learn.run.config import TrainerSettings
from euchre_env.learn.run.folder import RunFolder, Tally
from euchre_env.learn.run.monitor import FINAL_SEED, against

FORMAT_VERSION = 1


def write_report(learner: Learner, tally: Tally, folder: RunFolder, ranks: int) -> dict[str, Any]:
    config = learner.config
    results = {
        baseline: against(learner, baseline, config.trainer.final_deals, FINAL_SEED).to_json()
        for baseline in config.trainer.baselines
    }
    for result in results.values():
        result["agents"][0]["name"] = _measured_agent(config.trainer, folder.policy)
    report = {
        "format": FORMAT_VERSION,
        "version": __version__,
        "run_dir": str(folder.path),
        "policy": str(folder.policy),
        "config": config.flat(),
        "device": str(learner.device),
        "processes": ranks,
        "hands": tally.hands,
        "decisions": tally.decisions,
        "seconds": tally.seconds,
        "results": results,
        "curve": tally.curve,
    }
    folder.write_report(report)
    labels = {name: label_of(result["agents"][1]) for name, result in results.items()}
    title = f"{config.trainer.algorithm.rpartition(':')[2]} on {config.rules}"
    _plot_curve(tally.curve, labels, title, folder.path / "learning_curve.png")
    return report


def label_of(agent: dict[str, Any]) -> str:
    """The name in a result's JSON, as every report shows it."""
    return AgentSummary(**agent).label


def _measured_agent(settings: TrainerSettings, policy: Path) -> str:
    if settings.learn == "all":
        return str(policy)
    bid, play = (policy, settings.rest) if settings.learn == "bidding" else (settings.rest, policy)
    return f"split:bid=({bid}),play=({play})"


def _plot_curve(
    curve: list[dict[str, Any]], baselines: dict[str, str], title: str, path: Path
) -> None:
    from matplotlib.figure import Figure  # slow to import, and needed only now

    figure = Figure(figsize=(2 + 3 * len(baselines), 3.6), layout="constrained")
    figure.suptitle(f"{title}, with 95% intervals", parse_math=False)
    minutes = [point["seconds"] / 60 for point in curve]
    for axes, baseline in zip(
        figure.subplots(1, len(baselines), squeeze=False)[0], baselines, strict=True
    ):
        means, widths = np.array([list(point[baseline].values()) for point in curve]).T
        axes.plot(minutes, means, marker=".")
        axes.fill_between(minutes, means - widths, means + widths, alpha=0.25)
        axes.axhline(0, color="grey", linewidth=0.8)
        axes.set_title(f"against {baselines[baseline]}", parse_math=False)
        axes.set(xlabel="minutes", ylabel="points a hand")
    with replacing(path) as partial:
        figure.savefig(partial, dpi=120)
