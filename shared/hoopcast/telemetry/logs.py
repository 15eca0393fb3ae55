"""Writes our own logs and the libraries' alike to standard error, as one JSON object a line."""

import logging
import time
from collections.abc import Callable

import structlog

from hoopcast.settings import Settings

_REPEAT_SECONDS = 10


class RepeatFilter(logging.Filter):
    """Drops the repeats of Kafka's clients, which log forty times a second while a broker is away."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        super().__init__()
        self._clock, self._since = clock, clock()
        self._said: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name.partition(".")[0] not in ("aiokafka", "kafka"):
            return True
        if self._clock() - self._since >= _REPEAT_SECONDS:
            self._since, self._said = self._clock(), set()
        is_new = record.getMessage() not in self._said
        self._said.add(record.getMessage())
        return is_new


def configure_logs(service: str, settings: Settings) -> None:
    structlog.configure(
        processors=[structlog.stdlib.filter_by_level, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    handler = logging.StreamHandler()
    handler.addFilter(RepeatFilter())
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[
                structlog.stdlib.add_logger_name,
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                lambda _logger, _method, line: {"service": service, **line},
                structlog.stdlib.add_log_level,
                structlog.processors.TimeStamper(fmt="iso"),
                structlog.processors.format_exc_info,
                structlog.processors.JSONRenderer(),
            ]
        )
    )
    # The libraries stay at warnings: below that they print their configuration, passwords included.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for package in ("hoopcast", "hoopcast_cli", f"hoopcast_{service.replace('-', '_')}"):
        logging.getLogger(package).setLevel(settings.log_level.upper())
