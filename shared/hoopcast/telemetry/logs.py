"""One JSON object a line, on standard error, for our own logs and the libraries' alike."""

import logging

import structlog

from hoopcast.settings import Settings


def configure_logs(service: str, settings: Settings) -> None:
    structlog.configure(
        processors=[structlog.stdlib.filter_by_level, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    handler = logging.StreamHandler()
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
