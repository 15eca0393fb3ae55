"""Bringing the history up to date once a day, or an hour after a failure. The live games go on regardless."""

import asyncio
from collections.abc import Callable

import structlog

from hoopcast.history import schedules, stored_priors
from hoopcast.history.retrying import RetryingDatabase
from hoopcast.rating.players.storage import shipped_players
from hoopcast.rating.team_ratings import shipped_ratings
from hoopcast.sources.feed_clients import Espn
from hoopcast.sources.schedule_feeds import fetch_schedule
from hoopcast_ingest.catch_up.archives import pull_in_child
from hoopcast_ingest.catch_up.results import CatchUp

_REFRESH_SECONDS, _RETRY_SECONDS = 24 * 3600.0, 3600.0

log = structlog.get_logger(__name__)


async def keep_results(espn: Espn, on_change: Callable[[], None], now: Callable[[], float]) -> None:
    """Store the games played since the shipped ratings end, and the priors that rest on them."""
    league = espn.settings.league
    catch_up = CatchUp(
        espn, min(shipped_ratings(league).day, shipped_players(league)[-1].day), on_change, now
    )
    while True:
        try:
            complete = await catch_up.run()
            if await catch_up.database.run(stored_priors.find_stale):
                await pull_in_child(espn.settings, None, [])
        except Exception as error:
            log.error("the missed results were not fetched", reason=str(error))
            complete = False
        await asyncio.sleep(_REFRESH_SECONDS if complete else _RETRY_SECONDS)


async def keep_season_schedule(espn: Espn, on_change: Callable[[], None], now: Callable[[], float]) -> None:
    """Store the schedule for the season odds. It changes, since games are moved and the Cup's are added."""
    settings, calendar = espn.settings, espn.settings.league.calendar
    database = RetryingDatabase(settings, "schedule")
    while True:
        season = calendar.season_of(calendar.date_at(now()))
        try:
            await database.run(schedules.store, await fetch_schedule(espn.session, settings, season))
        except Exception as error:
            log.info(f"the schedule of {season} was not fetched", reason=str(error))
            await asyncio.sleep(_RETRY_SECONDS)
        else:
            on_change()
            await asyncio.sleep(_REFRESH_SECONDS)
