"""Keeps each game's state in a dictionary for each partition, backed by a compacted topic."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Generic, TypeVar

import msgspec

from hoopcast.game.game import Game, Tick
from hoopcast.messages.internal import Progress
from hoopcast.settings import Settings
from hoopcast.streaming.async_producer import AsyncProducer
from hoopcast.streaming.reader import Record, read_to_end
from hoopcast.streaming.topics import Topic

State = TypeVar("State")
GameMessage = Game | Tick | Progress

STATE_KEPT_DAYS = 60

_SWEEP_SECONDS = 3600


class _Age(msgspec.Struct, order=True):
    """This is all that is read of a state until its game is seen, so a faulty one stops no other game."""

    epoch: int = 0
    version: int = 0
    as_of: float = -inf


_decode_age = msgspec.json.Decoder(_Age).decode


@dataclass
class _Partition:
    states: dict[bytes, tuple[bytes, float]] = field(default_factory=dict)  # with when each was written
    swept_at: float = -inf


class StateStore(Generic[State]):
    """Holds each game's state encoded, which keeps a replayed game under a kilobyte once it is over."""

    def __init__(
        self, settings: Settings, producer: AsyncProducer, topic: Topic, decode: Callable[[bytes], State]
    ) -> None:
        self._settings, self._producer, self._topic, self._decode = settings, producer, topic, decode
        self._partitions: dict[int, _Partition] = {}

    def clear(self) -> None:
        """Drop everything, to be read again from the topic when it is next needed."""
        self._partitions = {}

    async def get(self, record: Record, game: GameMessage) -> State | None:
        """Give the state of the game that an input record is about."""
        partitions = self._partitions
        if record.partition not in partitions:
            partitions[record.partition] = await self._load(record.partition)
        found = partitions[record.partition].states.get(_key(game))
        return self._decode(found[0]) if found else None

    async def publish(
        self, record: Record, game: GameMessage, topic: Topic, output: Sequence[object], state: State | None
    ) -> None:
        """Send what an input record led to, and store its game's new state, if it has one."""
        # Output first: a crash between the two then repeats it, where the other order would lose it.
        if output:
            await self._producer.send(topic, game.game_id, output)
        if state:
            encoded = msgspec.json.encode(state)
            await self._producer.send(self._topic, _key(game), [msgspec.Raw(encoded)], record.partition)
            if loaded := self._partitions.get(record.partition):
                loaded.states[_key(game)] = encoded, time.time()
        await self._expire(record.partition, record.timestamp)

    async def _expire(self, partition: int, timestamp: float) -> None:
        """Delete the states that were last written `STATE_KEPT_DAYS` before a record with this timestamp.

        Going by the record's time means that a backlog is handled as it would have been on the day.
        """
        loaded = self._partitions.get(partition)
        timestamp = min(timestamp, time.time())  # A record from the future must delete nothing.
        if loaded is None or timestamp < loaded.swept_at + _SWEEP_SECONDS:
            return
        loaded.swept_at, oldest = timestamp, timestamp - STATE_KEPT_DAYS * 86_400
        for key in [key for key, (_, written_at) in loaded.states.items() if written_at < oldest]:
            await self._producer.send(self._topic, key, [None], partition)
            del loaded.states[key]

    async def _load(self, partition: int) -> _Partition:
        states: dict[bytes, tuple[bytes, float]] = {}
        ages: dict[bytes, _Age] = {}
        async for record in read_to_end(self._settings, self._topic, partition):
            key = record.key or b""
            if not record.value:  # a tombstone, which is how a key is deleted from a compacted topic
                states.pop(key, None)
                continue
            age = _decode_age(record.value)
            # A copy that froze and lost the partition may wake and write an older state last.
            if key not in states or age >= ages[key]:
                states[key], ages[key] = (record.value, record.timestamp), age
        return _Partition(states)


def _key(game: GameMessage) -> bytes:
    return f"{game.run}/{game.game_id}".encode()
