"""Partners that an agent has never met: small networks from runs of their own, and mixes of them.

A suite pins their moves, so they never change.
"""

from typing import Any

from euchre_env.agents.composite import MixAgent
from euchre_env.agents.neural.policy import PolicyAgent, load_policy
from euchre_env.agents.neural.shipped import FOLDER
from euchre_env.agents.neural.weights import read_policy
from euchre_env.engine import Rules
from euchre_env.engine.rules import same_deal
from euchre_env.errors import EuchreError, one_of, whole_number

RUNS = {path.stem: path for path in sorted(FOLDER.glob("partners/*.safetensors"))}
_STANDARD = Rules.preset("standard")

# For training. No partner of a suite has any of these habits at the same strength.
_HABITS = (
    *("timid=0.5", "timid=1,saves_aces=2", "timid=1,often_alone=2", "timid=2"),
    *("timid=2,careless=1", "timid=4,leads_trump=2", "timid=4,signals=2"),
    *("bold=0.5", "bold=0.5,signals=4", "bold=1,seldom_alone=2", "bold=1,hoards_trump=2"),
    *("bold=2,often_alone=4", "bold=2,careless=2", "bold=4"),
    *("calls_next=2,leads_trump=4", "traps=2,seldom_alone=4", "calls_next=4,traps=4,saves_aces=4"),
    *("often_alone=1", "often_alone=4,hoards_trump=4", "careless=2", "careless=4"),
)
STRANGERS = {
    1: [f"habits:{habits}" for habits in _HABITS],
    2: [
        *(f"stranger:run={run}" for run in RUNS if not run.endswith("_1")),
        "heuristic",
        *("habits:timid=1,saves_aces=2", "habits:timid=2,careless=1"),
        *("habits:bold=1,seldom_alone=2", "habits:bold=2,often_alone=4"),
    ],
}


def load_stranger(rules: Rules, seed: int | None, run: str) -> PolicyAgent:
    if not same_deal(rules, _STANDARD):
        raise EuchreError(
            f"stranger needs four players and 24 cards, unlike {rules}. Use standard."
        )
    path = RUNS[one_of("run", run, RUNS)]
    agent = load_policy(path, read_policy(path)[0].rule_sets[0], seed)
    return PolicyAgent(rules, seed, type(agent.encoder)(rules), agent.forward, sample=False)


def load_strangers(rules: Rules, seed: int | None, version: int = 1) -> MixAgent:
    """An even mix of the partners that are offered for training."""
    mix: Any = dict.fromkeys(STRANGERS[whole_number("version", version, 1, len(STRANGERS))], 1)
    return MixAgent(rules, seed, mix)
