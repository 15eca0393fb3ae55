"""Reads the public topics for the scoreboard."""

import asyncio
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from queue import SimpleQueue

import msgspec

from hoopcast.settings import Settings
from hoopcast.streaming.reader import Record, follow, read_to_end
from hoopcast.streaming.topics import EVALUATIONS, Topic
from hoopcast_cli.up.board import BoardRecord

# A busy stream then costs the broker a few large fetches a second.
_GATHERING_SECONDS = 0.1


class BackgroundConsumer:
    """Reads in a thread of its own, so that a broker in trouble never holds up the supervisor."""

    def __init__(self, settings: Settings, topics: Sequence[Topic], since: datetime) -> None:
        self._batches: SimpleQueue[list[Record]] = SimpleQueue()
        self._closing = threading.Event()
        self._thread = threading.Thread(
            target=asyncio.run, args=[self._follow(settings, topics, since)], daemon=True
        )
        self._thread.start()

    def take(self) -> Iterator[BoardRecord]:
        """Give what has come since the last call. Of a game's updates, only the newest is worth decoding."""
        records = [record for _ in range(self._batches.qsize()) for record in self._batches.get()]
        newest = {(each.topic.stem, each.key): each for each in records if each.topic != EVALUATIONS}
        return _decoded([*newest.values(), *(each for each in records if each.topic == EVALUATIONS)])

    def close(self) -> None:
        self._closing.set()
        self._thread.join(timeout=1)

    async def _follow(self, settings: Settings, topics: Sequence[Topic], since: datetime) -> None:
        while not self._closing.is_set():
            with suppress(Exception):  # The services tell of a lost broker.
                async for batch in follow(settings, topics, since):
                    if self._closing.is_set():
                        return
                    self._batches.put(batch)
                    await asyncio.sleep(_GATHERING_SECONDS)
            await asyncio.sleep(1)


def all_evaluations(settings: Settings) -> Iterator[BoardRecord]:
    async def read() -> list[Record]:
        return [record async for record in read_to_end(settings, EVALUATIONS)]

    return _decoded(asyncio.run(read()))


def _decoded(records: Iterable[Record]) -> Iterator[BoardRecord]:
    for record in records:
        # Someone else's record is none of the scoreboard's business.
        with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            yield msgspec.json.decode(record.value, type=record.topic.records[0])
