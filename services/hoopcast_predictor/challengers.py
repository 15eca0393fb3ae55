"""Runs the challengers so that none can delay or stop the default model's updates.

Built-in models are table look-ups, and are called directly. A package's model runs in its own process, and
an update waits for it only while it has been answering within milliseconds. An answer that misses its
update still reaches the evaluator, in a forecast of its own, so a slow model is scored all the same.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future, wait
from functools import partial

import structlog

from hoopcast.game.arrays import Floats
from hoopcast.game.snapshots import Snapshots
from hoopcast.messages.internal import Forecast
from hoopcast.models.interface import PriorColumns
from hoopcast.models.registry import NAMES
from hoopcast.models.versions import ModelVersion
from hoopcast.telemetry import metrics
from hoopcast_predictor.challenger_process import Reply, Request, ask
from hoopcast_predictor.challenger_queue import ChallengerQueue, quick_seconds
from hoopcast_predictor.forecast import late_forecast, outline

SKIP_REASONS = ("error", "invalid", "slow", "missing")

_ROUND_TRIP_SECONDS = 0.008  # allowed beyond a quick model's own time

log = structlog.get_logger(__name__)


class Challengers:
    """Gives each record's probabilities when called. Then pass the forecast that was sent to `score_late`."""

    def __init__(self) -> None:
        self._queues: dict[ModelVersion, ChallengerQueue] = {}
        self._problems: dict[ModelVersion, str | None] = {}
        self._unanswered: dict[ModelVersion, Future[Reply]] = {}  # of the latest record
        self._late: asyncio.Queue[tuple[ModelVersion, Forecast, Reply]] = asyncio.Queue()

    def prepare(self, version: ModelVersion) -> None:
        """Start a challenger's process ahead of its first game."""
        if version.name not in NAMES:
            self._queue(version).start()

    def __call__(
        self, versions: Sequence[ModelVersion], rows: Snapshots, priors: PriorColumns
    ) -> dict[ModelVersion, Floats]:
        """Give `p_home` by each version that answers soundly and at once, and count the others."""
        calls, quick = {}, []
        if plugins := [version for version in versions if version.name not in NAMES]:
            request = Request.from_snapshots(rows, priors)
            quick = [version for version in plugins if self._queue(version).is_quick]
            calls = {version: self._queue(version).submit(request) for version in plugins}
        replies = {version: ask(version, rows, priors) for version in versions if version not in calls}
        if quick:
            wait([calls[version] for version in quick], quick_seconds(len(rows)) + _ROUND_TRIP_SECONDS)
        replies |= {version: call.result() for version, call in calls.items() if call.done()}
        self._unanswered = {version: call for version, call in calls.items() if version not in replies}
        if self._unanswered:
            metrics.CHALLENGERS_SKIPPED.labels("slow").inc(len(self._unanswered))
        answered = [version for version in versions if version in replies]
        return {each: replies[each].probabilities for each in answered if self._is_sound(each, replies[each])}

    def score_late(self, forecast: Forecast) -> None:
        """Have the latest record's missing answers follow its `forecast` to the evaluator when they come."""
        if forecast.seconds:
            for version, call in self._unanswered.items():
                asyncio.wrap_future(call).add_done_callback(
                    partial(self._answered, version, outline(forecast))
                )

    def _answered(self, version: ModelVersion, forecast: Forecast, reply: asyncio.Future[Reply]) -> None:
        self._late.put_nowait((version, forecast, reply.result()))

    async def keep_sending(self, send: Callable[[Forecast], Awaitable[None]]) -> None:
        """Send each late answer as a forecast, until cancelled."""
        while True:
            version, forecast, reply = await self._late.get()
            if self._is_sound(version, reply):
                await send(late_forecast(forecast, version, reply.probabilities))

    def close(self) -> None:
        for queue in self._queues.values():
            queue.close()

    def _queue(self, version: ModelVersion) -> ChallengerQueue:
        if version not in self._queues:
            self._queues[version] = ChallengerQueue(version)
        return self._queues[version]

    def _is_sound(self, version: ModelVersion, reply: Reply) -> bool:
        """Count a reply that has no probabilities, and log it if its problem is new."""
        if reply.problem:
            metrics.CHALLENGERS_SKIPPED.labels(reply.problem).inc()
            if reply.problem != self._problems.get(version):
                log.warning(
                    "challenger left out", model=version.ref, reason=reply.problem, detail=reply.detail
                )
        self._problems[version] = reply.problem
        return not reply.problem
