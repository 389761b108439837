"""Running the web table on loopback."""

import socket
from collections.abc import Callable
from contextlib import closing

from euchre_env.errors import EuchreError, whole_number
from euchre_env.table.lobby import Lobby

LOOPBACK = "127.0.0.1"


def serve(lobby: Lobby, port: int, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` is told the address, as port 0 means any free one."""
    try:
        import uvicorn

        from euchre_env.table.routes import make_app
    except ModuleNotFoundError as error:
        raise EuchreError(
            f"The web table needs {error.name}, which comes with the serve extra. "
            "In your copy of euchre-env, run: pip install '.[serve]'"
        ) from None
    try:
        listener = socket.create_server((LOOPBACK, whole_number("port", port, 0, 65_535)))
    except OSError as error:
        raise EuchreError(
            f"Cannot use port {port}: {error.strerror}. Give another --port."
        ) from None
    with listener, closing(lobby):
        config = uvicorn.Config(make_app(lobby), log_level="warning", ws="none", lifespan="off")
        announce(f"http://{LOOPBACK}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])
