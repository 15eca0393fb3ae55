"""Serves liveness, readiness and the metrics, from a thread that outlasts a stuck event loop."""

import asyncio
import threading
import time
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import ThreadingHTTPServer

import structlog
from prometheus_client import MetricsHandler

from hoopcast.errors import HoopcastError
from hoopcast.settings import Settings
from hoopcast.telemetry import metrics

STUCK_SECONDS = 60
_INPUT = "its input"

log = structlog.get_logger(__name__)


@dataclass
class Health:
    """A service is ready when it is waiting for nothing, and alive unless it is stuck."""

    waiting_for: set[str] = field(default_factory=lambda: {_INPUT})
    stalled: bool = False  # input is waiting and the broker is up, yet nothing is being handled
    pulse: float = field(default_factory=time.monotonic)

    def ready(self) -> None:
        """Say that the service has begun to read its input."""
        self.waiting_for.discard(_INPUT)

    def liveness_problem(self) -> str | None:
        if time.monotonic() - self.pulse > STUCK_SECONDS:
            return "the event loop is stuck"
        return "input is waiting and none is being handled" if self.stalled else None

    def readiness_problem(self) -> str | None:
        waiting_for = sorted(self.waiting_for.copy())
        return f"waiting for {', '.join(waiting_for)}" if waiting_for else None

    async def watch_event_loop(self) -> None:
        while True:
            self.pulse = time.monotonic()
            await asyncio.sleep(1)


HEALTH = Health()


class _Handler(MetricsHandler):
    def do_GET(self) -> None:  # noqa: N802
        checks = {"/health/live": HEALTH.liveness_problem, "/health/ready": HEALTH.readiness_problem}
        path = self.path.partition("?")[0]
        if path == "/metrics":
            super().do_GET()
        elif path in checks:
            self._answer(checks[path]())
        else:  # A probe with a misspelt path must not pass.
            self.send_error(HTTPStatus.NOT_FOUND)

    def _answer(self, problem: str | None) -> None:
        self.send_response(HTTPStatus.SERVICE_UNAVAILABLE if problem else HTTPStatus.OK)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(f"{problem or 'ok'}\n".encode())


def serve_health(settings: Settings) -> None:
    """Answer `/metrics`, `/health/live` and `/health/ready` for as long as the process runs."""
    try:
        server = ThreadingHTTPServer((settings.listen_host, settings.metrics_port), _Handler)
    except OSError as error:
        raise HoopcastError(
            f"cannot serve metrics on {settings.listen_host}:{settings.metrics_port} ({error.strerror}): "
            "set HOOPCAST_METRICS_PORT to a free port, and HOOPCAST_LISTEN_HOST to a local IPv4 address"
        ) from None
    metrics.READY.set_function(lambda: not HEALTH.waiting_for)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    log.info("serving metrics and health", port=server.server_port)
