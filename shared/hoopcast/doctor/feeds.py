"""Checks what lies on the internet: both feeds, the archives, and our clock against theirs."""

import asyncio
from contextlib import suppress
from http import HTTPStatus

import aiohttp
from msgspec.structs import replace

from hoopcast.doctor.diagnosis import Check, Name, sentence
from hoopcast.rating.team_ratings import shipped_ratings
from hoopcast.settings import Settings
from hoopcast.sources.espn.downloads import archive_addresses
from hoopcast.sources.feed_clients import Espn, Nba, Source
from hoopcast.sources.polling.http import PollError, open_session, seconds_until
from hoopcast.sources.polling.scoreboard import Scoreboard

TIMEOUT_SECONDS = 4.0
_PARQUET = b"PAR1"
_CLOSE_ENOUGH_SECONDS = 30
# With a clock this wrong, ingest asks for another day's games for part of each night.
_WRONG_DAY_SECONDS = 6 * 3600


async def check_internet(settings: Settings) -> list[Check]:
    """Ask each feed for its scoreboard just as ingest does, and look at the archives and the clock."""
    async with open_session(settings, TIMEOUT_SECONDS) as session:
        today = settings.league.calendar.today()
        espn, nba, archives, clock = await asyncio.gather(
            _feed("espn", Espn(session, settings).scoreboard(today)),
            _feed("nba", Nba(session, settings).scoreboard()),
            _archives(session, settings),
            _clock(session, settings),
        )
    return [_with_standby(espn, nba), _with_standby(nba, espn), archives, clock]


async def _feed(name: Name, source: Source[Scoreboard]) -> Check:
    try:
        scoreboard = await source.read()
    except PollError as error:
        advice = f"Check the network, any proxy, and HOOPCAST_{name.upper()}_URL if you set it."
        if error.outcome == "blocked":
            advice = "Check HOOPCAST_USER_AGENT, or try another network: feeds refuse many cloud addresses."
        elif error.outcome in ("rate_limited", "server_error", "empty"):
            advice = "Try again in a few minutes."
        return Check(name, "failed", sentence(error), advice)
    games, unreadable = len(scoreboard.games), len(scoreboard.unreadable)
    finding = f"Its scoreboard lists {games or 'no'} game{'s' * (games != 1)}"
    if not unreadable:
        return Check(name, "ok", f"{finding}.")
    advice = "If this lasts, the feed's format has changed: upgrade hoopcast."
    return Check(name, "warning" if games else "failed", f"{finding}, and {unreadable} unreadable.", advice)


def _with_standby(feed: Check, other: Check) -> Check:
    """Return a feed's check, with a failure eased to a warning if the other feed can take its place."""
    if feed.state != "failed" or other.state == "failed":
        return feed
    return replace(feed, state="warning", advice=f"The feed {other.name} serves in its place. {feed.advice}")


async def _archives(session: aiohttp.ClientSession, settings: Settings) -> Check:
    season = settings.league.calendar.season_of(shipped_ratings(settings.league).day)
    try:
        async with session.get(archive_addresses(settings, season)[0]) as reply:
            if reply.status != HTTPStatus.OK:
                problem = f"They answered HTTP {reply.status}."
            elif await reply.content.readexactly(len(_PARQUET)) != _PARQUET:
                problem = "The reply is not a Parquet file."
            else:
                return Check("archives", "ok", "The season archives can be downloaded.")
    except (aiohttp.ClientError, TimeoutError, EOFError) as error:
        problem = f"They cannot be reached ({type(error).__name__})."
    advice = (
        "Check the network, any proxy, and HOOPCAST_ARCHIVE_URL if you set it."
        " Until then, missed games are fetched from ESPN one by one."
    )
    return Check("archives", "warning", problem, advice)


async def _clock(session: aiohttp.ClientSession, settings: Settings) -> Check:
    found = await asyncio.gather(*(_skew(session, url) for url in (settings.espn_url, settings.nba_url)))
    if (skew := min((each for each in found if each is not None), key=abs, default=None)) is None:
        return Check("clock", "warning", "No feed told the time.", "Run this again once a feed answers.")
    if abs(skew) <= _CLOSE_ENOUGH_SECONDS:
        return Check("clock", "ok", f"It is within {_CLOSE_ENOUGH_SECONDS} s of the feed's.")
    return Check(
        "clock",
        "failed" if abs(skew) > _WRONG_DAY_SECONDS else "warning",
        f"It is {abs(skew):,.0f} s {'ahead of' if skew > 0 else 'behind'} the feed's.",
        "Turn on this machine's time synchronisation (NTP).",
    )


async def _skew(session: aiohttp.ClientSession, url: str) -> float | None:
    """Return how many seconds our clock is ahead of a server's. A refusal has a date too."""
    with suppress(aiohttp.ClientError, TimeoutError, ValueError):
        async with session.get(url, allow_redirects=False) as reply:
            skew = -seconds_until(reply.headers.get("Date", ""))
            # A cache may keep the date of its copy, and then says how old that is.
            return skew if skew < 0 else max(skew - int(reply.headers.get("Age", 0)), 0)
    return None
