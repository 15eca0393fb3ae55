"""Each game's state: a dictionary for each partition, backed by the compacted state topic."""

import msgspec

from hoopcast.settings import Settings
from hoopcast.streaming.internal import GameState
from hoopcast.streaming.outbox import Outbox
from hoopcast.streaming.reader import read_to_end
from hoopcast.streaming.topics import GAME_STATE


class _Age(msgspec.Struct):
    """All that is read of a state before its game is next seen, so that a faulty one stops no other game."""

    as_of: float


_decode, _decode_age = msgspec.json.Decoder(GameState).decode, msgspec.json.Decoder(_Age).decode


class Memory:
    """States stay encoded, which keeps a finished game under a kilobyte."""

    def __init__(self, settings: Settings, outbox: Outbox) -> None:
        self._settings, self._outbox = settings, outbox
        self._partitions: dict[int, dict[bytes, bytes]] = {}

    def forget(self) -> None:
        """Drop everything, to be read again from the topic when it is next needed."""
        self._partitions = {}

    async def recall(self, partition: int, key: bytes) -> GameState | None:
        partitions = self._partitions
        if partition not in partitions:
            partitions[partition] = await self._load(partition)
        encoded = partitions[partition].get(key)
        return _decode(encoded) if encoded else None

    async def remember(self, partition: int, key: bytes, state: GameState) -> None:
        encoded = msgspec.json.encode(state)
        await self._outbox.send(GAME_STATE, key, [msgspec.Raw(encoded)], partition)
        if partition in self._partitions:
            self._partitions[partition][key] = encoded

    async def _load(self, partition: int) -> dict[bytes, bytes]:
        states: dict[bytes, bytes] = {}
        as_of: dict[bytes, float] = {}
        async for record in read_to_end(self._settings, GAME_STATE, partition):
            key = record.key or b""
            if not record.value:  # a tombstone, which is how a key is deleted from a compacted topic
                states.pop(key, None)
                continue
            its_as_of = _decode_age(record.value).as_of
            # A copy that froze and lost the partition may wake and write an older state last.
            if key not in states or its_as_of >= as_of[key]:
                states[key], as_of[key] = record.value, its_as_of
        return states
