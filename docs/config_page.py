"""Write config.md from the settings' descriptions: python docs/config_page.py"""

from pathlib import Path

from euchre_env.learn import Algorithm
from euchre_env.learn.run.config import ALGORITHMS, load_algorithm
from euchre_env.learn.settings import OnGpu, Refining, Settings, TrainerSettings, marks_of

_OPENING = """# Config keys

A config is flat YAML of up to 64 KiB. It holds the trainer's keys, its algorithm's, `rules` and any
[house rules](rules.md#house-rules). `rules` is a preset, `four_player` by default, or
[a list](training.md#several-sets-of-rules). Paths start from the working directory.
A default "on a GPU" is for a run that [plays there](training.md#on-a-gpu).

<!-- docs/config_page.py writes this page. -->"""


def page() -> str:
    parts = [_OPENING, "## The trainer", _keys(TrainerSettings)]
    for name in ALGORITHMS:
        parts += [f"## {name}", _own(algorithm := load_algorithm(name))]
        parts.append(_keys(algorithm.Settings, algorithm.collect is Algorithm.collect))
    return "\n\n".join(parts) + "\n"


def _own(algorithm: type[Algorithm]) -> str:
    """Its defaults for the trainer's keys."""
    pairs = ", ".join(f"`{key}: {value}`" for key, value in algorithm.defaults.items())
    on_gpu = f"On a GPU, a batch is up to {algorithm.gpu_batch_hands:,} hands."
    place = on_gpu if algorithm.collect is Algorithm.collect else "It plays on the CPU."
    return f"Its own defaults are {pairs}. {place}" if pairs else place


def _keys(model: type[Settings], plays_on_gpu: bool = True) -> str:
    rows = ["| key | meaning | default |", "|---|---|---|"]
    on_gpu, refining = marks_of(model, OnGpu), marks_of(model, Refining)
    for key, field in model.model_fields.items():
        defaults = [] if field.default is None else [f"`{field.default}`".replace("'", "")]
        if plays_on_gpu and (mark := on_gpu.get(key)):
            defaults.append(f"on a GPU `{mark.value}`{' for each hand' * mark.per_hand}")
        if key in refining:
            defaults.append(f"with `start_from` `{refining[key].value}`")
        meaning = " ".join(str(field.description).split())
        rows.append(f"| `{key}` | {meaning} | {'; '.join(defaults)} |")
    return "\n".join(rows)


if __name__ == "__main__":
    Path(__file__).with_name("config.md").write_text(page(), encoding="utf-8")
