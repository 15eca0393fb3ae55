"""Holds what the tasks of live ingest share."""

import datetime as dt
from collections.abc import Callable

import aiohttp

from hoopcast.publishing.publisher import IngestPublisher
from hoopcast.settings import Settings
from hoopcast.sources.feed_clients import Espn, Feed, Nba
from hoopcast_ingest.live.injuries import InjuryWatcher
from hoopcast_ingest.live.pacing import RequestBudget
from hoopcast_ingest.live.recording import Recording


class PollContext:
    """Holds the feeds and the publisher. Games come from `preferred`, and from `standby` when that fails."""

    def __init__(
        self,
        settings: Settings,
        session: aiohttp.ClientSession,
        publisher: IngestPublisher,
        now: Callable[[], float],
    ) -> None:
        self.league, self.publisher, self.now = settings.league, publisher, now
        self.interval = settings.poll_seconds
        self.espn, self.nba = Espn(session, settings), Nba(session, settings)
        self.feeds: dict[str, Feed] = {feed.name: feed for feed in (self.espn, self.nba)}
        self.preferred = settings.feed
        (self.standby,) = self.feeds.keys() - {self.preferred}
        self.recording = Recording(settings.record) if settings.record else None
        self.injuries = InjuryWatcher(self.espn, publisher.take_injuries, now)
        self.budget = RequestBudget()

    @property
    def today(self) -> dt.date:
        return self.league.calendar.date_at(self.now())
