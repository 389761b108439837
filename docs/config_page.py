"""Write config.md from the settings' descriptions: python docs/config_page.py"""

from pathlib import Path

from euchre_env.learn import Algorithm
from euchre_env.learn.run.config import ALGORITHMS, load_algorithm
from euchre_env.learn.settings import OnGpu, Refining, Settings, TrainerSettings, marks_of

Row = tuple[str, str]  # a key's meaning and its defaults
_OPENING = """# Config keys

A config is flat YAML of up to 64 KiB. It holds the trainer's keys, its algorithm's, `rules` and any
[house rules](rules.md#house-rules). `rules` is a preset, `four_player` by default, or
[a list](training.md#several-sets-of-rules). Paths start from the working directory.
A default marked "GPU" is for a run that [plays there](training.md#on-a-gpu), and one marked
"refining" is for a run with `start_from`.

<!-- docs/config_page.py writes this page. -->"""


def page() -> str:
    parts, explained = (
        [_OPENING, "## The trainer", _table(_keys(TrainerSettings))],
        dict[str, Row](),
    )
    for name in ALGORITHMS:
        algorithm = load_algorithm(name)
        keys = _keys(algorithm.Settings, algorithm.collect is Algorithm.collect)
        shared = [key for key in keys if key in explained and keys[key][0] == explained[key][0]]
        own = {key: row for key, row in keys.items() if key not in shared}
        explained = own | explained
        notes = [_place(algorithm)]
        if alike := [f"`{key}`" for key in shared if keys[key] == explained[key]]:
            notes.append(f"It also has {', '.join(alike)}.")
        changed = {key: f"`{value}`" for key, value in algorithm.defaults.items()}
        changed |= {key: keys[key][1] for key in shared if keys[key] != explained[key]}
        if pairs := ", ".join(f"`{key}` ({value})" for key, value in changed.items()):
            notes.append(f"Its own defaults are {pairs}.")
        parts += [f"## {name}", " ".join(notes), _table(own)]
    return "\n\n".join(parts) + "\n"


def _place(algorithm: type[Algorithm]) -> str:
    on_gpu = f"On a GPU, a batch is up to {algorithm.gpu_batch_hands:,} hands."
    return on_gpu if algorithm.collect is Algorithm.collect else "It plays on the CPU."


def _keys(model: type[Settings], plays_on_gpu: bool = True) -> dict[str, Row]:
    rows, on_gpu, refining = {}, marks_of(model, OnGpu), marks_of(model, Refining)
    for key, field in model.model_fields.items():
        defaults = [] if field.default is None else [f"`{field.default}`".replace("'", "")]
        if plays_on_gpu and (mark := on_gpu.get(key)):
            defaults.append(f"GPU `{mark.value}`{' times `batch_hands`' * mark.per_hand}")
        if key in refining:
            defaults.append(f"refining `{refining[key].value}`")
        rows[key] = " ".join(str(field.description).split()), "; ".join(defaults)
    return rows


def _table(keys: dict[str, Row]) -> str:
    rows = (f"| `{key}` | {meaning} | {default} |" for key, (meaning, default) in keys.items())
    return "\n".join(["| key | meaning | default |", "|---|---|---|", *rows])


if __name__ == "__main__":
    Path(__file__).with_name("config.md").write_text(page(), encoding="utf-8")
