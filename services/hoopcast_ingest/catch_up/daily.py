"""Brings the history up to date once a day, or an hour after a failure. The live games go on regardless."""

import asyncio
import datetime as dt
from collections.abc import Callable
from itertools import groupby

import structlog
from msgspec.structs import replace

from hoopcast.errors import HoopcastError
from hoopcast.game.game import Game, is_counted
from hoopcast.history import games, schedules, stored_priors
from hoopcast.history.checked_days import checked_days, mark_checked, whole_results
from hoopcast.history.retrying import RetryingDatabase
from hoopcast.rating.players.storage import shipped_players
from hoopcast.rating.team_ratings import shipped_ratings
from hoopcast.sources.faulty_games import admit
from hoopcast.sources.feed_clients import Espn
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.polling.http import PollError
from hoopcast.sources.polling.source import Content, Source, require_same_game
from hoopcast.sources.schedule_feeds import fetch_schedule
from hoopcast.tables.convert import tables_from_games
from hoopcast.telemetry import metrics
from hoopcast_ingest.backoff import Backoff
from hoopcast_ingest.catch_up.archives import pull_in_child

_REFRESH_SECONDS, _RETRY_SECONDS = 24 * 3600.0, 3600.0
_DAY = dt.timedelta(days=1)
_RETRYABLE = ("blocked", "rate_limited", "server_error", "timeout", "unreachable")
_TRIES = 5
# A week of summaries weighs about as much as a season's archive.
_DAYS_WORTH_AN_ARCHIVE = 7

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


class CatchUp:
    """Takes what it can from the season archives, and asks ESPN for the rest, one request at a time.

    The latest days come first, since they say most about tonight.
    """

    def __init__(
        self, espn: Espn, rated_until: dt.date, on_change: Callable[[], None], now: Callable[[], float]
    ) -> None:
        self._espn, self._rated_until, self._on_change, self._now = espn, rated_until, on_change, now
        self._calendar = espn.settings.league.calendar
        self._backoff = Backoff("espn", "results", espn.settings.poll_seconds)
        self._pulled_on: dict[str, dt.date] = {}
        self._refused = False
        self.database = RetryingDatabase(espn.settings, "missed results")

    async def run(self) -> bool:
        """Go through the days not yet checked, and tell whether nothing is missing now."""
        yesterday = self._calendar.date_at(self._now()) - _DAY
        missing = await self._missing_days(yesterday)
        if len(missing) > 2:
            news = f"fetching {len(missing)} days of results in the background, to update the ratings"
            log.info(news, notice=True)
        for season, days in groupby([day for day in missing if day < yesterday], self._calendar.season_of):
            if await self._pull_archive(season, list(days)):
                missing = await self._missing_days(yesterday)
        for day in missing.copy():
            if await self._fetch_day(day):
                missing.remove(day)
                self._report(missing)
                # Yesterday's results can still be changed, so they get a second look tomorrow.
                if day < yesterday:
                    await self.database.run(mark_checked, day)
            elif self._refused:  # The other days would be refused too, and the archives would have to wait.
                break
        return not missing

    async def _missing_days(self, yesterday: dt.date) -> list[dt.date]:
        checked = await self.database.run(checked_days)
        days = [yesterday - back * _DAY for back in range((yesterday - self._rated_until).days)]
        missing = [day for day in days if day not in checked]
        self._report(missing)
        return missing

    async def _pull_archive(self, season: str, days: list[dt.date]) -> bool:
        """Import the season if it lacks enough days to be worth the download, and tell whether it was."""
        # The Finals are seven games at most, so their month counts for no more than the idle ones after it.
        idle = self._calendar.idle_months
        few = sum(day.month not in (idle[0] - 1, *idle) for day in days) < _DAYS_WORTH_AN_ARCHIVE
        if few or self._pulled_on.get(season) == self._calendar.date_at(self._now()):
            return False
        try:
            await pull_in_child(self._espn.settings, season, days)
        except HoopcastError as error:
            log.warning(f"without its archive, {season} is fetched game by game", reason=str(error))
            return False
        self._pulled_on[season] = self._calendar.date_at(self._now())
        self._on_change()
        return True

    async def _fetch_day(self, day: dt.date) -> bool:
        listed = await self._read(self._espn.scoreboard(day))
        if listed is None:
            return False
        for reason in listed.unreadable:
            self._backoff.failed(PollError("unreadable", f"{day}: {reason}"))
        counted = [game for game in listed.games if is_counted(game.header.stage)]
        whole = [await self._fetch_game(game) for game in counted if game.status == "final"]
        if whole:
            self._on_change()
        return all(whole) and not listed.unreadable and all(game.status != "live" for game in counted)

    async def _fetch_game(self, listed: Game) -> bool:
        header = listed.header
        result = {header.home_team: listed.home_score, header.away_team: listed.away_score}
        if header.date and result in await self.database.run(whole_results, header.date):
            return True
        report = await self._read(
            self._espn.game(listed.game_id), lambda told: require_same_game(told.game, listed)
        )
        if report is None or report.game.status != "final":
            # The result alone is enough for the teams' ratings.
            await self._store(listed)
            return False
        # The scoreboard knows more of the occasion, and the summary keeps the line for longer.
        header = replace(header, season=None, prior=header.prior or report.game.header.prior)
        await self._store(replace(report.game, header=header))
        return True

    async def _store(self, game: Game) -> None:
        try:
            warnings = ImportWarnings()
            admitted = admit(tables_from_games([game]), warnings, self._calendar.today())
            for warning in warnings:
                log.warning(warning)
            await self.database.run(games.store, admitted)
        except Exception as error:  # One game that is refused must not stop the others.
            log.error("a result was not stored", game_id=game.game_id, reason=str(error))

    async def _read(
        self, source: Source[Content], check: Callable[[Content], None] = lambda _: None
    ) -> Content | None:
        for _ in range(_TRIES):
            await asyncio.sleep(self._espn.settings.poll_seconds / 2)
            try:
                content = await source.read()
                check(content)
            except PollError as error:
                self._refused = error.outcome in ("blocked", "unreachable")
                await asyncio.sleep(self._backoff.failed(error))
                if error.outcome not in _RETRYABLE:
                    break
            else:
                self._refused = False
                self._backoff.succeeded()
                return content
        return None

    def _report(self, missing: list[dt.date]) -> None:
        until = dt.datetime.combine(min(missing), dt.time(), dt.UTC).timestamp() if missing else self._now()
        metrics.RATINGS_AS_OF.labels("espn").set(until)
