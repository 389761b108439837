"""The networks that come with the package, one for each preset."""

import warnings
from pathlib import Path

from euchre_env.agents.encoder import ScoredEncoder
from euchre_env.agents.policy import PolicyAgent, load_policy
from euchre_env.engine.rules import HOUSE_RULES, PRESETS, Rules
from euchre_env.engine.state import Array
from euchre_env.engine.view import ViewBatch, records_of
from euchre_env.errors import true_or_false

FOLDER = Path(__file__).with_name("shipped")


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


def shipped_file(rules: Rules) -> Path:
    return FOLDER / f"{nearest_preset(rules).name}.safetensors"


def nearest_preset(rules: Rules) -> Rules:
    """House rules can bring a game nearer to another preset than to the one it is named after."""
    presets = [Rules.preset(name) for name in PRESETS if PRESETS[name][0] == rules.seats]
    return min(presets, key=lambda preset: (_differences(preset, rules), preset.name != rules.name))


def _differences(first: Rules, second: Rules) -> int:
    return sum(getattr(first, keyword) != getattr(second, keyword) for keyword in HOUSE_RULES)


class _BlindEncoder(ScoredEncoder):
    def encode(self, views: ViewBatch) -> tuple[Array, Array]:
        records = records_of(views).copy()
        records["score"] = 0
        return super().encode(ViewBatch(views.rules, records))
