"""Keeps a season's schedule in the history, for a command that runs with no ingest to do it."""

import datetime as dt
import logging

import polars as pl

from hoopcast.blocking import run_blocking
from hoopcast.database import History
from hoopcast.errors import HoopcastError
from hoopcast.forecasts.season.remaining import NoScheduleError, logged_schedule
from hoopcast.history import schedules
from hoopcast.settings import Settings
from hoopcast.tables.game_tables import GameTables

_FRESH_FOR = dt.timedelta(days=7)

log = logging.getLogger(__name__)


def keep_schedule(history: History, day: dt.date, known: GameTables) -> pl.DataFrame:
    """Return the stored schedule of the season of `day`, fetching one that is lacking or may be outdated."""
    calendar, connection = known.league.calendar, history.connection
    season = calendar.season_of(day)
    stored = schedules.load(connection, season)
    may_change = season >= calendar.season_of(calendar.today())
    is_good = stored.height and (not may_change or schedules.stored_within(connection, season, _FRESH_FOR))
    if is_good or logged_schedule(season, known) is not None:
        return stored
    try:
        fetched = run_blocking(_fetch(history.settings, season))
    except HoopcastError as error:
        if stored.is_empty():
            raise NoScheduleError(season, known.league, f", and none could be fetched ({error})") from None
        log.warning("using the schedule that was stored before: %s", error)
        return stored
    schedules.store(connection, fetched)
    return fetched


async def _fetch(settings: Settings, season: str) -> pl.DataFrame:
    from hoopcast.sources.polling.http import open_session  # aiohttp is slow to import
    from hoopcast.sources.schedule_feeds import fetch_schedule

    async with open_session(settings) as session:
        return await fetch_schedule(session, settings, season)
