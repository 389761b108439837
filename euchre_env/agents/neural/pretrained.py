"""The networks that come with the package, one for each preset."""

import warnings
from functools import cache
from pathlib import Path

from euchre_env.agents.loading import POLICY_FILE
from euchre_env.agents.neural.encoder import ScoredEncoder
from euchre_env.agents.neural.policy import PolicyAgent, load_policy
from euchre_env.engine.core.state import Array, copy_rows
from euchre_env.engine.rules import HOUSE_RULES, PRESETS, Rules, same_deal
from euchre_env.engine.view import records_of
from euchre_env.engine.view_batch import ViewBatch
from euchre_env.errors import EuchreError, true_or_false
from euchre_env.files import user_path

FOLDER = Path(__file__).parents[1] / "shipped"  # released configs name this path in `start_from`


def load_pretrained(
    rules: Rules, seed: int | None, sample: bool = False, see_score: bool = True
) -> PolicyAgent:
    """Without `see_score`, it is shown every hand as if at 0-0."""
    trained = nearest_preset(rules)
    if _differences(trained, rules):
        warnings.warn(
            f"pretrained was trained for {trained}, and is playing {rules}.", stacklevel=1
        )
    network = load_policy(shipped_file(rules), trained, seed).forward
    encoder = ScoredEncoder if true_or_false("see_score", see_score) else _BlindEncoder
    return PolicyAgent(rules, seed, encoder(rules), network, sample)


def policy_file(name: str, rules: Rules) -> Path:
    """The file for `pretrained`, a run's folder or a path, whether or not it exists."""
    if name.lower() == "pretrained":
        return shipped_file(rules)
    path = user_path(name)
    return path / POLICY_FILE if path.is_dir() else path


def shipped_file(rules: Rules) -> Path:
    return FOLDER / f"{nearest_preset(rules).name}.safetensors"


@cache
def nearest_preset(rules: Rules) -> Rules:
    """House rules can bring a game nearer to another preset than to the one it is named after."""
    presets = [preset for preset in map(Rules.preset, PRESETS) if same_deal(preset, rules)]
    if not presets:
        raise EuchreError(
            f"No shipped network can read the deck of {rules}. "
            f"Train one, and name its folder: euchre train --set rules={rules}"
        )
    return min(presets, key=lambda preset: (_differences(preset, rules), preset.name != rules.name))


def _differences(first: Rules, second: Rules) -> int:
    return sum(getattr(first, keyword) != getattr(second, keyword) for keyword in HOUSE_RULES)


class _BlindEncoder(ScoredEncoder):
    def encode(self, views: ViewBatch) -> tuple[Array, Array]:
        records = copy_rows(records_of(views), slice(None))
        records["score"] = 0
        return super().encode(ViewBatch(views.rules, records))
