"""Lets one game's records wait while the others on its partition are handled.

Nothing from the first waiting record on is acknowledged, so after a crash all of it comes again. Faust
cannot be left to stop at that gap: it commits past one at the head of a partition.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

from faust.types import TP, Message

_FIRST_RETRY_SECONDS, _RETRY_SECONDS = 0.01, 0.5
_MAX_BYTES = 64 * 2**20

_Key = tuple[TP, bytes | None]


class NotYetError(Exception):
    """A handler raises this, before it writes anything, to be given the record again shortly."""


class WaitingRecords:
    """Keeps each key's records in order. The caller holds `lock` for `offer`, and retries take it too."""

    def __init__(
        self,
        handle: Callable[[list[Message]], Awaitable[None]],
        acknowledge: Callable[[Message], object],
        lock: asyncio.Lock,
    ) -> None:
        self._handle, self._acknowledge, self._lock = handle, acknowledge, lock
        self._waiting: dict[_Key, deque[Message]] = {}
        self._unacknowledged: dict[TP, deque[Message]] = {}
        self._bytes = 0
        self._has_any = asyncio.Event()

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def keys_on(self, topic: str) -> int:
        return sum(partition.topic == topic for partition, _ in self._waiting)

    async def offer(self, messages: list[Message]) -> None:
        """Handle the records or keep them for later, and acknowledge each once all before it are done."""
        ready = [message for message in messages if (message.tp, message.key) not in self._waiting]
        handled = ready if ready and await self._try(ready) else []
        for message in messages:
            if message not in handled:
                self._waiting.setdefault((message.tp, message.key), deque()).append(message)
                self._unacknowledged.setdefault(message.tp, deque()).append(message)
                self._bytes += len(message.value or b"")
                self._has_any.set()
            elif message.tp in self._unacknowledged:
                message.value = None
                self._unacknowledged[message.tp].append(message)
            else:
                self._acknowledge(message)

    async def room(self) -> None:
        """Wait until more may be kept. Meanwhile the input stays in Kafka."""
        while self._bytes > _MAX_BYTES:  # noqa: ASYNC110 - it is rare, and retries poll anyway
            await asyncio.sleep(_RETRY_SECONDS)

    def clear(self) -> None:
        """Forget everything, because a new assignment starts each partition from its last commit."""
        self._waiting, self._unacknowledged, self._bytes = {}, {}, 0

    async def keep_retrying(self) -> None:
        while True:
            await self._has_any.wait()
            pause = _FIRST_RETRY_SECONDS
            while self._waiting:
                await asyncio.sleep(pause)
                pause = min(2 * pause, _RETRY_SECONDS)
                for key in list(self._waiting):
                    while await self._retry(key):
                        pass
            self._has_any.clear()

    async def _retry(self, key: _Key) -> bool:
        async with self._lock:
            queue = self._waiting.get(key)
            # The handler may be at work when `clear` is called.
            if not (queue and await self._try([queue[0]]) and self._waiting.get(key) is queue):
                return False
            self._bytes -= len(queue.popleft().value or b"")
            if not queue:
                del self._waiting[key]
            self._acknowledge_done(key[0])
            return True

    def _acknowledge_done(self, partition: TP) -> None:
        waiting = {queue[0].offset for (tp, _), queue in self._waiting.items() if tp == partition}
        held = self._unacknowledged[partition]
        while held and held[0].offset not in waiting:
            self._acknowledge(held.popleft())
        if not held:
            del self._unacknowledged[partition]

    async def _try(self, messages: list[Message]) -> bool:
        try:
            await self._handle(messages)
        except NotYetError:
            return False
        return True
