"""Starting the workbench."""

import socket
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from os import PathLike
from urllib.parse import quote

from verbarm.errors import InputError
from verbarm.sets.scenario_set import MANIFEST
from verbarm.storage import claim
from verbarm.workbench.bench import Bench

PORT = 8000
GRACE = 3  # s that requests get to finish after Ctrl-C.


def _announce(url: str) -> None:
    print(f"The workbench is at {url}\nCtrl-C stops it.", file=sys.stderr, flush=True)


def serve(
    folder: str | PathLike[str],
    *,
    port: int = PORT,
    host: str = "127.0.0.1",
    token: str | None = None,
    allow_hosts: Iterable[str] = (),
    ready: Callable[[str], None] = _announce,
) -> None:
    """Serve a scenario set, or a new or empty folder, until interrupted. Port 0 is any free one.

    On any address but loopback there is a token, which is made up unless given. `allow_hosts` are more names
    for this machine, such as a proxy's. `ready` gets the address to open.
    """
    try:
        import uvicorn

        from verbarm.workbench.api import application
        from verbarm.workbench.guard import Access, is_loopback, own_addresses
    except ModuleNotFoundError as error:
        if str(error.name).partition(".")[0] not in ("fastapi", "starlette", "uvicorn"):
            raise
        raise InputError(
            "The workbench needs FastAPI and uvicorn. In verbarm's folder, run: pip install '.[workbench]'"
        ) from error
    if not 0 <= port <= 65535:
        raise InputError(f"A port is from 0 to 65535, not {port}.")
    access, bench = Access.on(host, token, allow_hosts), Bench(folder)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Try another --port or --host."
        ) from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or small replies wait 40 ms.
        if claim(bench.folder, MANIFEST, "a scenario set"):
            bench.catalogue.words("")  # Reads the set and its labels now, and not during the first request.
        name = [*own_addresses(), "127.0.0.1"][0] if host in ("", "0.0.0.0", "::") else host
        url = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}/"
        app = application(bench, access, shared_at=None if is_loopback(host) else url)
        config = uvicorn.Config(
            app, log_level="warning", ws="none", server_header=False, timeout_graceful_shutdown=GRACE
        )
        ready(f"{url}?token={quote(access.token, safe='')}" if access.token else url)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
