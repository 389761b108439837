"""The `euchre` command. Subcommands import their machinery only when run, so `--help` is quick."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

import typer

from euchre_env.errors import EuchreError, printable_lines

__all__ = ["main"]

app = typer.Typer(
    help="Train, measure and play with Euchre agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
# Each is the function of that name, in the module of that name.
for _name in (
    *("train", "sweep", "compare", "evaluate", "league", "suite", "exploit", "bench"),
    *("play", "serve", "replay", "advise", "review"),
):
    _module = vars(import_module(f"{__name__}.{_name}"))
    app.command(_name.replace("evaluate", "eval"), cls=_module.get("Parser"))(_module[_name])


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. Set EUCHRE_TRACEBACK=1 to see where an error came from.

    Args:
        arguments: The words after `euchre`. By default, the process's own.

    Raises:
        SystemExit: Always, with the exit status or the error's message.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a name's letters, or ♠
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {printable_lines(message)}\n"
    try:
        app(arguments, prog_name="euchre")
    except (EuchreError, OSError) as error:
        if os.environ.get("EUCHRE_TRACEBACK"):
            raise
        sys.exit(f"Error: {printable_lines(error)}")
    except ModuleNotFoundError as error:
        if error.name not in ("torch", "tensorboard"):  # which the lightest install leaves out
            raise
        sys.exit(f"Error: This needs {error.name}. Run: pip install torch tensorboard")
