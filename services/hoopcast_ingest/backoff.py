"""Decides how long to back off after a failed poll, and when a feed counts as down."""

import random
from collections.abc import Callable
from typing import Literal

import structlog

from hoopcast.publishing.conventions import STALE_SECONDS
from hoopcast.sources.polling.http import Failure, PollError
from hoopcast.telemetry import metrics

_DEFAULT_INTERVAL = 2.0
_EXPECTED_FAILURES: tuple[Failure, ...] = ("no_file_yet", "older")
_REFUSALS_TO_BE_DOWN = 2

# A feed that refuses us is left alone for longer than one that is merely failing.
_MAX_BACKOFF_SECONDS: dict[Failure, int] = {"older": 2, "no_file_yet": 4, "blocked": 300, "rate_limited": 60}
_MAX_BACKOFF_SECONDS_OTHERWISE = 16

log = structlog.get_logger(__name__)


def scaled(seconds: float, interval: float) -> float:
    """Return a pause, given in seconds at the default polling interval, in proportion to this one."""
    return seconds * interval / _DEFAULT_INTERVAL


def grace_period(interval: float) -> float:
    """Return how long a failure or a doubt must last to be acted on: 30 s, unless polls are rapid."""
    return min(STALE_SECONDS, 60 * interval)


class Backoff:
    """Counts each poll, logs each change of outcome, and backs off exponentially, with jitter."""

    def __init__(
        self,
        feed: str,
        document: Literal["scoreboard", "game", "line", "results"],
        interval: float,
        **about: str,
    ) -> None:
        self._feed, self._document, self._interval = feed, document, interval
        self._log = log.bind(feed=feed, document=document, **about)
        self._failure: Failure | None = None
        self._failures_in_a_row = 0
        self._logged: set[Failure] = set()

    def succeeded(self) -> None:
        metrics.FEED_POLLS.labels(self._feed, self._document, "ok").inc()
        metrics.FEED_LAST_GOOD.labels(self._feed, self._document).set_to_current_time()
        if self._failure and self._failure not in _EXPECTED_FAILURES:
            self._log.info("the feed is answering again")
        self._failure, self._failures_in_a_row = None, 0

    def failed(self, error: PollError) -> float:
        """Return the seconds to wait before the next poll."""
        metrics.FEED_POLLS.labels(self._feed, self._document, error.outcome).inc()
        if error.outcome != self._failure:
            self._log_failure(error)
        self._failure = error.outcome
        self._failures_in_a_row += 1
        cap = scaled(_MAX_BACKOFF_SECONDS.get(error.outcome, _MAX_BACKOFF_SECONDS_OTHERWISE), self._interval)
        longest = min(self._interval * 2 ** min(self._failures_in_a_row, 10), cap)
        return max(random.uniform(max(longest / 2, self._interval), longest), error.retry_after)

    def _log_failure(self, error: PollError) -> None:
        message = str(error)
        if error.outcome == "blocked" and self._document in ("scoreboard", "game"):
            other = "nba" if self._feed == "espn" else "espn"
            message += f". The other feed is tried in its place; to start there, use --feed {other}"
        if error.outcome not in _EXPECTED_FAILURES:
            self._log.warning(message, outcome=error.outcome)
        elif error.outcome not in self._logged:
            self._log.info(message, outcome=error.outcome)
        self._logged.add(error.outcome)


class Outage:
    """Tells an address that is down from one that has failed a poll or two."""

    def __init__(self, interval: float, stopwatch: Callable[[], float]) -> None:
        self.error: PollError | None = None
        self._grace, self._stopwatch = grace_period(interval), stopwatch
        self._since = 0.0
        self._refusals = 0

    def before_poll(self) -> None:
        """Note the time, so that a poll which hangs has been failing since it began."""
        if self.error is None:
            self._since = self._stopwatch()

    def failed(self, error: PollError) -> None:
        self.error = error
        self._refusals += error.outcome == "blocked"

    def end(self) -> None:
        self.error, self._refusals = None, 0

    @property
    def has_lasted(self) -> bool:
        return self.error is not None and self._stopwatch() - self._since >= self._grace

    @property
    def is_down(self) -> bool:
        """Tell whether the failures have lasted, or are plain refusals, which waiting will not end."""
        return self.has_lasted or self._refusals >= _REFUSALS_TO_BE_DOWN
