"""From the text that names an agent to the agent."""

import copy
from collections.abc import Callable
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from euchre_env.agents.base import SEATING, Agent, plays_batches
from euchre_env.agents.policy import load_policy
from euchre_env.agents.pretrained import shipped_file
from euchre_env.agents.weights import read_policy
from euchre_env.engine.chance import resolve_seed
from euchre_env.engine.rules import Rules
from euchre_env.errors import EuchreError, unknown
from euchre_env.files import user_path
from euchre_env.plugins import build, load_class
from euchre_env.specs import parse_spec

PLUGIN_GROUP = "euchre_env.agents"
RUNS = Path("runs")
POLICY_FILE = "policy.safetensors"
BUILT_IN = {
    "random": "baselines:RandomAgent",
    "simple": "baselines:SimpleAgent",
    "heuristic": "baselines:HeuristicAgent",
    "pretrained": "pretrained:load_pretrained",
    "search": "search:SearchAgent",
    "pimc": "pimc:PimcAgent",
    "oracle": "pimc:OracleAgent",
    "ismcts": "ismcts:IsmctsAgent",
    "split": "split:SplitAgent",
    "openspiel": "openspiel:OpenSpielAgent",
    "openspiel_oracle": "openspiel:OpenSpielOracleAgent",
}

# Text for `make_agent`, a class or function of `rules` and `seed`, or an agent to copy.
AgentSource: TypeAlias = str | Path | Callable[..., Any] | Agent


def make_agent(
    spec: str | Path, rules: Rules | str = "four_player", seed: int | None = None, **options: Any
) -> Agent:
    """Create an agent from its name, a weights file, `file.py:Class` or `module:Class`.

    Options follow a colon, as in `pimc:deals=200`, or are passed as keywords.
    """
    name, written = parse_spec(str(spec))
    return instantiate(name, _find(name), Rules.parse(rules), seed, written | options)


def instantiate(
    name: str, factory: Any, rules: Rules, seed: int | None, options: dict[str, Any]
) -> Agent:
    """Call a class or function with those of `rules` and `seed` that it takes."""
    seed = resolve_seed(seed)
    token = SEATING.set((rules, seed))
    try:
        agent = build(f"the agent {name}", factory, {"rules": rules, "seed": seed}, options)
    finally:
        SEATING.reset(token)
    if not plays_batches(agent) and getattr(type(agent), "act", Agent.act) is Agent.act:
        raise EuchreError(f"The agent {name} needs a method act(self, view) that returns a move.")
    if isinstance(agent, Agent) and not hasattr(agent, "rng"):
        # Its own __init__ did not call the base class's.
        vars(agent).update(vars(Agent(rules, seed)) | vars(agent))
    return agent


def name_of(source: AgentSource) -> str:
    if isinstance(source, str | Path):
        return str(source)
    return getattr(source, "__name__", type(source).__name__)


def fresh_agent(source: AgentSource, rules: Rules, seed: int) -> Agent:
    """An instance that shares no state with any other seat's."""
    if isinstance(source, str | Path):
        return make_agent(source, rules, seed)
    if isinstance(source, type) or not (hasattr(source, "act") or plays_batches(source)):
        return instantiate(name_of(source), source, rules, seed, {})
    agent: Any = copy.deepcopy(source)
    if isinstance(agent, Agent):
        agent.rng = np.random.default_rng(seed)
    return agent


def trained_rules(spec: str) -> str | None:
    """The rules that an agent was trained for, if `spec` names a weights file."""
    path = weights_path(parse_spec(spec)[0])
    return None if path is None else read_policy(path)[0].rules


def policy_file(name: str, rules: Rules) -> Path:
    """The file for `pretrained`, a run's folder or a path, whether or not it exists."""
    if name.lower() == "pretrained":
        return shipped_file(rules)
    path = user_path(name)
    return path / POLICY_FILE if path.is_dir() else path


def weights_path(name: str) -> Path | None:
    """The weights file that `name` stands for, itself or as a run's folder, if any."""
    path = user_path(name)
    if name.lower() in BUILT_IN or path.suffix.lower() == ".py":
        return None
    if path.suffix.lower() == ".safetensors" or path.is_file():
        return path
    return path / POLICY_FILE if (path / POLICY_FILE).is_file() else None


def _find(name: str) -> Any:
    if name.lower() in BUILT_IN:
        return load_class("agent", f"{__package__}.{BUILT_IN[name.lower()]}")
    if name.lower().endswith(".py"):
        raise EuchreError(f"Name the class too, as in {name}:MyAgent.")
    if path := weights_path(name):
        return partial(load_policy, path)
    if name.partition(":")[0].lower() in BUILT_IN:
        raise EuchreError(f"Cannot read {name!r}. Write options as name:key=value.")
    if ":" in name:
        return load_class("agent", name)
    if len(Path(name).parts) > 1:
        runs = [str(path.parent) for path in user_path(name).parent.glob(f"*/{POLICY_FILE}")]
        known = unknown("run", name, sorted(runs)) if runs else f"There is no run in {name}."
        raise EuchreError(f"{known} Name a folder that holds {POLICY_FILE}.")
    plugins = {plugin.name: plugin.value for plugin in entry_points(group=PLUGIN_GROUP)}
    if name in plugins:
        return load_class("agent", plugins[name])
    raise EuchreError(
        f"{unknown('agent', name, [*BUILT_IN, *plugins])} "
        "An agent can also be a weights file, a run's folder, file.py:Class or module:Class."
    )
