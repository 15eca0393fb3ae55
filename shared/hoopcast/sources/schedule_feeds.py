"""Fetches a season's schedule from the league's own feed, or else from the archive of ESPN's."""

import asyncio

import aiohttp
import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.settings import Settings
from hoopcast.sources.espn.downloads import archive_addresses
from hoopcast.sources.formats import translate
from hoopcast.sources.nba.client import Nba
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.polling.http import Document
from hoopcast.tables.schedule import WithSchedule


async def fetch_schedule(session: aiohttp.ClientSession, settings: Settings, season: str) -> pl.DataFrame:
    """Return the season's `SCHEDULE`, or raise an error that says why neither provider gave it."""
    own = Nba(session, settings)
    documents = {
        own.title: own.schedule(),
        "ESPN's archive": Document(session, archive_addresses(settings, season)[0], {}),
    }
    reasons = []
    for provider, document in documents.items():
        try:
            _, found = await asyncio.to_thread(
                translate, await document.fetch(), ImportWarnings(), settings.league
            )
        except HoopcastError as error:
            reasons.append(f"{provider}: {error}")
            continue
        if isinstance(found, WithSchedule) and season in found.schedule["season"]:
            return found.schedule.filter(season=season)
        reasons.append(f"{provider}: it does not list the whole of {season}")
    raise HoopcastError("; ".join(reasons))
