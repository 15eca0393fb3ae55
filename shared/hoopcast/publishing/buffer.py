"""Queues records for the broker. Whoever adds one never waits, however long the broker is away."""

import threading

import structlog

from hoopcast.errors import UnavailableError
from hoopcast.settings import Settings
from hoopcast.streaming.producer import Producer
from hoopcast.streaming.topics import PLAYS, Topic
from hoopcast.telemetry import metrics

# Each copy of a game replaces the one before it, so a long queue can lose its oldest.
_COPIES_KEPT = 16
_RETRY_SECONDS = 1.0
_CLOSING_SECONDS = 10.0

log = structlog.get_logger(__name__)


class PlaysBuffer:
    """Queues records for a thread that sends them, and retries until the broker takes them."""

    def __init__(self, settings: Settings) -> None:
        self._producer = Producer(settings)
        self._copies: dict[str, list[bytes]] = {}
        self._latest: dict[tuple[Topic, str], bytes] = {}
        self._changed = threading.Condition()
        self._closed = False
        self._problem = "the broker has not answered"
        self._sender = threading.Thread(target=self._keep_sending, name="plays-buffer", daemon=True)
        self._sender.start()

    def add(self, game_id: str, copy: bytes) -> None:
        with self._changed:
            self._queue(game_id, [*self._copies.get(game_id, []), copy])
            self._latest.pop((PLAYS, game_id), None)
            self._changed.notify()

    def set_latest(self, topic: Topic, key: str, value: bytes) -> None:
        """Send a tick or a status, which replaces any with its key that is still waiting."""
        with self._changed:
            self._latest[topic, key] = value
            self._changed.notify()

    def close(self) -> None:
        """Wait for the broker to take what is left, and raise `UnavailableError` if it does not."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._sender.join(_CLOSING_SECONDS)
        if self._sender.is_alive():
            raise UnavailableError(f"the latest records were not delivered: {self._problem}")
        self._producer.close()

    def _keep_sending(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._copies or self._latest or self._closed)
                if not (self._copies or self._latest):
                    return
                copies, self._copies = self._copies, {}
                latest, self._latest = self._latest, {}
            try:
                for game_id, waiting in copies.items():
                    for copy in waiting:
                        self._producer.send(PLAYS, game_id, copy)
                for (topic, key), value in latest.items():
                    self._producer.send(topic, key, value)
                self._producer.flush()
            except UnavailableError as problem:
                self._problem = str(problem)
                log.warning("records are waiting for the broker", reason=self._problem)
                self._requeue(copies, latest)

    def _requeue(self, copies: dict[str, list[bytes]], latest: dict[tuple[Topic, str], bytes]) -> None:
        with self._changed:
            # A tick is not worth a second try, and nor is a status once we are closing.
            statuses = {(topic, key): value for (topic, key), value in latest.items() if topic is not PLAYS}
            self._latest = {} if self._closed else statuses | self._latest
            for game_id, waiting in copies.items():
                self._queue(game_id, waiting + self._copies.get(game_id, []))
            self._changed.wait(_RETRY_SECONDS)

    def _queue(self, game_id: str, copies: list[bytes]) -> None:
        self._copies[game_id] = copies[-_COPIES_KEPT:]
        if superseded := copies[:-_COPIES_KEPT]:
            metrics.RECORDS_IGNORED.labels("superseded before it was sent").inc(len(superseded))
