"""Running evaluations from the command line."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import TYPE_CHECKING

from euchre_env import __version__
from euchre_env.cli.output import agents_running, progress_bar
from euchre_env.errors import EuchreError
from euchre_env.support.system import usable_cores

if TYPE_CHECKING:
    from euchre_env.arena.workers import Workers


@contextmanager
def playing(
    deals: int,
    workers: int | None,
    move_timeout: float | None,
    start_timeout: float | None,
    scheduler: str | None,
    concurrency: int | None,
) -> Iterator[tuple["Workers", Callable[[int], None]]]:
    """Workers and a progress bar. Agents play apart, so that finished results outlive a failure."""
    from euchre_env.arena.workers import MAX_WORKERS, Workers

    usual = 1 if scheduler or concurrency is not None else min(usable_cores(), MAX_WORKERS)
    count = usual if workers is None else workers
    with agents_running(), cluster(scheduler) as executor, progress_bar(deals) as advance:
        limits = move_timeout, start_timeout
        yield Workers(count, *limits, executor, concurrency, isolate=True), advance


@contextmanager
def cluster(scheduler: str | None) -> Iterator[Executor | None]:
    """The executor of the Dask cluster at an address, if one is given."""
    if scheduler is None:
        yield None
        return
    try:
        from distributed import Client

        client = Client(scheduler, timeout=10, set_as_default=False)
    except ImportError:
        raise EuchreError("--scheduler needs Dask: pip install '.[dask]'") from None
    except (OSError, ValueError) as error:
        raise EuchreError(
            f"Cannot reach a Dask scheduler at {scheduler}: {error}. "
            "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
        ) from None
    with client:
        if not client.nthreads():
            print("The cluster has no worker yet. Waiting for one.", file=sys.stderr)
        # An older worker could not even load the check that each piece of work makes.
        versions = client.run(lambda: __import__("euchre_env").__version__, on_error="return")
        for address, version in versions.items():
            if version != __version__:
                raise EuchreError(
                    f"The worker at {address} has another version of euchre-env ({version}). "
                    f"Install {__version__} there."
                )
        yield client.get_executor(pure=False)
