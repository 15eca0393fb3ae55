"""Holds the latest runs, as read from the public topics, within a fixed amount of memory."""

import time
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import msgspec
import structlog

from hoopcast.errors import HoopcastError, NotFoundError
from hoopcast.game.game import LIVE_RUN
from hoopcast.messages.feed_status import FeedStatus
from hoopcast.messages.outside import ReceivedForecast, read_outside_forecast
from hoopcast.messages.public import Evaluation, Highlight, Update
from hoopcast.scoring import BINS
from hoopcast.streaming.reader import Record
from hoopcast.streaming.topics import (
    EVALUATIONS,
    FEED_STATUS,
    HIGHLIGHTS,
    MEGABYTE,
    OUTSIDE_FORECASTS,
    PROBABILITIES,
)
from hoopcast.telemetry import metrics
from hoopcast_gateway.delay import NOW, HeldBack
from hoopcast_gateway.tonight.game_timeline import GameRecord, GameTimeline
from hoopcast_gateway.tonight.outside_forecasts import OutsideForecasts
from hoopcast_gateway.tonight.run import Run, RunSummary

TOPICS = (PROBABILITIES, EVALUATIONS, HIGHLIGHTS, OUTSIDE_FORECASTS, FEED_STATUS)
MAX_RUNS = 8
MAX_BYTES = 250 * MEGABYTE  # a whole season fits
MAX_TEXT = 500
SILENCE = timedelta(seconds=15)
_ABANDONED_SECONDS = 3600

log = structlog.get_logger(__name__)


class RunStore:
    def __init__(self) -> None:
        self.caught_up = False
        self.outside = OutsideForecasts()
        self._runs: dict[str, Run] = {}
        self._feed_status: FeedStatus | None = None

    def take(self, batch: Sequence[Record]) -> None:
        for stem, count in Counter(record.topic.stem for record in batch).items():
            metrics.RECORDS_READ.labels(stem).inc(count)
        for record in batch:
            try:
                message = _decode(record)
            except (HoopcastError, ValueError, RecursionError) as error:
                metrics.RECORDS_IGNORED.labels("malformed").inc()
                where = record.topic.stem, record.partition, record.offset
                log.warning("malformed", record=where, reason=str(error))
                continue
            if isinstance(message, FeedStatus):
                self._feed_status = message
            elif isinstance(message, ReceivedForecast):
                if self.outside.take(message) and message.run in self._runs:
                    self._runs[message.run].announce(message)
            elif not (self._runs.get(message.run) or self._begin_run(message)).take(message):
                metrics.RECORDS_IGNORED.labels("not newer").inc()
        self._make_room()

    def run(self, name: str | None, moment: float = NOW) -> Run | None:
        """Give the named run, or else the one most recently active as of the moment.

        Runs that are active together do not take turns: the live one wins, or else the newer. While live
        ingest is at work, a replay that has ended gives way to the live run, even if that has no games.
        """
        if name:
            return self._runs.get(name)
        lately = datetime.fromtimestamp(max(min(moment, time.time()), 0), UTC) - SILENCE
        begun = [run for run in self._runs.values() if run.started_at.timestamp() <= moment]
        latest = max(
            begun or self._runs.values(),
            key=lambda run: (min(run.active_at, lately), run.name == LIVE_RUN, run.started_at),
            default=None,
        )
        status = self.feed_status()
        if latest and status and latest.active_at < min(lately, status.checked_at):
            return self._runs.get(LIVE_RUN)
        return latest

    def known_run(self, name: str | None, moment: float = NOW) -> Run | None:
        """Give the named or default run, and raise `NotFoundError` for a name that is not held."""
        if name and name not in self._runs:
            raise NotFoundError(f"there is no run {name!r}: /api/runs lists them")
        return self.run(name, moment)

    def games_with_id(self, game_id: str) -> dict[str, GameTimeline]:
        """Give each run's game with this id, by the run's name, the newest run first."""
        return {run.name: run.games[game_id] for run in self._newest_first() if game_id in run.games}

    def held_back(self, moment: float) -> HeldBack:
        """Give the live games that the history must leave out, since their end is not due at the moment."""
        live = self._runs.get(LIVE_RUN) if moment != NOW else None
        return {
            game_id: latest.date
            for game_id, game in (live.games.items() if live else ())
            # The history may hear of a game's end a moment before we do.
            if (latest := game.latest())
            and latest.status != "scheduled"
            and game.has_news_after(moment - _ABANDONED_SECONDS * (latest.status == "live"))
        }

    def feed_status(self) -> FeedStatus | None:
        """Give what live ingest last said, unless it has stopped."""
        status = self._feed_status
        return status if status and status.is_current(datetime.now(UTC)) else None

    def summaries(self) -> list[RunSummary]:
        return [run.summary() for run in self._newest_first()]

    def _newest_first(self) -> list[Run]:
        return sorted(self._runs.values(), key=lambda run: run.started_at)[::-1]

    def _begin_run(self, first: GameRecord) -> Run:
        started_at = first.evaluated_at if isinstance(first, Evaluation) else first.published_at
        return self._runs.setdefault(first.run, Run(first.run, first.origin, started_at))

    def _make_room(self) -> None:
        """Drop what is past the limits. Games go from the largest run, so a replay spares tonight's."""
        by_worth = sorted(self._runs.values(), key=lambda run: (run.name == LIVE_RUN, run.active_at))
        for run in by_worth[:-MAX_RUNS]:
            del self._runs[run.name]
        for run in self._runs.values():
            run.events.trim(time.time())
        sizes = {run: run.size for run in self._runs.values()}
        while sum(sizes.values()) > MAX_BYTES:
            largest = max(sizes, key=sizes.__getitem__)
            _, forgotten = largest.games.popitem(last=False)
            sizes[largest] -= forgotten.size


def _decode(record: Record) -> GameRecord | ReceivedForecast | FeedStatus:
    """Decode a record as the catalogue has it, and cut any text that is too long."""
    if record.topic is OUTSIDE_FORECASTS:
        return read_outside_forecast(record.key, record.value, record.timestamp, record.offset)
    message: GameRecord | FeedStatus = msgspec.json.decode(record.value, type=record.topic.records[0])
    if isinstance(message, (Update, Highlight)):
        message.text = message.text[:MAX_TEXT]
    if isinstance(message, Update) and message.revision:
        for revised in message.revision.plays:
            revised.text = revised.text[:MAX_TEXT]
    elif isinstance(message, Evaluation):
        for play in message.biggest_plays:
            play.text = play.text[:MAX_TEXT]
        for score in message.scores:
            if not len(score.reliability.forecasts) == len(score.reliability.p_home_sum) == BINS:
                raise ValueError(f"reliability must have {BINS} bins")
    return message
