"""Reports whether there are games to follow and a feed that gives them, for the terminal and the page."""

import asyncio
import datetime as dt
import math
from contextlib import suppress

import msgspec
import structlog
from msgspec.structs import replace

from hoopcast.game.game import Game
from hoopcast.messages.feed_status import FEED_STATUS_KEY, FeedState, FeedStatus
from hoopcast.publishing.conventions import Stopwatch
from hoopcast.sources.polling.http import PollError
from hoopcast.streaming.topics import FEED_STATUS
from hoopcast.text import count_of
from hoopcast_ingest.live.poll_context import PollContext
from hoopcast_ingest.live.scoreboard_poller import ScoreboardPoller

_REPEAT_SECONDS = 50.0
_CHECK_SECONDS = 0.5
_CALENDAR_SECONDS = 3600.0
_WAIT_FOR_CALENDAR_SECONDS = 3.0

log = structlog.get_logger(__name__)


class StatusReporter:
    """Publishes the status when it changes, and at least once a minute."""

    def __init__(self, poller: ScoreboardPoller, context: PollContext) -> None:
        self._poller, self._context = poller, context
        self._stopwatch = Stopwatch(context.now)
        self._calendar: list[dt.date] = []
        self._calendar_due = 0.0

    async def run(self) -> None:
        last: FeedStatus | None = None
        due = -math.inf
        while True:
            if status := await self._status():
                changed = last is None or status != replace(last, checked_at=status.checked_at)
                if changed:
                    log.info(status.message, state=status.state)
                if changed or self._stopwatch() >= due:
                    last, due = status, self._stopwatch() + _REPEAT_SECONDS
                    encoded = msgspec.json.encode(status)
                    self._context.publisher.set_latest(FEED_STATUS, FEED_STATUS_KEY, encoded)
            await asyncio.sleep(min(self._context.interval, _CHECK_SECONDS))

    async def _status(self) -> FeedStatus | None:
        """Return the status, of which there is none until a scoreboard has answered or failed."""
        poller, day = self._poller, self._context.today
        name, problems = poller.feed_of_new_games, self._problems()
        listings = poller.listings[name]
        listed = listings.latest.games if listings.latest and not listings.outage.is_down else None
        playing = [each for each in poller.open_games if each.state in ("live", "stale")]
        flowing = [each for each in playing if not each.outage.is_down]
        if (playing and not flowing) or (listed is None and not flowing):
            return self._failing(name, problems) if problems else None

        games = max(sum(game.header.date == day for game in listed or []), len(poller.open_games))
        if not games:
            return await self._no_games(name, day, listed or [])
        in_use = sorted({each.followed.feed for each in flowing}) or [name]
        titles = " and ".join(self._context.feeds[feed].title for feed in in_use)
        message = f"{count_of(games, 'game')} today, from {titles}."
        preferred = self._context.preferred
        if preferred in problems and preferred not in in_use:
            message += f" {self._describe(preferred, problems[preferred])}"
        return self._status_now("following", message, preferred if preferred in in_use else in_use[0], games)

    def _problems(self) -> dict[str, PollError]:
        """Return each feed's latest failure: of a game that is stuck on it, or else of its scoreboard."""
        poller = self._poller
        outages = [(name, listings.outage) for name, listings in poller.listings.items()]
        outages += [(each.followed.feed, each.outage) for each in poller.open_games if each.outage.is_down]
        return {name: outage.error for name, outage in outages if outage.error}

    def _failing(self, name: str, problems: dict[str, PollError]) -> FeedStatus:
        refused = any(error.outcome in ("blocked", "rate_limited") for error in problems.values())
        advice = "try another network or set HOOPCAST_USER_AGENT, and " if refused else ""
        sentences = [self._describe(*problem) for problem in problems.items()]
        doctor = f"hoopcast doctor{self._context.league.option}"
        sentences.append(f"Both feeds are being tried. If this lasts, {advice}run `{doctor}`.")
        return self._status_now("refused" if refused else "unreachable", " ".join(sentences), name)

    async def _no_games(self, name: str, day: dt.date, listed: list[Game]) -> FeedStatus:
        if self._stopwatch() >= self._calendar_due:
            self._calendar_due = self._stopwatch() + _CALENDAR_SECONDS
            with suppress(PollError, TimeoutError):  # the status is true without the next date
                async with asyncio.timeout(_WAIT_FOR_CALENDAR_SECONDS):
                    self._calendar = await self._context.espn.calendar(day).read()
        if name == "nba" and (day in self._calendar if self._calendar else listed):
            message = (
                f"No games are listed for today yet: {self._context.feeds[name].title} shows yesterday's"
                " until late morning, US Eastern."
            )
            return self._status_now("no_games", message, name)
        following = min((each for each in self._calendar if each > day), default=None)
        when = f" The next are on {following:%A} {following.day} {following:%B %Y}." if following else ""
        return replace(self._status_now("no_games", f"No games today.{when}", name), next_games_on=following)

    def _status_now(self, state: FeedState, message: str, feed: str, games: int = 0) -> FeedStatus:
        now = dt.datetime.fromtimestamp(self._context.now(), dt.UTC)
        return FeedStatus(state=state, message=message, feed=feed, games_today=games, checked_at=now)

    def _describe(self, feed: str, error: PollError) -> str:
        return f"{self._context.feeds[feed].title}: {error}."
