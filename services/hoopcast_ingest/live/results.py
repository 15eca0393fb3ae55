"""Finished games on their way into the history, with their box scores. No game waits for Postgres."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

import polars as pl
import structlog

from hoopcast.game.archive import Archive
from hoopcast.game.record import Header
from hoopcast.history import games
from hoopcast.history.patience import PatientDatabase
from hoopcast.publishing import Line
from hoopcast.publishing.knowledge import lines_of
from hoopcast.sources.replies import Report

# If Postgres stays away for more games than this, the catch-up fetches the oldest again.
_MOST_WAITING = 100

log = structlog.get_logger(__name__)


class Results:
    def __init__(self) -> None:
        self._waiting: dict[str, Archive] = {}
        self._added = asyncio.Event()

    def add(self, report: Report, listed: Header, line: Line | None) -> None:
        self._waiting[report.game.game_id] = as_listed(report, listed, line)
        if len(self._waiting) > _MOST_WAITING:
            del self._waiting[next(iter(self._waiting))]
        self._added.set()

    async def keep_storing(self, database: PatientDatabase, on_change: Callable[[], None]) -> None:
        while await self._added.wait():
            self._added.clear()
            while self._waiting:
                if await store(database, self._waiting.popitem()[1]):
                    on_change()


def as_listed(report: Report, listed: Header, line: Line | None) -> Archive:
    """The game's tables, with what only the scoreboard knew."""
    archive = report.archive
    occasion = archive.games.with_columns(
        stage=pl.lit(listed.stage, archive.games["stage"].dtype), neutral=pl.lit(listed.neutral)
    )
    return replace(archive, games=occasion, lines=lines_of(listed, line) if line else archive.lines)


async def store(database: PatientDatabase, archive: Archive) -> bool:
    """Whether the history has changed."""
    try:
        return (await database.run(games.store, archive)).games > 0
    except Exception as error:  # a row that Postgres rejects must not stop the games that are live
        log.error("a result was not stored", games=archive.games["game_id"].to_list(), reason=str(error))
        return False
