"""The HTTP server shares the service's event loop."""

import asyncio
import resource
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog
import uvicorn
from litestar.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from hoopcast.errors import HoopcastError
from hoopcast.settings import Settings

STUCK_CLIENT_SECONDS = 60
_OPEN_FILES = 10_240
_BACKLOG = 1024  # After a restart every client comes back at once.
_KEEP_ALIVE_SECONDS = 3630  # Longer than a proxy's own, which would otherwise reuse a closing connection.

log = structlog.get_logger(__name__)


class _Protocol(HttpToolsProtocol):
    """Cuts off a client that has stopped reading, as uvicorn would wait for it without end."""

    _cut_off: asyncio.TimerHandle | None = None

    def pause_writing(self) -> None:
        super().pause_writing()
        self._cut_off = self.loop.call_later(STUCK_CLIENT_SECONDS, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._cut_off:
            self._cut_off.cancel()


@asynccontextmanager
async def listening(app: ASGIApp, settings: Settings) -> AsyncIterator[None]:
    """Serve the application until the block ends."""
    _allow_many_clients()
    config = uvicorn.Config(
        app,
        http=_Protocol,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        backlog=_BACKLOG,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=1,
    )
    # `Server.serve` would take over the process's signals, so its steps are called here.
    config.load()
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    sockets = _bind(settings.listen_host, settings.gateway_port)
    await server.startup(sockets)
    ticking = asyncio.create_task(server.main_loop())
    log.info("serving the page", host=settings.listen_host, port=sockets[0].getsockname()[1])
    try:
        yield
    finally:
        ticking.cancel()
        await server.shutdown(sockets)


def _bind(host: str, port: int) -> list[socket.socket]:
    """Listen on each of the host's addresses."""
    try:
        found = {each[4]: each[0] for each in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)}
        sockets = [socket.create_server(address, family=family) for address, family in found.items()]
    except OSError as error:
        raise HoopcastError(
            f"cannot listen on {host}:{port} ({error.strerror}): set HOOPCAST_GATEWAY_PORT to a free port"
        ) from None
    for each in sockets:
        each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return sockets


def _allow_many_clients() -> None:
    """Raise the limit on open files: each client is one, and a shell may start us with 256."""
    limit, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(limit, min(ceiling, _OPEN_FILES)), ceiling))
