"""Write reference.md from the docstrings: python docs/make_reference.py"""

import inspect
from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from importlib import import_module
from pathlib import Path
from textwrap import fill, indent
from typing import Any

PAGE = Path(__file__).with_name("reference.md")
PACKAGES = ["", ".agents", ".envs", ".records", ".arena", ".learn", ".learn.algorithms", ".cli"]


def reference() -> str:
    parts = ["# Reference\n\nEvery public name. `python docs/make_reference.py` writes this page."]
    for package in (import_module(f"euchre_env{name}") for name in PACKAGES):
        parts.append(f"## {package.__name__}")
        for name in package.__all__:
            value = getattr(package, name)
            text = "\n\n".join([_entry(name, value), *_members(name, value)])
            parts.append(f"### {name}\n\n```text\n{text}\n```")
    return "\n\n".join(parts) + "\n"


def _members(owner: str, kind: Any) -> Iterator[str]:
    for name, value in vars(kind).items() if inspect.isclass(kind) else ():
        is_member = isinstance(value, property | cached_property | classmethod)
        if name[0] != "_" and (is_member or inspect.isfunction(value)) and value.__doc__:
            yield _entry(f"{owner}.{name}", getattr(kind, name))


def _entry(name: str, value: Any) -> str:
    is_plain = inspect.isclass(value) and issubclass(value, Enum | Exception)
    if callable(value) and not is_plain:
        signature = inspect.signature(value)
        own = [each for each in signature.parameters.values() if each.name != "self"]
        bare = [each.replace(annotation=each.empty) for each in own if each.name[0] != "_"]
        name += str(signature.replace(parameters=bare, return_annotation=signature.empty))
    heading = fill(name, 100, subsequent_indent=" " * 8)
    return f"{heading}\n{indent(inspect.cleandoc(value.__doc__), '    ')}"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
