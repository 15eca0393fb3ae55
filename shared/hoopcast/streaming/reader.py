"""Reads topics with no consumer group, and so with nothing to commit."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from datetime import datetime

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import KafkaError
from msgspec import Struct

from hoopcast.settings import Settings
from hoopcast.streaming.admin import admin
from hoopcast.streaming.client_config import client_options, unreachable
from hoopcast.streaming.topics import Topic

MAX_BATCH = 2000  # records; a whole fetch, once decompressed, can take tens of megabytes


class Record(Struct, frozen=True, gc=False):
    topic: Topic
    partition: int
    offset: int
    key: bytes | None
    value: bytes
    timestamp: float = 0.0  # Kafka's, in Unix seconds: by default the producer's clock when it was sent


async def follow(
    settings: Settings, topics: Sequence[Topic], since: datetime | None = None, partition: int | None = None
) -> AsyncGenerator[list[Record]]:
    """Yield batches of records written from `since`, or from the beginning, without end.

    The first empty batch comes exactly when all that was there at the start has been given. Later ones
    mean that nothing has come for a moment.
    """
    by_name = {topic.name(settings): topic for topic in topics}
    async with _consumer(settings, topics, partition) as consumer:

        async def next_batch() -> list[Record]:
            return [
                Record(
                    by_name[found.topic],
                    found.partition,
                    found.offset,
                    found.key,
                    found.value or b"",
                    found.timestamp / 1000,
                )
                for batch in (await consumer.getmany(timeout_ms=500, max_records=MAX_BATCH)).values()
                for found in batch
            ]

        ends = await consumer.end_offsets(list(consumer.assignment()))
        if since:
            firsts = await consumer.offsets_for_times(dict.fromkeys(ends, int(since.timestamp() * 1000)))
            for part, first in firsts.items():
                consumer.seek(part, first.offset if first else ends[part])
        for part, end in ends.items():
            while await consumer.position(part) < end:
                if batch := await next_batch():
                    yield batch
        yield []
        while True:
            yield await next_batch()


async def read_to_end(
    settings: Settings, topic: Topic, partition: int | None = None
) -> AsyncIterator[Record]:
    """Yield all that a topic, or one of its partitions, holds now."""
    async with aclosing(follow(settings, [topic], partition=partition)) as batches:
        while batch := await anext(batches):
            for record in batch:
                yield record


@asynccontextmanager
async def _consumer(
    settings: Settings, topics: Sequence[Topic], partition: int | None
) -> AsyncIterator[AIOKafkaConsumer]:
    consumer = AIOKafkaConsumer(
        **client_options(settings), auto_offset_reset="earliest", fetch_max_wait_ms=100
    )
    try:
        await consumer.start()
        if partition is None:
            parts = await asyncio.to_thread(_all_partitions, settings, topics)
        else:
            parts = [TopicPartition(topic.name(settings), partition) for topic in topics]
        consumer.assign(parts)
        yield consumer
    except KafkaError as error:
        raise unreachable(settings, error) from None
    finally:
        # In a task of its own, because `stop` can leak the cancellation of its helpers.
        await asyncio.wait([asyncio.create_task(consumer.stop())], timeout=2)


def _all_partitions(settings: Settings, topics: Sequence[Topic]) -> list[TopicPartition]:
    with admin(settings) as cluster:
        return [TopicPartition(*part) for topic in topics for part in cluster.partitions(topic)]
