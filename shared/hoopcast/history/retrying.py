"""Gives a service a connection that waits out a failure of Postgres, so that no work is lost."""

import asyncio
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

import structlog
from tenacity import AsyncRetrying, retry_if_exception_type, wait_exponential

from hoopcast.errors import UnavailableError
from hoopcast.history.connection import Connection, connect, connection_parameters, reaching_postgres
from hoopcast.settings import Settings
from hoopcast.telemetry import metrics

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

log = structlog.get_logger(__name__)


class RetryingDatabase:
    """Uses one connection off the event loop, and opens it again when it is lost."""

    def __init__(self, settings: Settings, purpose: str) -> None:
        # A malformed DSN must stop the service now, not turn each record into a dead letter.
        connection_parameters(settings)
        self._settings, self._purpose = settings, purpose
        self._failures = metrics.POSTGRES_FAILURES.labels(purpose)
        self._connection: Connection | None = None

    async def run(
        self,
        work: Callable[Concatenate[Connection, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Call `work` with the connection, again and again until Postgres answers. It must be repeatable."""
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(UnavailableError), wait=wait_exponential(0.1, 2)
        )
        return await retrying(self.run_once, lambda connection: work(connection, *args, **kwargs))

    async def run_once(self, work: Callable[[Connection], Result]) -> Result:
        """Call `work` with the connection, or raise `UnavailableError`."""
        return await asyncio.to_thread(self._try, work)

    def _try(self, work: Callable[[Connection], Result]) -> Result:
        try:
            with reaching_postgres():
                self._connection = self._connection or connect(self._settings)
                return work(self._connection)
        except UnavailableError as error:
            self._failures.inc()
            log.warning("waiting for Postgres", purpose=self._purpose, reason=str(error))
            if self._connection:
                self._connection.close()
            self._connection = None
            raise
