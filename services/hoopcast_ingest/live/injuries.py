"""Keeps ESPN's lists of injuries for the games that have not started."""

import asyncio
import datetime as dt
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import polars as pl
import structlog

from hoopcast.game.game import Game
from hoopcast.history import injuries
from hoopcast.history.retrying import RetryingDatabase
from hoopcast.sources.espn.injuries import injuries_in
from hoopcast.sources.feed_clients import Espn
from hoopcast.sources.polling.http import PollError
from hoopcast.sources.polling.source import Replies
from hoopcast_ingest.backoff import scaled

_ASK_SECONDS = 300

log = structlog.get_logger(__name__)


class _Summary(NamedTuple):
    listed: Game
    body: bytes
    seen_at: dt.datetime
    on_news: Callable[[], None]


class InjuryWatcher:
    """Reads and stores the lists in tasks of its own, so that neither a reply nor Postgres delays a game."""

    def __init__(self, espn: Espn, take: Callable[[pl.DataFrame], None], now: Callable[[], float]) -> None:
        self._espn, self._settings, self._take, self._now = espn, espn.settings, take, now
        self._unread: asyncio.Queue[_Summary] = asyncio.Queue()
        self._unstored: asyncio.Queue[pl.DataFrame] = asyncio.Queue()
        self._latest: dict[str, object] = {}  # each team's last list

    def offer(
        self, listed: Game, replies: Replies, fetched_at: float, on_news: Callable[[], None] = lambda: None
    ) -> None:
        """Take any feed's replies about a game, and return at once. A changed list calls `on_news`."""
        if _is_to_come(listed, fetched_at):
            seen_at = dt.datetime.fromtimestamp(fetched_at, dt.UTC)
            for body in replies.values():
                self._unread.put_nowait(_Summary(listed, body, seen_at, on_news))

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            if self._settings.postgres_dsn:
                tasks.create_task(self._keep_storing())
            if self._settings.feed != self._espn.name:
                tasks.create_task(self._keep_asking())
            while True:
                summary = await self._unread.get()
                try:
                    await self._read(summary)
                except Exception as error:  # The game goes on without it.
                    log.warning("injuries were not read", game_id=summary.listed.game_id, reason=str(error))

    async def _read(self, summary: _Summary) -> None:
        game, body, seen_at, on_news = summary
        reports = await asyncio.to_thread(injuries_in, body, game.header, seen_at)
        lists = {row["team"]: row for row in reports.drop("reported_at").to_dicts()}
        changed = [team for team, row in lists.items() if self._latest.get(team) != row]
        if changed:
            news = reports.filter(pl.col("team").is_in(changed))
            await asyncio.to_thread(self._take, news)
            self._latest.update(lists)
            on_news()
            if self._settings.postgres_dsn:
                self._unstored.put_nowait(news)

    async def _keep_storing(self) -> None:
        database = RetryingDatabase(self._settings, "injuries")
        while True:
            try:
                await database.run(injuries.store, await self._unstored.get())
            except Exception as error:  # Tonight's priors have the list all the same.
                log.warning("injuries were not stored", reason=str(error))

    async def _keep_asking(self) -> None:
        """Ask for the summaries, as no game's poller does while the games come from the other feed."""
        espn, now, calendar = self._espn, self._now, self._settings.league.calendar
        while True:
            with suppress(PollError):
                for listed in (await espn.scoreboard(calendar.date_at(now())).read()).games:
                    if _is_to_come(listed, now()):
                        with suppress(PollError):
                            self.offer(listed, await espn.game(listed.game_id).fetch(), now())
            await asyncio.sleep(scaled(_ASK_SECONDS, self._settings.poll_seconds))


def _is_to_come(listed: Game, now: float) -> bool:
    header = listed.header
    is_early = header.starts_at is not None and now < header.starts_at.timestamp()
    return header.provider == "espn" and listed.status == "scheduled" and is_early
