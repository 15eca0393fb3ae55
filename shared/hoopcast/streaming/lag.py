"""Asks the broker for a consumer group's lag, and for the records that expired before it read them.

Faust's own figures stand still while it is not fetching, and know nothing of a partition not yet read.
Kafka's clients skip past expired records in silence.
"""

import threading
from collections.abc import Iterable, Sequence

import structlog
from kafka import OffsetAndMetadata, TopicPartition
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from hoopcast.errors import UnavailableError
from hoopcast.settings import Settings
from hoopcast.streaming.admin import Admin, Offsets, admin
from hoopcast.streaming.topics import Topic, group_name
from hoopcast.telemetry import metrics

_EVERY_SECONDS = 2
# A broker that has just started refuses the first few questions about a group.
_RETRY_FOR_SECONDS, _FAILURES_TO_WARN = 10, 5

log = structlog.get_logger(__name__)


class LagMonitor:
    """Measures the lag from a thread of its own. While the broker does not answer, no lag is known."""

    def __init__(self, service: str, settings: Settings, topics: Sequence[Topic]) -> None:
        self._service, self._settings, self._topics = service, settings, topics
        self._lags: dict[tuple[str, int], int] = {}
        self._lost_up_to: dict[TopicPartition, int] = {}
        self._stop = threading.Event()
        metrics.start_from_zero(metrics.RECORDS_LOST, (topic.stem for topic in topics))

    @retry(
        retry=retry_if_exception_type(UnavailableError),
        wait=wait_fixed(0.5),
        stop=stop_after_delay(_RETRY_FOR_SECONDS),
        reraise=True,
    )
    def start(self) -> None:
        """Report what was lost while the service was away, before a commit hides the gap, and then watch."""
        with admin(self._settings) as cluster:
            for topic in self._topics:
                if any(cluster.first_offsets(topic).values()):
                    self._report_losses(topic, cluster.offsets(self._service, topic))
            # With nothing left to read there would be no commit, and every start would report them again.
            # The broker ignores this while the group has members.
            past_the_loss = {part: OffsetAndMetadata(to, "", -1) for part, to in self._lost_up_to.items()}
            cluster.client.alter_group_offsets(group_name(self._service, self._settings), past_the_loss)
        threading.Thread(target=self._watch, daemon=True).start()

    def stop(self) -> None:
        self._stop.set()

    def is_behind_on(self, partitions: Iterable[tuple[str, int]]) -> bool:
        # A transaction's commit marker takes an offset on its partition, and is never handled.
        return any(self._lags.get(partition, 0) > 1 for partition in partitions)

    def _watch(self) -> None:
        failures = 0
        while not self._stop.is_set():
            try:
                with admin(self._settings) as cluster:
                    while not self._stop.is_set():
                        self._measure(cluster)
                        failures = 0
                        self._stop.wait(_EVERY_SECONDS)
            except Exception as error:  # A thread that died would leave its last figure standing.
                self._lags.clear()
                metrics.CONSUMER_LAG.clear()
                failures += 1
                if not self._stop.wait(_EVERY_SECONDS) and failures == _FAILURES_TO_WARN:
                    log.warning("the lag is unknown", reason=str(error))

    def _measure(self, cluster: Admin) -> None:
        for topic in self._topics:
            offsets = cluster.offsets(self._service, topic)
            self._report_losses(topic, offsets)
            lags = {partition: each.lag for partition, each in offsets.items()}
            self._lags.update(lags)
            metrics.CONSUMER_LAG.labels(topic.stem).set(sum(lags.values()))

    def _report_losses(self, topic: Topic, offsets: dict[TopicPartition, Offsets]) -> None:
        """Log and count each lost record once."""
        lost = 0
        for partition, (first, committed, _) in offsets.items():
            if (gap := first - max(committed or 0, self._lost_up_to.get(partition, 0))) > 0:
                lost += gap
                self._lost_up_to[partition] = first
        if not lost:
            return
        metrics.RECORDS_LOST.labels(topic.stem).inc(lost)
        if any(each.committed is not None for each in offsets.values()):
            log.error("records expired before they were read", topic=topic.stem, records=lost)
        else:  # A broker forgets the position of a group that stays away for `offsets.retention.minutes`.
            log.warning("records expired that may not have been read", topic=topic.stem, at_most=lost)
