"""Writes a processor's output. Faust's own producer may reorder a retry, and only logs a failure."""

import asyncio
from collections.abc import Iterable
from typing import Self

import msgspec
from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError, MessageSizeTooLargeError
from aiokafka.partitioner import DefaultPartitioner
from aiokafka.producer.message_accumulator import BatchBuilder
from aiokafka.record.default_records import DefaultRecordBatch

from hoopcast.errors import HoopcastError
from hoopcast.settings import Settings
from hoopcast.streaming.client_config import client_options, missing_topic, unreachable
from hoopcast.streaming.topics import MAX_RECORD_BYTES, MEGABYTE, Topic
from hoopcast.telemetry import metrics

_BATCH_BYTES = MEGABYTE  # The updates of a whole game then take one request.
_partition_of = DefaultPartitioner()


class AsyncProducer:
    """Writes a processor's records through an idempotent producer, and raises if a write fails."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._producer = AIOKafkaProducer(
            **client_options(settings),
            enable_idempotence=True,
            max_batch_size=_BATCH_BYTES,
            max_request_size=MAX_RECORD_BYTES,
        )

    async def __aenter__(self) -> Self:
        try:
            await self._producer.start()
        except KafkaError as error:
            await self._producer.stop()
            raise unreachable(self._settings, error) from None
        return self

    async def __aexit__(self, *_: object) -> None:
        # Whatever is unsent belongs to an unacknowledged record, which will be handled again.
        await asyncio.wait([asyncio.ensure_future(self._producer.stop())], timeout=2)

    async def require(self, topics: Iterable[Topic]) -> None:
        """Fail with a clear message, rather than wait, for a topic that does not exist."""
        existing = (await self._producer.client.fetch_all_metadata()).topics()
        for name in (topic.name(self._settings) for topic in topics):
            if name not in existing:
                raise missing_topic(name)

    async def send(
        self, topic: Topic, key: str | bytes, messages: Iterable[object], partition: int | None = None
    ) -> None:
        """Write `messages` as JSON, in order, and return once the broker has them all.

        A message that is None is written as a tombstone, which removes its key from a compacted topic.
        """
        name = topic.name(self._settings)
        values = [None if message is None else msgspec.json.encode(message) for message in messages]
        key = key.encode() if isinstance(key, str) else key
        try:
            if partition is None:
                partitions = sorted(await self._producer.partitions_for(name))
                partition = _partition_of(key, partitions, partitions)
            batch = _new_batch(topic)
            for value in values:
                while batch.append(key=key, value=value, timestamp=None) is None:
                    await (await self._producer.send_batch(batch, name, partition=partition))
                    batch = _new_batch(topic)
            await (await self._producer.send_batch(batch, name, partition=partition))
        except MessageSizeTooLargeError:
            raise HoopcastError(f"the output is too large for {name}") from None
        except KafkaError as error:
            raise unreachable(self._settings, error) from None
        metrics.RECORDS_WRITTEN.labels(topic.stem).inc(len(values))


def _new_batch(topic: Topic) -> BatchBuilder:
    codec = DefaultRecordBatch.CODEC_GZIP if topic.gzipped else DefaultRecordBatch.CODEC_NONE
    return BatchBuilder(_BATCH_BYTES, codec)
