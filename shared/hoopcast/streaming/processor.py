"""Runs a handler on Faust so that no record is lost.

Left to its defaults Faust acknowledges a record whose handler failed or was cancelled. Here a record is
acknowledged only after its handler, or its dead letter, has finished.
"""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, cast

import faust
import structlog
from faust.types import TP, ChannelT, EventT, Message

from hoopcast.errors import HoopcastError, UnavailableError
from hoopcast.settings import Settings
from hoopcast.streaming.async_producer import AsyncProducer
from hoopcast.streaming.client_config import unreachable
from hoopcast.streaming.dead_letters import send_dead_letter
from hoopcast.streaming.faust_app import faust_app, fetch_only_when_empty
from hoopcast.streaming.heap import trim_when_idle
from hoopcast.streaming.lag import LagMonitor
from hoopcast.streaming.reader import Record
from hoopcast.streaming.topics import CATALOGUE
from hoopcast.streaming.waiting import NotYetError, WaitingRecords
from hoopcast.telemetry import metrics
from hoopcast.telemetry.health import HEALTH, STUCK_SECONDS

_GRACE_SECONDS = 5

log = structlog.get_logger(__name__)


class Processor:
    """Hands a service's input to `handle`, a record at a time and in each partition's order.

    If `handle` raises `UnavailableError`, so does `run`, and the record comes again after a restart. If it
    raises `NotYetError`, the record and later ones with its key wait, while other keys go on. Any other
    exception makes a dead letter. After `on_assignment`, other copies may have worked on our partitions.

    With a `batch_size`, `handle` gets up to that many records that have piled up, each as an argument. A
    batch that fails comes again a record at a time, so `handle` must be safe to repeat. A service in no
    hurry gives a `fetch_interval`, in seconds: fewer and larger fetches cost it and the broker less.
    """

    def __init__(
        self,
        service: str,
        settings: Settings,
        producer: AsyncProducer,
        handle: Callable[[Record], Awaitable[None]],
        on_assignment: Callable[[], None] = lambda: None,
        batch_size: int = 1,
        fetch_interval: float = 0.0,
    ) -> None:
        self._service, self._settings, self._producer = service, settings, producer
        self._handle, self._on_assignment = handle, on_assignment
        self._batch_size, self._fetch_interval = batch_size, fetch_interval
        self._inputs = {topic.name(settings): topic for topic in CATALOGUE if service in topic.consumers}
        self._app = faust_app(service, settings)
        self._app.on_partitions_assigned.connect(self._assigned)
        self._handling = asyncio.Lock()
        self._waiting = WaitingRecords(self._handle_or_dead_letter, self._acknowledge, self._handling)
        self._lag = LagMonitor(service, settings, list(self._inputs.values()))
        self._handled = 0
        self._partitions: set[TP] = set()
        self._last_active = time.monotonic()
        self._failure: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def run(self, *background_tasks: Coroutine[None, None, None]) -> None:
        """Work until cancelled. One of `background_tasks` may finish, and ends the service if it fails."""
        metrics.start_from_zero(metrics.DEAD_LETTERS, (topic.stem for topic in self._inputs.values()))
        self._app.agent(self._app.topic(*self._inputs), name=self._service)(self._consume)
        trimming = trim_when_idle(lambda: self._handled)
        tasks = [trimming, self._watch(), self._waiting.keep_retrying(), *background_tasks]
        work = asyncio.gather(self._run_faust(), self._failure, *tasks)
        try:
            # The work must outlast our cancellation. From Python 3.14, `shield` would log how it then ends.
            await asyncio.wait([work])
            work.result()
        finally:
            work.add_done_callback(lambda ended: ended.exception())  # Whatever ends it now is our own stop.
            await self._stop()
            self._lag.stop()
            work.cancel()

    async def _run_faust(self) -> None:
        await self._producer.require(t for t in CATALOGUE if self._service in t.consumers + t.producers)
        await asyncio.to_thread(self._lag.start)
        await self._app.start()
        while not (self._app.should_stop or self._app.crashed):
            await self._app.sleep(1)
        raise unreachable(self._settings, self._app.crash_reason or ConnectionError("left the group"))

    async def _stop(self) -> None:
        """Let the record in hand finish, and commit what is done."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._handling.acquire(), _GRACE_SECONDS)
        self._app.conf.stream_wait_empty = False  # or Faust waits for records that we will never acknowledge
        await asyncio.wait([asyncio.ensure_future(self._app.stop())], timeout=_GRACE_SECONDS)

    async def _assigned(self, *_args: Any, **_kwargs: Any) -> None:
        self._on_assignment()
        self._waiting.clear()
        self._partitions = self._app.consumer.assignment()
        self._last_active = time.monotonic()
        log.info("partitions assigned", partitions=len(self._partitions))
        HEALTH.ready()

    async def _consume(self, stream: faust.StreamT[bytes]) -> None:
        buffer = cast(ChannelT[bytes], stream.channel)
        fetch_only_when_empty(self._app, buffer, self._fetch_interval)
        async for event in cast(faust.Stream[bytes], stream.noack()).events():  # type: ignore[attr-defined]
            try:
                await self._take_batch(event.message, buffer.queue)
            except (Exception, asyncio.CancelledError) as error:
                if self._app.should_stop:
                    raise
                self._failure.set_exception(error if isinstance(error, Exception) else RuntimeError(error))
                # Returning or raising would have Faust restart the agent at the record after this one.
                await asyncio.Event().wait()
            # A rebalance waits for every record that Faust has handed out, and ours may be held for hours.
            cast(Any, self._app.consumer)._unacked_messages.discard(event.message)
            self._handled += 1
            self._last_active = time.monotonic()
            await self._waiting.room()

    async def _take_batch(self, first: Message, buffer: asyncio.Queue[EventT[bytes]]) -> None:
        """Handle a record with those behind it. A rebalance waits for the first, and so for them all."""
        others = min(buffer.qsize(), self._batch_size - 1)
        messages = [first, *(buffer.get_nowait().message for _ in range(others))]
        async with self._handling:
            await self._waiting.offer(messages)

    def _acknowledge(self, message: Message) -> None:
        message.ack(self._app.consumer)

    async def _handle_or_dead_letter(self, messages: list[Message]) -> None:
        records = [
            Record(self._inputs[m.topic], m.partition, m.offset, m.key, m.value or b"", m.timestamp)
            for m in messages
        ]
        try:
            await self._handle(*records)
        except (UnavailableError, NotYetError):
            raise
        except Exception as error:
            if len(messages) > 1:  # One at a time, the record to blame becomes a dead letter with its reason.
                for message in messages:
                    await self._handle_or_dead_letter([message])
                return
            await self._dead_letter(messages[0], error)
        for record in records:
            metrics.RECORDS_READ.labels(record.topic.stem).inc()
            metrics.STAGE_SECONDS.labels(record.topic.stem).observe(time.time() - record.timestamp)

    async def _dead_letter(self, message: Message, error: Exception) -> None:
        expected, stem = isinstance(error, HoopcastError), self._inputs[message.topic].stem
        reason = (str(error) if expected else repr(error))[:1000]
        where = (message.topic, message.partition, message.offset)
        log.warning("dead letter", record=where, reason=reason, exc_info=not expected)
        await send_dead_letter(self._producer, self._service, where, message.key, message.value, reason)
        metrics.DEAD_LETTERS.labels(stem).inc()
        metrics.LAST_DEAD_LETTER.labels(stem).set_to_current_time()

    async def _watch(self) -> None:
        """Notice when our partitions' records wait though the broker answers and no handler is at work."""
        while True:
            if self._handling.locked() or self._waiting or not self._lag.is_behind_on(self._partitions):
                self._last_active = time.monotonic()
            HEALTH.stalled = time.monotonic() - self._last_active > STUCK_SECONDS
            for name, topic in self._inputs.items():
                metrics.GAMES_WAITING.labels(topic.stem).set(self._waiting.keys_on(name))
            await asyncio.sleep(1)
