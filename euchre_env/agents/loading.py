"""From the text that names an agent to the agent."""

import copy
import math
import pkgutil
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from importlib.metadata import entry_points
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from euchre_env.agents.base import METHODS, Agent, agents_within, has_own, is_agent
from euchre_env.agents.neural.weights import read_policy
from euchre_env.agents.streams import is_stream, reseed
from euchre_env.engine import Rules
from euchre_env.engine.core.rng import derive_seed, resolve_seed
from euchre_env.errors import EuchreError, unknown
from euchre_env.support.containing import call_in, own_folder
from euchre_env.support.files import user_path
from euchre_env.support.plugins import FOLDERS, blaming, describe, load_class, taken_by
from euchre_env.support.specs import parse_spec, parse_weights, weights_text

PLUGIN_GROUP = "euchre_env.agents"
RUNS = Path("runs")
POLICY_FILE = "policy.safetensors"
BUILT_IN = {
    "random": "scripted.baselines:RandomAgent",
    "simple": "scripted.baselines:SimpleAgent",
    "counter": "scripted.baselines:CounterAgent",
    "heuristic": "scripted.baselines:HeuristicAgent",
    "pretrained": "neural.pretrained:load_pretrained",
    "search": "search.belief_search:SearchAgent",
    "adaptive": "search.adaptive:AdaptiveAgent",
    "habits": "partners.habits:HabitAgent",
    "stranger": "partners.strangers:load_stranger",
    "strangers": "partners.strangers:load_strangers",
    "teammate": "partners.teammate:TeammateAgent",
    "pimc": "search.pimc:PimcAgent",
    "oracle": "search.pimc:OracleAgent",
    "ismcts": "search.ismcts:IsmctsAgent",
    "cfr": "exact:load_cfr",
    "split": "composite:SplitAgent",
    "program": "external.program:ProgramAgent",
    "llm": "external.llm:LlmAgent",
    "openspiel": "external.openspiel:OpenSpielAgent",
    "openspiel_oracle": "external.openspiel:OpenSpielOracleAgent",
}

MAX_MIX = 256
_NAMING_OPTIONS = (
    "policy",
    "opponents",
    "partner",
    "models",
    "bid",
    "play",
    "rest",
    "network",
    "encoder",
)

# Text for `make_agent`, a class or function of `rules` and `seed`, an agent to copy, or a mapping
# from those to weights.
AgentSource: TypeAlias = str | Path | Callable[..., Any] | Agent | Mapping[Any, float]


def make_agent(
    spec: str | Path | Mapping[Any, float],
    rules: Rules | str | None = None,
    seed: int | None = None,
    **options: Any,
) -> Agent:
    """Create an agent from the text that names it.

    Args:
        spec: A built-in's name, a weights file, a run's folder, `file.py:Class` or
            `module:Class`. Options follow a colon, as in `pimc:deals=200`. A weighted mix is a
            dict, or text such as `{simple: 1, heuristic: 3}`.
        rules: The game that it will play. By default, that of its weights, or else `four_player`.
        seed: Decides its random choices. By default it is new each time.
        **options: More options for its constructor.

    Raises:
        EuchreError: It cannot be found or created, or takes no such option.
    """
    rules = rules_for([spec, *map(options.get, ("policy", "bid", "play"))], rules)
    return agent_maker(spec, rules, options)(resolve_seed(seed))


def fresh_agent(source: AgentSource, rules: Rules, seed: int) -> Agent:
    return agent_maker(source, rules, {})(seed)


def agent_maker(source: Any, rules: Rules, options: dict[str, Any]) -> Callable[[int], Agent]:
    """A function from a seed to an instance, which shares no state with any other."""
    if is_agent(source):
        return partial(_copy_of, source, rules)
    name, factory = name_of(source), source
    if mix := mix_of(source):
        factory = partial(_built_in("composite:MixAgent"), mix=mix)
    elif isinstance(source, str | Path):
        name, written = parse_spec(name)
        factory, options = find_agent(name), written | options
        if name.lower() == "llm" and "seed" in options:  # the server's, and not the seat's
            options["request_seed"] = options.pop("seed")
    taken = taken_by(f"the agent {name}", factory, ("rules", "seed"), options)
    return partial(_instantiate, name, factory, FOLDERS.get(id(factory)), rules, taken, options)


def _instantiate(
    name: str,
    factory: Any,
    folder: str | None,
    rules: Rules,
    taken: list[str],
    options: dict[str, Any],
    seed: int,
) -> Agent:
    offered = {"rules": rules, "seed": seed}
    arguments = {key: offered[key] for key in taken} | options
    with blaming(f"Cannot create the agent {name}"), own_folder(folder) as left:
        is_subclass = isinstance(factory, type) and issubclass(factory, Agent)
        if is_subclass and factory.__init__ is not Agent.__init__:
            # Its constructor may read these, whether or not it passes them on to the base class.
            agent: Any = factory.__new__(factory, **arguments)
            vars(agent).update(rules=rules, rng=np.random.default_rng(seed))
            agent.__init__(**arguments)
        else:
            agent = factory(**arguments)
    if not is_agent(agent):
        raise EuchreError(f"The agent {name} needs a method act(self, view) that returns a move.")
    if left:  # it may open its files only when it needs them
        for method in METHODS:
            if has_own(agent, method):
                setattr(agent, method, partial(call_in, left[0], getattr(agent, method)))
    settle_in(agent, rules, seed)
    return agent


def mix_of(source: Any) -> dict[Any, float] | None:
    """The agents with a weight above 0, if `source` is a mix. A list of them is an even one."""
    if isinstance(source, str) and source.lstrip().startswith("{"):
        pairs = parse_weights(source)
    elif isinstance(source, Mapping | list | tuple) and not is_agent(source):
        pairs = [*source.items()] if isinstance(source, Mapping) else [(s, 1) for s in source]
    else:
        return None
    mix: dict[Any, float] = {}
    for member, weight in pairs:
        is_number = isinstance(weight, Real) and not isinstance(weight, bool)
        if not is_number or not 0 <= weight < math.inf:
            raise EuchreError(
                f"The weight of {name_of(member)} in a mix must be a number, 0 or more, "
                f"not {reprlib.repr(weight)}."
            )
        if weight:
            mix[member] = mix.get(member, 0) + float(weight)
    if not 1 <= len(mix) <= MAX_MIX:
        raise EuchreError(
            f"A mix needs 1 to {MAX_MIX} agents with a weight above 0, not {len(mix)}."
        )
    return mix


def settle_in(agent: Any, rules: Rules, seed: int) -> None:
    """Give the rules and a seeded stream to an agent, and to any inside it, that got none."""
    for place, held in enumerate(agents_within(agent)):
        own = vars(held)
        guessed = own.pop("_guessed", set()) | ({"rules", "rng"} - own.keys())
        if "rules" in guessed:
            own["rules"] = rules
        if "rng" in guessed:
            own["rng"] = np.random.default_rng(derive_seed(seed, place) if place else seed)


def require_own_rules(name: str, agent: Any, rules: Rules) -> None:
    for held in agents_within(agent):
        made_for = getattr(held, "rules", None)
        if isinstance(made_for, Rules) and made_for != rules:
            raise EuchreError(
                f"The agent {name} was made for {made_for}, and cannot be seated at {rules}. "
                "Give it the rules, as in make_agent(name, rules)."
            )


def name_of(source: AgentSource) -> str:
    if isinstance(source, str | Path):
        return str(source)
    if mix := mix_of(source):
        return weights_text((name_of(member), weight) for member, weight in mix.items())
    return getattr(source, "__name__", type(source).__name__)


def _copy_of(source: Any, rules: Rules, seed: int) -> Agent:
    copied: dict[int, Any] = {}
    try:
        agent: Any = copy.deepcopy(source, copied)
    except Exception as error:
        raise EuchreError(
            f"The agent {name_of(source)} cannot be copied for each seat: {describe(error)}. "
            "Pass its class, or a function that makes one."
        ) from error
    reseed(filter(is_stream, copied.values()), derive_seed(seed, 0))
    settle_in(agent, rules, seed)
    if isinstance(agent, Agent):
        agent.rng = np.random.default_rng(seed)
    return agent


def rules_for(
    agents: Iterable[Any], rules: Rules | str | None, usual: str = "four_player"
) -> Rules:
    """The rules that were named, or else the first that all of the agents were made for."""
    if rules is not None:
        return Rules.parse(rules)
    known = [own for agent in agents for own in _own_rules(agent)] or [[Rules.parse(usual)]]
    for shared in known[0]:
        if all(shared in own for own in known):
            return shared
    games = " and ".join(dict.fromkeys(str(own[0]) for own in known))
    raise EuchreError(f"The agents were made for {games}. Name the rules to play.")


def _own_rules(source: Any) -> Iterator[list[Rules]]:
    """The rule sets of each weights file or instance in an agent."""
    for name in _names_in(source):
        if not isinstance(name, str):
            told = (a for a in agents_within(name) if "rules" not in vars(a).get("_guessed", ()))
            yield from ([a.rules] for a in told if isinstance(getattr(a, "rules", None), Rules))
        elif (path := weights_path(name)) and path.suffix.lower() == ".safetensors":
            yield read_policy(path)[0].rule_sets


def _names_in(source: Any) -> Iterator[Any]:
    """An agent's name or object, and those of the members of a mix and of a built-in's parts."""
    if mix := mix_of(source):
        yield from (name for member in mix for name in _names_in(member))
    elif isinstance(source, str | Path):
        name, options = parse_spec(str(source))
        yield name
        is_ours = name.lower() in BUILT_IN or weights_path(name)
        if is_ours:
            for key in filter(options.__contains__, _NAMING_OPTIONS):
                yield from _names_in(str(options[key]))
    else:
        yield source


def names_code(text: str) -> bool:
    """Whether loading an agent by this text could run anything but the package's own code."""
    inert = BUILT_IN.keys() - {"program", "llm", "openspiel", "openspiel_oracle"}
    return any(name.lower() not in inert and not weights_path(name) for name in _names_in(text))


def weights_path(name: str) -> Path | None:
    """The weights file that `name` stands for, itself or as a run's folder, if any."""
    path = user_path(name)
    if name.lower() in BUILT_IN or path.suffix.lower() == ".py":
        return None
    if path.suffix.lower() == ".safetensors" or path.is_file():
        return path
    return path / POLICY_FILE if (path / POLICY_FILE).is_file() else None


def _built_in(reference: str) -> Any:
    """Loaded by name, like a plug-in, as built-in agents seat other agents in their turn."""
    return pkgutil.resolve_name(f"{__package__}.{reference}")


def find_agent(name: str) -> Any:
    if name.lower() in BUILT_IN:
        return _built_in(BUILT_IN[name.lower()])
    if name.lower().endswith(".py"):
        raise EuchreError(f"Name the class too, as in {name}:MyAgent.")
    if path := weights_path(name):
        return partial(_built_in("neural.pretrained:load_run"), path)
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
