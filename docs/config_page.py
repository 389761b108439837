"""Write config.md from the settings' descriptions: python docs/config_page.py"""

from pathlib import Path

from euchre_env.learn import Algorithm
from euchre_env.learn.run.config import ALGORITHMS, load_algorithm
from euchre_env.learn.run.placement import marks_of
from euchre_env.learn.settings import Settings, TrainerSettings

_OPENING = """# Config keys

A config is flat YAML of up to 64 KiB. It holds the trainer's keys, its algorithm's, `rules` and any
[house rules](rules.md#house-rules). `rules` is a preset, `four_player` by default, or
[a list](training.md#several-sets-of-rules). Paths start from the working directory.
The last column is for a run that [plays on a GPU](training.md#on-a-gpu).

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
    rows = ["| key | meaning | default | on a GPU |", "|---|---|---|---|"]
    for key, field in model.model_fields.items():
        default = "" if field.default is None else f"`{field.default}`".replace("'", "")
        mark = marks_of(model).get(key) if plays_on_gpu else None
        large = f"`{mark.value}`{' for each hand' * mark.per_hand}" if mark else ""
        rows.append(f"| `{key}` | {field.description} | {default} | {large} |")
    return "\n".join(rows)


if __name__ == "__main__":
    Path(__file__).with_name("config.md").write_text(page(), encoding="utf-8")
