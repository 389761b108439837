"""Reading a config's YAML and the `key=value` overrides that go with it."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from euchre_env.errors import EuchreError
from euchre_env.support.files import user_path
from euchre_env.support.specs import parse_value, refuse_thousands

MAX_BYTES = 64 * 1024
# Bytes that are not Unicode are Windows's. And YAML forbids tabs where people cannot see them.
_MEANT = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
_MEANT |= {ord("\t"): "  ", 0xA0: " ", 0xDCA0: " "}


def read_config(path: Path) -> dict[str, Any]:
    try:
        with user_path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise EuchreError(f"Cannot read the config {path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise EuchreError(f"{path} is over the 64 KiB limit for a config. Is it the right file?")
    values = _parse(data, str(path))
    if not isinstance(values, dict | None):
        raise EuchreError(f"{path} must hold lines of `key: value`, as configs/ppo.yaml does.")
    return values or {}


def read_overrides(pairs: Iterable[str]) -> dict[str, Any]:
    overrides = {}
    for pair in pairs:
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not equals or not key:
            form = f"run_dir={pair}" if Path(pair).is_dir() else "key=value"
            raise EuchreError(f"Cannot read the setting {pair!r}. Write it as {form}.")
        is_yaml = text.startswith(("[", "{")) or text.lower() in ("", "null")
        if is_yaml:
            overrides[key] = _parse(os.fsencode(text), repr(pair))
        else:
            overrides[key] = text if _names_a_path(key) else parse_value(text)
    return overrides


def _names_a_path(key: str) -> bool:
    """Its value stays as written, so that a folder `007` is not read as the number 7."""
    return key.lower().replace("-", "_") in ("run_dir", "start_from")


def _parse(data: bytes, where: str) -> Any:
    try:
        text = data.decode(json.detect_encoding(data), "surrogateescape")
        return yaml.load(text.translate(_MEANT), _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise EuchreError(f"Cannot read {where}{line}: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise EuchreError(f"Cannot read {where}: {reason}") from None


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, which YAML would drop, and aliases, which can expand hugely."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            mark = self.peek_event().start_mark
            raise yaml.MarkedYAMLError(None, None, "write the value out instead of an alias", mark)
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, value in node.value:
            is_text = isinstance(value, yaml.ScalarNode) and not value.tag.endswith("null")
            if is_text and _names_a_path(str(key.value)):
                value.tag, value.style = "tag:yaml.org,2002:str", "'"
            if str(key.value) in seen:
                problem = f"{key.value} is set twice; keep one"
                raise yaml.MarkedYAMLError(None, None, problem, key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        value = super().construct_object(node, deep)
        if isinstance(node, yaml.SequenceNode) and node.flow_style:
            start, end = node.start_mark, node.end_mark
            refuse_thousands(str(start.buffer)[start.index : end.index])
        # YAML 1.1 reads 010 in base 8, 1:30 in base 60, and 3e-4 as text.
        if type(value) in (int, float) and re.search(r"^[-+]?0[\d_]|:|\.000$", node.value):
            return parse_value(node.value)
        return parse_value(value) if isinstance(value, str) and not node.style else value
