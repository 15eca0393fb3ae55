"""Writes records from plain, blocking code, with kafka-python."""

from functools import partial
from typing import Self

from kafka import KafkaProducer
from kafka.codec import gzip_encode
from kafka.errors import KafkaError
from kafka.record import default_records

from hoopcast.settings import Settings
from hoopcast.streaming.client_config import client_options, unreachable
from hoopcast.streaming.topics import MAX_RECORD_BYTES, Topic
from hoopcast.telemetry import metrics

# kafka-python has no setting for the level. Its 9 takes three times as long over a game, to save 5%.
default_records.gzip_encode = partial(gzip_encode, compresslevel=6)


class Producer:
    """Keeps each key's records in order, through retries. It may be shared between threads.

    `send` only queues. A record that the broker never took makes the next `send` or `flush` raise
    `UnavailableError`, so none is lost in silence.

    Records are `compressed` with gzip, the one codec that every client reads with no further library. It
    makes a game so far an eighth of its size.
    """

    def __init__(self, settings: Settings, *, compressed: bool = True) -> None:
        self._settings = settings
        self._failure: BaseException | None = None
        try:
            self._producer = KafkaProducer(
                **client_options(settings),
                enable_idempotence=True,
                compression_type="gzip" if compressed else None,
                max_request_size=MAX_RECORD_BYTES,
                bootstrap_timeout_ms=10_000,
                reconnect_backoff_max_ms=1000,
                allow_auto_create_topics=False,
                metrics_enabled=False,
            )
        except KafkaError as error:
            raise unreachable(settings, error) from None

    def send(self, topic: Topic, key: str | bytes | None, value: bytes | None) -> None:
        self._raise_failure()
        try:
            sent = self._producer.send(
                topic.name(self._settings), key=key.encode() if isinstance(key, str) else key, value=value
            )
        except KafkaError as error:
            raise unreachable(self._settings, error) from None
        sent.add_callback(lambda _: metrics.RECORDS_WRITTEN.labels(topic.stem).inc())
        sent.add_errback(self._remember)

    def flush(self) -> None:
        """Block until the broker has everything sent so far."""
        self._producer.flush()
        self._raise_failure()

    def close(self) -> None:
        try:
            self._producer.flush(timeout=10)
        except KafkaError as error:
            self._remember(error)
        self._producer.close(timeout=0)
        self._raise_failure()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _remember(self, failure: BaseException) -> None:
        self._failure = failure

    def _raise_failure(self) -> None:
        failure, self._failure = self._failure, None
        if failure:
            raise unreachable(self._settings, failure)
