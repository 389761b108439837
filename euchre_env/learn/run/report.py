"""How a run ends: its strength against every baseline, and a picture of how it got there."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from euchre_env import __version__
from euchre_env.agents.loading import names_code
from euchre_env.arena.result import label_of
from euchre_env.learn.run.folder import BY_DEAL_FILE, REPORT_FILE, RunFolder
from euchre_env.learn.run.monitor import FINAL_SEED, against
from euchre_env.learn.settings import TrainerSettings
from euchre_env.learn.trainer import Trainer
from euchre_env.support.files import replacing, write_json
from euchre_env.support.hashing import file_hash
from euchre_env.support.migrations import FORMATS

STYLES = {"likeliest": "playing its likeliest move", "sampled": "sampling its moves"}


def write_report(trainer: Trainer, folder: RunFolder) -> dict[str, Any]:
    learner, state, config = trainer.learner, trainer.state, trainer.learner.config
    by_rules: dict[str, dict[str, Any]] = {}
    name = _measured_agent(config.trainer, folder.policy)
    for rules, baseline in product(dict.fromkeys(config.rule_sets), config.trainer.baselines):
        result = against(learner, baseline, config.trainer.final_deals, FINAL_SEED, rules)
        by_rules.setdefault(str(rules), {})[baseline] = fields = result.to_json()
        fields["agents"][0].update(name=name, identity=file_hash(folder.policy))
        if (rules, baseline) == (config.rules, config.trainer.baselines[-1]):
            with replacing(folder.path / BY_DEAL_FILE) as partial:
                np.save(partial, result.points_by_deal.astype(np.float32))
    results = by_rules[str(config.rules)]
    report = {
        "format": FORMATS["report"],
        "version": __version__,
        "run_dir": str(folder.path),
        "policy": str(folder.policy),
        "config": learner.chosen(),
        "identity": trainer.identity,
        "device": str(learner.device),
        "played_on": str(learner.place),
        "processes": trainer.group.size,
        "hands": state.hands,
        "decisions": state.decisions or None,  # an algorithm with its own games may not count them
        "seconds": state.seconds,
        "complete": trainer.progress == 1,
        "eval_policy": config.trainer.eval_policy,
        "results": results,
        **({"by_rules": by_rules} if len(by_rules) > 1 else {}),
        "exploitability": state.curve[-1].get("exploitability"),
        "curve": state.curve,
    }
    labels = {name: label_of(result["agents"][1]) for name, result in results.items()}
    title = f"{config.trainer.algorithm.rpartition(':')[2]} on {config.rules}"
    title += f", {STYLES[config.trainer.eval_policy]}"
    _plot_curve(state.curve, labels, title, folder.path / "learning_curve.png")
    write_json(folder.path / REPORT_FILE, report)  # last, as it marks the run as finished
    return report


def _measured_agent(settings: TrainerSettings, policy: Path) -> str:
    options = [
        f"{key}={v}" for key in ("network", "encoder") if ":" in (v := getattr(settings, key))
    ]
    options += [f"rest=({settings.rest})"] * (settings.learn != "all" and names_code(settings.rest))
    return f"{policy}:{','.join(options)}" if options else str(policy)


def _plot_curve(
    curve: list[dict[str, Any]], baselines: dict[str, str], title: str, path: Path
) -> None:
    from matplotlib.figure import Figure  # slow to import, and needed only now

    exact = [(p["seconds"] / 60, p["exploitability"]) for p in curve if "exploitability" in p]
    count = len(baselines) + bool(exact)
    figure = Figure(figsize=(3 + 3 * count, 3.6), layout="constrained")
    figure.suptitle(f"{title}, with 95% intervals", parse_math=False)
    panels = figure.subplots(1, count, squeeze=False)[0]
    if exact:
        panels[-1].semilogy(*zip(*exact, strict=True), marker=".")
        panels[-1].set(title="exact exploitability", xlabel="minutes", ylabel="points a hand")
    minutes = [point["seconds"] / 60 for point in curve]
    for axes, baseline in zip(panels, baselines, strict=False):
        means, widths = np.array([list(point[baseline].values()) for point in curve], float).T
        axes.plot(minutes, means, marker=".")
        axes.fill_between(minutes, means - widths, means + widths, alpha=0.25)
        axes.axhline(0, color="grey", linewidth=0.8)
        axes.set_title(f"against {baselines[baseline]}", parse_math=False)
        axes.set(xlabel="minutes", ylabel="points a hand")
    with replacing(path) as partial:
        figure.savefig(partial, dpi=120)
