"""Write config.md from the settings' descriptions: python docs/config_page.py"""

from pathlib import Path

from euchre_env.learn.run.config import ALGORITHMS, load_algorithm
from euchre_env.learn.settings import Settings, TrainerSettings

_OPENING = """# Config keys

A config is flat YAML of up to 64 KiB. It holds the trainer's keys, its algorithm's, `rules` and any
[house rules](rules.md#house-rules). `rules` is a preset, `four_player` by default, or
[a list](training.md#several-sets-of-rules). Paths start from the working directory.

<!-- docs/config_page.py writes this page. -->"""


def page() -> str:
    parts = [_OPENING, "## The trainer", _keys(TrainerSettings)]
    for name in ALGORITHMS:
        parts += [f"## {name}", _keys(load_algorithm(name).Settings)]
    return "\n\n".join(parts) + "\n"


def _keys(model: type[Settings]) -> str:
    rows = ["| key | meaning | default |", "|---|---|---|"]
    for key, field in model.model_fields.items():
        default = "" if field.default is None else f"`{field.default}`".replace("'", "")
        rows.append(f"| `{key}` | {field.description} | {default} |")
    return "\n".join(rows)


if __name__ == "__main__":
    Path(__file__).with_name("config.md").write_text(page(), encoding="utf-8")
