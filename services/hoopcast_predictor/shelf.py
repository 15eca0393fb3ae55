"""The model versions that games may name, loaded ahead of need."""

import asyncio
from collections.abc import Sequence

import structlog

from hoopcast.errors import HoopcastError
from hoopcast.history import models
from hoopcast.history.patience import PatientDatabase
from hoopcast.models.versions import SHIPPED, ModelVersion, shipped
from hoopcast.settings import Settings

_LOOK_AHEAD_SECONDS = 5

log = structlog.get_logger(__name__)


class Shelf:
    """Versions never change, so each is read once. A name with no version means the shipped one."""

    def __init__(self, settings: Settings) -> None:
        self._database = PatientDatabase(settings, "models") if settings.postgres_dsn else None
        self._versions = {key: shipped(name) for name in SHIPPED for key in (name, shipped(name).ref)}

    async def take(self, refs: Sequence[str]) -> list[ModelVersion]:
        """The versions named, or the shipped ones for none. It waits for Postgres, and never substitutes."""
        for ref in refs:
            if ref not in self._versions:
                self._versions[ref] = await self._load(ref)
        return list(dict.fromkeys(self._versions[ref] for ref in refs or SHIPPED))

    async def stock_promoted(self) -> None:
        """Keep what is promoted to hand, so that a game can tip off while Postgres is down."""
        while self._database:
            try:
                await self.take(await self._database.run(models.promoted))
            except HoopcastError as error:
                log.error("cannot load a promoted model", reason=str(error))
            await asyncio.sleep(_LOOK_AHEAD_SECONDS)

    async def _load(self, ref: str) -> ModelVersion:
        if not self._database or ":" not in ref:
            raise HoopcastError(f"there is no model version {ref!r}: see `hoopcast models list`")
        version = await self._database.run(models.load, ref)
        log.info("model loaded", model=ref)
        return version
