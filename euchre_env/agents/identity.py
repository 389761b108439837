"""An agent's identity: the same wherever its files lie, and another if they change."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from euchre_env.agents.external.llm import identifying
from euchre_env.agents.loading import (
    BUILT_IN,
    AgentSource,
    find_agent,
    mix_of,
    name_of,
    weights_path,
)
from euchre_env.agents.neural.shipped import LATEST, shipped_file
from euchre_env.engine import Rules
from euchre_env.support.files import user_path
from euchre_env.support.hashing import content_identity, file_hash, source_hash
from euchre_env.support.plugins import load_class
from euchre_env.support.specs import parse_spec, weights_text

# A built-in's is 1, and goes up whenever its moves change.
VERSIONS = {"search": 3, "adaptive": 3, "teammate": 2}
TWO_PLAYER_VERSIONS = VERSIONS | {"search": 4, "adaptive": 4}
_OUTPUTS = ".log", ".out", ".txt", ".csv", ".jsonl"  # an agent may write these as it plays
_WORD = re.compile(r"""[^\s,=()'"]+?(?=:[\w-]+=|[\s,=()'"]|$)""")


def identity_of(source: AgentSource, rules: Rules, shipped: int = LATEST) -> str:
    """The agent's own text, with hashes for files. `shipped` is the version of `pretrained`."""
    if mix := mix_of(source):
        total = sum(mix.values())
        return weights_text((identity_of(k, rules, shipped), w / total) for k, w in mix.items())
    if not isinstance(source, str | Path):
        return content_identity(source)
    name, options = parse_spec(str(source))
    if name.lower() == "pretrained":
        known = file_hash(shipped_file(rules, options.pop("version", shipped)))
    elif name.lower() in BUILT_IN:
        versions = TWO_PLAYER_VERSIONS if rules.piles else VERSIONS
        known = f"{name.lower()}-v{versions.get(name.lower(), 1)}"
        if name.lower() in ("search", "adaptive"):
            options.setdefault("policy", "pretrained")
        options = identifying(options) if name.lower() == "llm" else options
    else:
        path = weights_path(name)
        known = file_hash(path) if path else content_identity(find_agent(name))
    parts = [f"{key}={_of_option(options[key], rules, shipped)}" for key in sorted(options)]
    return f"{known}:{','.join(parts)}" if parts else known


def _of_option(value: Any, rules: Rules, shipped: int) -> str:
    """An option may name agents, classes or files, such as a program's script."""
    if not isinstance(value, str):
        return str(value).lower()
    name = re.split(r":\s*(?=[\w-]+\s*=)", value)[0]
    if name.lower() in BUILT_IN or re.match(r"{[^\"]", value):
        return f"({identity_of(value, rules, shipped)})"

    def by_content(word: re.Match[str]) -> str:
        with suppress(OSError):  # a long word is no path
            if re.search(r"\.py:\w+$", word[0]) and user_path(word[0].rpartition(":")[0]).is_file():
                return content_identity(load_class("class", word[0]))
            path = weights_path(word[0]) or user_path(word[0])
            if path.is_file() and path.suffix.lower() not in _OUTPUTS:
                return source_hash(path) if path.suffix == ".py" else file_hash(path)
        return word[0]

    return _WORD.sub(by_content, value)


def unhashed_files(sources: Iterable[AgentSource]) -> dict[str, Path]:
    """The files that some agents' options name, and that their identities leave out."""
    words = _WORD.findall(" ".join(map(name_of, sources)))
    paths = {word: user_path(word) for word in words if word.lower().endswith(_OUTPUTS)}
    return {word: path for word, path in paths.items() if os.path.isfile(path)}  # noqa: PTH113
