"""Loading a user's class from `file.py:Class` or `module:Class`."""

import importlib
import inspect
import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from euchre_env.errors import EuchreError, unknown
from euchre_env.support.containing import own_folder
from euchre_env.support.files import once_while_frozen, user_path
from euchre_env.support.hashing import INSTALLED, digest, source_hash
from euchre_env.support.neighbours import neighbours_in

FOLDERS: dict[int, str | None] = {}  # by a loaded class's id, any that its file changed to


def load_class(kind: str, reference: str) -> Any:
    source, _, name = reference.rpartition(":")
    if not source or not name.isidentifier():
        raise EuchreError(f"Write the {kind} {reference!r} as file.py:Class or module:Class.")
    is_file = source.lower().endswith(".py")
    try:
        if not is_file:  # an installed command, unlike `python`, does not look in this folder
            _search_last(Path.cwd())
        with own_folder() as chosen:
            module = _import_file(Path(source)) if is_file else importlib.import_module(source)
    except (Exception, SystemExit) as error:
        if is_file and not user_path(source).is_file():
            raise EuchreError(
                f"The {kind}'s file {source} does not exist. Check the path."
            ) from None
        raise EuchreError(f"Cannot import the {kind} in {source}: {describe(error)}") from error
    if not callable(getattr(module, name, None)):
        classes = [key for key, value in vars(module).items() if inspect.isclass(value)]
        raise EuchreError(f"{source}: {unknown('class', name, classes or ['(it defines none)'])}")
    if chosen:  # it is imported only once
        vars(module)["__folder__"] = chosen[0]
    FOLDERS[id(found := getattr(module, name))] = vars(module).get("__folder__")
    return found


def named_class(kind: str, source: Any) -> tuple[str, Any]:
    """A class and what to call it, from either the class or text that names it."""
    if isinstance(source, str):
        return source, load_class(kind, source)
    return getattr(source, "__name__", type(source).__name__), source


def build(label: str, factory: Any, offered: dict[str, Any], options: dict[str, Any]) -> Any:
    """Call `factory` with every one of `options`, and with those of `offered` that it takes."""
    taken = {key: offered[key] for key in taken_by(label, factory, offered, options)}
    with blaming(f"Cannot create {label}"), own_folder(FOLDERS.get(id(factory))):
        return factory(**(taken | options))


def taken_by(label: str, factory: Any, offered: Iterable[str], options: Iterable[str]) -> list[str]:
    """Those of the `offered` keywords that it takes. It must take all of the `options`."""
    parameters = inspect.signature(factory).parameters
    if any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters.values()):
        return [*offered]
    choices = [key for key in parameters if key not in offered]
    for key in options:
        if key not in parameters:
            advice = unknown("option", key, choices) if choices else "It takes no options."
            raise EuchreError(f"Cannot set {key} for {label}. {advice}")
    return [key for key in offered if key in parameters]


@contextmanager
def blaming(culprit: str) -> Iterator[None]:
    """Report whatever a user's code raises, after `culprit`, as bad input."""
    try:
        yield
    except EuchreError:
        raise
    except (Exception, SystemExit) as error:
        raise EuchreError(f"{culprit}: {describe(error)}") from error


def describe(error: BaseException) -> str:
    """An exception in one line, with the last place outside a library that it passed through."""
    text = f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    folders = Path(__file__).parents[1], *INSTALLED
    libraries = ("<frozen", *(f"{folder}{os.sep}" for folder in folders))
    theirs = [frame for frame in frames if not frame.filename.startswith(libraries)]
    return f"{text} ({theirs[-1].filename}, line {theirs[-1].lineno})" if theirs else text


@once_while_frozen
def _import_file(path: Path) -> ModuleType:
    path = user_path(path).resolve()
    # The name is unique to the file and its text, so it hides no other module and is never stale.
    name = f"{path.stem}_{digest([bytes(path), path.read_bytes()])[-12:]}"
    if name not in sys.modules:
        _search_last(path.parent)
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(__file__=str(path), __builtins__=neighbours_in(path.parent).builtins)
        try:
            vars(module)["__source_hash__"] = source_hash(path)  # whatever is saved later
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _search_last(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
