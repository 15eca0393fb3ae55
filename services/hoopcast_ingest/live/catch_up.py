"""Keeping the ratings current: the games played since the shipped ratings end, fetched from ESPN."""

import asyncio
import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import structlog

from hoopcast.game.convert import archive_of
from hoopcast.game.record import Game
from hoopcast.history.checked_days import checked_days, mark_checked, whole_results
from hoopcast.history.patience import PatientDatabase
from hoopcast.telemetry import metrics
from hoopcast_ingest.live.documents import PollError
from hoopcast_ingest.live.feeds import Espn, Source
from hoopcast_ingest.live.follower import line_of, require_same_game
from hoopcast_ingest.live.outcomes import Outcomes
from hoopcast_ingest.live.results import as_listed, store
from hoopcast_ingest.live.scoreboards import today

Content = TypeVar("Content")

_DAY = dt.timedelta(days=1)
_PASSING = ("blocked", "rate_limited", "server_error", "timeout", "unreachable")
_TRIES = 5
_RETRY_SECONDS = 3600.0

log = structlog.get_logger(__name__)


@dataclass
class CatchUp:
    """One request at a time, and the latest days first, since they say most about tonight."""

    espn: Espn
    database: PatientDatabase
    rated_until: dt.date
    on_change: Callable[[], None]
    interval: float
    now: Callable[[], float]

    def __post_init__(self) -> None:
        self._outcomes = Outcomes("espn", "results", self.interval)

    async def keep_current(self) -> None:
        while True:
            complete = await self.run()
            await asyncio.sleep(_DAY.total_seconds() if complete else _RETRY_SECONDS)

    async def run(self) -> bool:
        """Go through the days not yet checked, and tell whether nothing is missing now."""
        yesterday = today(self.now()) - _DAY
        checked = await self.database.run(checked_days)
        days = [yesterday - back * _DAY for back in range((yesterday - self.rated_until).days)]
        missing = [day for day in days if day not in checked]
        if len(missing) > 2:
            log.info(f"fetching {len(missing)} days of results in the background, to update the ratings")
        self._report(missing)
        for day in missing.copy():
            if await self._fetch_day(day):
                missing.remove(day)
                self._report(missing)
                # Yesterday's results can still be changed, so they get a second look tomorrow.
                if day < yesterday:
                    await self.database.run(mark_checked, day)
        return not missing

    async def _fetch_day(self, day: dt.date) -> bool:
        listed = await self._read(self.espn.scoreboard(day))
        if listed is None:
            return False
        for reason in listed.unreadable:
            self._outcomes.failed(PollError("unreadable", f"{day}: {reason}"))
        counted = [game for game in listed.games if game.header.stage not in ("preseason", "all_star")]
        whole = [await self._fetch_game(game) for game in counted if game.status == "final"]
        if whole:
            self.on_change()
        return all(whole) and not listed.unreadable and all(game.status != "live" for game in counted)

    async def _fetch_game(self, listed: Game) -> bool:
        header = listed.header
        result = {header.home_team: listed.home_score, header.away_team: listed.away_score}
        if header.date and result in await self.database.run(whole_results, header.date):
            return True
        report = await self._read(
            self.espn.game(listed.game_id), lambda told: require_same_game(told.game, listed)
        )
        if report is None or report.game.status != "final":
            # The result alone is enough for the teams' ratings.
            await store(self.database, archive_of([listed]))
            return False
        await store(self.database, as_listed(report, header, line_of(listed)))
        return True

    async def _read(
        self, source: Source[Content], check: Callable[[Content], None] = lambda _: None
    ) -> Content | None:
        for _ in range(_TRIES):
            await asyncio.sleep(self.interval / 2)
            try:
                content = await source.read()
                check(content)
            except PollError as error:
                await asyncio.sleep(self._outcomes.failed(error))
                if error.outcome not in _PASSING:
                    break
            else:
                self._outcomes.good()
                return content
        return None

    def _report(self, missing: list[dt.date]) -> None:
        until = dt.datetime.combine(min(missing), dt.time(), dt.UTC).timestamp() if missing else self.now()
        metrics.RATINGS_AS_OF.labels("espn").set(until)
