"""`hoopcast serve` runs one service, with its logs, metrics and health, until SIGTERM."""

import asyncio
import gc
import os
import signal
import sys
import threading
from collections.abc import Coroutine
from contextlib import suppress
from importlib import import_module

import structlog
import uvloop

from hoopcast.errors import HoopcastError
from hoopcast.servers.home import make_home_private
from hoopcast.settings import Settings, unknown_variables
from hoopcast.telemetry.health import HEALTH, serve_health
from hoopcast.telemetry.logs import configure_logs
from hoopcast_cli.service_names import ServiceName

_EXIT_SECONDS = 3

log = structlog.get_logger(__name__)


def serve(service: ServiceName, /) -> None:
    """Run one service, configured by HOOPCAST_* variables.

    Parameters
    ----------
    service
        The service to run.
    """
    settings = Settings.from_environment()
    os.environ.setdefault("POLARS_MAX_THREADS", "1")  # one game is too small to share among threads
    configure_logs(service, settings)
    for problem in unknown_variables():
        log.warning(problem)
    if service == "ingest":  # The other services write no files.
        with suppress(OSError):  # A home that cannot be made is reported when it is needed.
            make_home_private(settings)
    with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
        status = _run(service, settings, runner)
        # Python waits for threads, and one may be stuck on a server that is away. All its work is repeatable.
        deadline = threading.Timer(_EXIT_SECONDS, os._exit, [status])
        deadline.daemon = True
        deadline.start()
    sys.exit(status)


def _run(service: ServiceName, settings: Settings, runner: asyncio.Runner) -> int:
    """Run the service, and return the exit status."""
    try:
        serve_health(settings)
        run = import_module(f"hoopcast_{service.replace('-', '_')}.service").run
        # Spares every later collection a walk through all that was imported, which would pause the stream.
        gc.freeze()
        # Faust fetches on a thread of its own, which by default waits 5 ms for its turn.
        sys.setswitchinterval(0.0005)
        runner.run(_until_signalled(run(settings)))
    except Exception as error:
        log.error("stopped by a failure", reason=str(error), exc_info=not isinstance(error, HoopcastError))
        return 1
    log.info("stopped")
    return 0


async def _until_signalled(work: Coroutine[None, None, None]) -> None:
    service, pulse = asyncio.create_task(work), asyncio.create_task(HEALTH.watch_event_loop())
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(
            number, lambda: service.cancelling() or service.cancel()
        )
    await asyncio.wait([service])
    pulse.cancel()
    if not service.cancelled():
        service.result()
