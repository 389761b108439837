"""How functions are compiled, and where the machine code is kept.

Numba checks only a function's own file before it trusts its cache, so a cached caller can outlive
an edit to what it calls. Here a module's cache folder is named after its source and that of every
project module it imports, which leaves nothing to go stale and nothing to write in the package.
"""

import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import caching, event

from euchre_env.engine.core.interpreted import interpreted

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parents[3]
_PROJECT_IMPORT = re.compile(r"^from (euchre_env[\w.]*) import", re.MULTILINE)
# Compiled code never allocates, so it can go without reference counting (`_nrt`).
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """Compile a function that only other compiled functions call."""
    if numba.config.DISABLE_JIT:
        return function
    return numba.extending.register_jitable(forceinline=True, **_OPTIONS)(function)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and cache it on disk."""
    if numba.config.DISABLE_JIT:
        return interpreted(function)  # type: ignore[return-value]
    dispatcher, root = numba.njit(nogil=True, **_OPTIONS)(function), _cache_root()
    if root is not None and _is_writable(folder := root / fingerprint(function.__module__)):
        # Numba reads this setting once, as it makes a cache, so other libraries keep their own.
        theirs = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(folder)
        with suppress(RuntimeError):  # it found nowhere to write
            dispatcher._cache = _Cache(function)
        numba.config.CACHE_DIR = theirs
    return dispatcher


def intrinsic(in_python: Callable[..., Any]) -> Callable[[Any], Any]:
    """For a function that writes LLVM's instructions itself. `in_python` says what they do."""
    if numba.config.DISABLE_JIT:
        return lambda _: in_python
    return numba.extending.intrinsic(prefer_literal=True)


class _Cache(caching.FunctionCache):
    """A file that is damaged, or cannot be written, only means compiling the function again."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling raises a different kind for each way that a file can break
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        # Numba numbers its files, so two kinds of CPU that share a disk could take the same one.
        key = hashlib.sha256(repr(self._index_key(signature, result.codegen)).encode()).hexdigest()
        self._cache_file._data_name = f"{self._impl.filename_base}.{key[:16]}.{{}}.nbc".format
        with suppress(OSError):
            super().save_overload(signature, result)


@cache
def fingerprint(module: str) -> str:
    """A hash of a module's source and of the project modules that it imports, at any depth."""
    path = _ROOT.joinpath(*module.split("."))
    file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    source = file.read_text(encoding="utf-8")
    imported = [fingerprint(name) for name in _PROJECT_IMPORT.findall(source)]
    return hashlib.sha256("".join([source, *imported]).encode()).hexdigest()[:16]


@cache
def _cache_root() -> Path | None:
    """The folder for machine code, or None if it cannot be written."""
    with suppress(RuntimeError):  # there may be no home
        chosen = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME")
        if _is_writable(root := Path(chosen or Path.home() / ".cache") / "euchre-env"):
            return root
    return None


@cache
def _is_writable(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        return True
    return False


class _CompileNotice(event.Listener):
    """Explains the pause when this process first compiles."""

    shown = False

    def on_start(self, started: Any) -> None:
        if not self.shown and started.data["dispatcher"].py_func.__module__.startswith(
            "euchre_env"
        ):
            advice = (
                "Each part is compiled once" if _cache_root() else "Set NUMBA_CACHE_DIR to keep it"
            )
            print(f"Compiling part of the Euchre engine. {advice}.", file=sys.stderr)
            self.shown = True

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
