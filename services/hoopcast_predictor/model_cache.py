"""Holds the model versions that games may name. They load in the background, so no record waits."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import structlog

from hoopcast.errors import HoopcastError, UnavailableError
from hoopcast.history import model_versions
from hoopcast.history.retrying import RetryingDatabase
from hoopcast.models.versions import ModelVersion, shipped_earlier, shipped_versions
from hoopcast.settings import Settings
from hoopcast.streaming.waiting import NotYetError
from hoopcast.telemetry import metrics
from hoopcast.telemetry.health import HEALTH

_PRELOAD_SECONDS = 5
_RETRY_SECONDS = 1  # A failure to load is believed for this long.
_LOAD_SECONDS = 1  # A load that takes longer is overdue.
_MAX_FAILURES = 1000
_PROMOTED = "the promoted models"

log = structlog.get_logger(__name__)


class _Failure(NamedTuple):
    reason: str
    at: float  # on the monotonic clock
    asked_at: float  # in Unix seconds, as a record's timestamp is


class ModelCache:
    """Reads each version once, as none ever changes. A name with no version means the shipped one."""

    def __init__(self, settings: Settings) -> None:
        self._database = RetryingDatabase(settings, "models") if settings.postgres_dsn else None
        shipped = shipped_versions(settings.league)
        self._shipped = [version.ref for version in shipped]
        self._versions = {ref: version for version in shipped for ref in (version.name, version.ref)}
        self._versions |= {
            ref: each for ref, each in shipped_earlier().items() if each.league is settings.league
        }
        self._wanted: set[str] = set()
        self._failures: dict[str, _Failure] = {}
        self._has_work = asyncio.Event()
        self._postgres_is_down = False
        self._overdue_at = 0.0
        if self._database:
            HEALTH.waiting_for.add(_PROMOTED)

    def get(self, refs: Sequence[str], written_at: float) -> list[ModelVersion]:
        """Give the default and the challengers that are loaded, or the shipped models if none is named.

        Raises `NotYetError` until the default is loaded, and `HoopcastError` if it never can be. A
        challenger is waited for only when it is first named, and only while Postgres answers promptly.
        """
        refs = refs or self._shipped
        if absent := [ref for ref in refs if ref not in self._versions]:
            failures = {ref: self._request(ref, written_at if ref == refs[0] else 0) for ref in absent}
            overdue = self._postgres_is_down or time.monotonic() > self._overdue_at
            if refs[0] in failures:
                if failure := failures[refs[0]]:
                    raise HoopcastError(failure)
                if overdue:
                    HEALTH.waiting_for.add(_health_note(refs[0]))
                raise NotYetError
            if not overdue and any(ref in self._wanted and ref not in self._failures for ref in absent):
                raise NotYetError
            metrics.CHALLENGERS_SKIPPED.labels("missing").inc(len(absent))
        return list(dict.fromkeys(self._versions[ref] for ref in refs if ref in self._versions))

    async def keep_loading(self, on_challenger: Callable[[ModelVersion], None]) -> None:
        """Load what games ask for, and what is promoted, so that a game can tip off while Postgres is down.

        The first look makes us ready however it ends, since the shipped models need no Postgres.
        """
        while database := self._database:
            self._has_work.clear()
            try:
                promoted = await database.run_once(model_versions.promoted)
                self._postgres_is_down = False
                for ref in [*self._wanted, *promoted]:
                    if ref not in self._versions:
                        await self._load(database, ref, is_default=ref == promoted[0])
                for ref in self._versions.keys() & promoted[1:]:
                    on_challenger(self._versions[ref])
            except UnavailableError:
                self._postgres_is_down = True
            HEALTH.waiting_for.discard(_PROMOTED)
            with suppress(TimeoutError):
                async with asyncio.timeout(_RETRY_SECONDS if self._wanted else _PRELOAD_SECONDS):
                    await self._has_work.wait()

    def _request(self, ref: str, written_at: float) -> str | None:
        """Have a version loaded, or give the reason that it cannot be."""
        if not self._database or ":" not in ref:
            return f"there is no model version {ref!r}: see `hoopcast models list`"
        now, failure = time.monotonic(), self._failures.get(ref)
        # The version may have been saved since the failure, and the record then sent again.
        if failure and now - failure.at < _RETRY_SECONDS and not failure.asked_at < written_at < time.time():
            return failure.reason
        if ref not in self._wanted:
            if not self._wanted:
                self._overdue_at = now + _LOAD_SECONDS
            self._wanted.add(ref)
            self._has_work.set()
        return None

    async def _load(self, database: RetryingDatabase, ref: str, is_default: bool) -> None:
        """Load a version or note why not. A challenger's package is left for its own process to import."""
        asked_at = time.time()
        try:
            read = model_versions.load if is_default else model_versions.load_lazily
            self._versions[ref] = await database.run_once(lambda connection: read(connection, ref))
            log.info("model loaded", model=ref)
        except UnavailableError:
            raise
        except Exception as error:  # A damaged version must stop only the games that name it.
            if ref not in self._failures:
                log.error("cannot load a model", model=ref, reason=str(error))
            if len(self._failures) >= _MAX_FAILURES:
                self._failures.clear()
            self._failures[ref] = _Failure(str(error) or repr(error), time.monotonic(), asked_at)
        self._wanted.discard(ref)
        self._overdue_at = time.monotonic() + _LOAD_SECONDS
        HEALTH.waiting_for.discard(_health_note(ref))


def _health_note(ref: str) -> str:
    return f"Postgres to load {ref}, without which some games have no updates"
