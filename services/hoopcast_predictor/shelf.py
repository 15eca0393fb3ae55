"""The model versions that games may name, loaded ahead of need."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

import structlog

from hoopcast.errors import HoopcastError, UnavailableError
from hoopcast.history import models
from hoopcast.history.connection import Connection
from hoopcast.history.patience import PatientDatabase
from hoopcast.models.versions import SHIPPED, ModelVersion, shipped
from hoopcast.settings import Settings
from hoopcast.telemetry.health import HEALTH

_LOOK_AHEAD_SECONDS = 5
_PROMOTED = "the promoted models"

log = structlog.get_logger(__name__)


class Shelf:
    """Versions never change, so each is read once. A name with no version means the shipped one."""

    def __init__(self, settings: Settings) -> None:
        self._database = PatientDatabase(settings, "models") if settings.postgres_dsn else None
        self._versions = {key: shipped(name) for name in SHIPPED for key in (name, shipped(name).ref)}
        if self._database:
            HEALTH.waiting_for.add(_PROMOTED)

    async def take(self, refs: Sequence[str]) -> list[ModelVersion]:
        """The versions named, or the shipped ones for none. It waits for Postgres, and never substitutes."""
        for ref in refs:
            if ref not in self._versions:
                if not self._database or ":" not in ref:
                    raise HoopcastError(f"there is no model version {ref!r}: see `hoopcast models list`")
                await self._database.run(self._load, ref)
        return list(dict.fromkeys(self._versions[ref] for ref in refs or SHIPPED))

    async def stock_promoted(self) -> None:
        """Keep what is promoted to hand, so that a game can tip off while Postgres is down.

        The first look makes us ready however it ends, since the shipped models need no Postgres.
        """
        while self._database:
            try:
                with suppress(UnavailableError):
                    await self._database.run_once(self._load_promoted)
            except HoopcastError as error:
                log.error("cannot load a promoted model", reason=str(error))
            HEALTH.waiting_for.discard(_PROMOTED)
            await asyncio.sleep(_LOOK_AHEAD_SECONDS)

    def _load_promoted(self, connection: Connection) -> None:
        for ref in models.promoted(connection):
            if ref not in self._versions:
                self._load(connection, ref)

    def _load(self, connection: Connection, ref: str) -> None:
        self._versions[ref] = models.load(connection, ref)
        log.info("model loaded", model=ref)
