"""Short hashes of files and code, which say what they hold and not where they lie."""

import ast
import dis
import hashlib
import inspect
import random
import sys
import sysconfig
import uuid
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import product
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

import euchre_env
from euchre_env.support.files import once_while_frozen

STREAMS = (np.random.Generator, np.random.RandomState, random.Random)
INSTALLED = tuple(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib"))
_PLAIN = (bool, int, float, str, bytes, type(None))
# What the package's own objects change as they play, and no later episode depends on.
_SCRATCH = {"_work", "_guessed", "_programs", "_episodes", "_drawn", "_known_hash"}
_MOST_NUMBERS = 2**22  # a larger array is read at a stride


def digest(parts: Iterable[Any]) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(part if isinstance(part, bytes) else ascii(part).encode())
    return f"sha256:{hashed.hexdigest()[:16]}"


@once_while_frozen
def file_hash(path: Path) -> str:
    """It begins as `sha256sum` does."""
    with path.open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}"


@once_while_frozen
def source_hash(path: Path) -> str:
    """Of a Python file and, unless it is installed, of those near it that it imports."""
    files = [path.resolve()]
    if not _is_installed(path):
        for file in files:  # which grows
            with suppress(SyntaxError, ValueError):  # it may never be run
                files += [each for each in dict.fromkeys(_imported_by(file)) if each not in files]
    return digest(file.read_bytes().replace(b"\r\n", b"\n") for file in files)


def _imported_by(file: Path) -> Iterator[Path]:
    folders = [file.parent]
    while (folders[-1] / "__init__.py").is_file():
        folders.append(folders[-1].parent)
    for node in ast.walk(ast.parse(file.read_bytes())):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        for alias in node.names:
            parts = f"{getattr(node, 'module', '') or ''}.{alias.name}".strip(".").split(".")
            if parts[0] != euchre_env.__name__:
                for folder, depth in product(folders, range(len(parts))):
                    stem = folder.joinpath(*parts[: depth + 1])
                    yield from filter(Path.is_file, [Path(f"{stem}.py"), stem / "__init__.py"])


def _is_installed(path: Path) -> bool:
    return any(path.is_relative_to(folder) for folder in INSTALLED)


def content_identity(value: Any) -> str:
    """For a class, a function or an instance: a hash of what it can reach, and its name."""
    name = (value if issubclass(type(value), type | FunctionType) else type(value)).__name__
    try:
        return f"{content_hash(value)}:{name}"
    except Exception:  # anyone's object may fail in any way, and is then like no other
        return f"unknown-{uuid.uuid4().hex[:8]}:{name}"


def content_hash(root: Any) -> str:
    """Of code and data, but not of random streams, or of where anything lies in memory."""

    def leaves(stack: list[Any], seen: dict[int, Any]) -> Iterator[Any]:
        while stack:
            if type(value := stack.pop()) in _PLAIN:
                yield value
            elif type(value) in (tuple, CodeType) or id(value) not in seen:
                seen[id(value)] = value
                stack += _parts(value)

    return digest(leaves([root], {}))


def _parts(value: Any) -> list[Any]:
    kind = type(value)  # asked in place of the value, which may answer to any name
    if issubclass(kind, STREAMS):
        return []
    if issubclass(kind, np.ndarray | np.generic) or hasattr(kind, "data_ptr"):
        numbers = value.reshape(-1)
        numbers = numbers[:: 1 + len(numbers) // _MOST_NUMBERS]
        numbers = numbers.detach().cpu().double().numpy() if hasattr(kind, "data_ptr") else numbers
        return numbers.tolist() if numbers.dtype.hasobject else [numbers.tobytes()]
    if issubclass(kind, Path):
        return [file_hash(value) if value.is_file() else str(value)]
    if issubclass(kind, set | frozenset):
        return sorted(map(content_hash, value))
    if issubclass(kind, list | tuple | deque | dict):
        return [len(value), *(dict.items(value) if issubclass(kind, dict) else value)]
    if issubclass(kind, partial):
        return [value.func, value.args, value.keywords]
    if issubclass(kind, MethodType):
        return [value.__func__, value.__self__]
    if issubclass(kind, property | staticmethod | classmethod):
        return [value.fget if issubclass(kind, property) else value.__func__]
    if kind is CodeType:
        return [value.co_code, value.co_names, value.co_consts]
    if issubclass(kind, type | FunctionType | ModuleType):
        return _code_parts(value)
    state: Any = object.__getstate__(value)  # its attributes, or those and its slots
    own = (state[0] or {}) | state[1] if isinstance(state, tuple) else state or {}
    home = _file_of(sys.modules.get(kind.__module__))
    is_a_librarys = kind.__module__ == "builtins" or (home and _is_installed(home))
    if is_a_librarys and not hasattr(kind, "state_dict") and not _is_ours(kind.__module__):
        # Its settings, and any function that it wraps, but not the rest of the library.
        own = {k: v for k, v in own.items() if isinstance(v, (*_PLAIN, np.ndarray, FunctionType))}
        own["name"] = value.__name__ if inspect.isbuiltin(value) else None
    return [kind, *((key, own[key]) for key in sorted(own.keys() - _SCRATCH))]


def _code_parts(code: Any) -> list[Any]:
    """A module's code is known by its file, and a script's by whatever it names."""
    name = code.__name__ if isinstance(code, ModuleType) else str(code.__module__)
    module, parts = sys.modules.get(name), list[Any]()
    if isinstance(code, FunctionType):  # a decorator's wrapper holds the function in a cell
        with suppress(ValueError):
            parts += [cell.cell_contents for cell in code.__closure__ or ()]
    file, is_local = _file_of(module), "<locals>" in getattr(code, "__qualname__", "")
    if _is_ours(name) or name in sys.builtin_module_names:
        return [code.__name__]
    if file and name != "__main__" and (not is_local or _is_installed(file)):
        source = vars(module).get("__source_hash__") or source_hash(file)
        return [*parts, getattr(code, "__qualname__", ""), source]
    if isinstance(code, FunctionType):
        named = [code.__globals__.get(name) for name in _globals_of(code.__code__)]
        return [*parts, code.__code__, code.__defaults__, code.__kwdefaults__, *named]
    if not isinstance(code, type):
        return []
    # A member that repeats an inherited one is lost on the way to a worker.
    inherited = {k: v for base in code.__mro__[:0:-1] for k, v in vars(base).items()}
    members = [(k, v) for k, v in sorted(vars(code).items()) if v is not inherited.get(k, code)]
    kept = [(k, v) for k, v in members if not k.startswith("__") or isinstance(v, FunctionType)]
    return [*code.__bases__, *kept]


def _globals_of(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _globals_of(inner)


def _file_of(module: ModuleType | None) -> Path | None:
    file = Path(getattr(module, "__file__", None) or "")
    return file if file.is_file() else None


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == euchre_env.__name__


def build() -> str:
    """The package's version, with a hash that tells two checkouts of one version apart."""
    return f"{euchre_env.__version__} ({_package_hash()})"


@cache
def _package_hash() -> str:
    files = sorted(Path(euchre_env.__file__).parent.rglob("*.py"), key=Path.as_posix)
    return digest(file.read_text(encoding="utf-8") for file in files)
