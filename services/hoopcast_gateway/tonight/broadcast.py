"""The broadcast sends each client its server-sent events.

A client has no queue, only the id of the last event it was sent. When woken it gets what came after that
id, or the whole state if that is too much, so a slow one costs no memory and holds up nobody.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from hoopcast.messages.feed_status import FeedStatus
from hoopcast.messages.public import Evaluation, Highlight, Update
from hoopcast_gateway.delay import NOW
from hoopcast_gateway.tonight.accuracy import Scores
from hoopcast_gateway.tonight.game_timeline import GameRecord
from hoopcast_gateway.tonight.outside_forecasts import Outside
from hoopcast_gateway.tonight.run import Run, RunSummary
from hoopcast_gateway.tonight.store import RunStore

PULSE_SECONDS = 5
_NO_RUN_ID = "none"


class State(Struct):
    """A state replaces all that the client holds."""

    run: Annotated[str | None, Meta(description="Null until the run has a record")]
    games: Annotated[list[Update], Meta(description="The latest update of each of tonight's games")]
    scores: Scores
    highlights: Annotated[list[Highlight], Meta(description="Those that stand in these games")]


class Pulse(Struct):
    """A pulse comes first, then every five seconds and whenever `feed` changes."""

    now: Annotated[datetime, Meta(description="The gateway's clock, to judge `published_at` by")]
    runs: list[RunSummary]
    feed: Annotated[FeedStatus | None, Meta(description="Null unless live ingest is running")]
    delay: Annotated[float, Meta(description="The seconds by which this stream is behind `now`")]


Event = Pulse | State | GameRecord | Outside | Scores


def event_name(kind: type[Event]) -> str:
    return kind.__name__.lower()


class Broadcast:
    def __init__(self, store: RunStore) -> None:
        self._store = store
        self._wake_up = asyncio.Event()
        self._woken_at = time.time()
        self._closed = False
        # Clients that keep up all ask the same, so the news is encoded once for each delay.
        self._catch_up = lru_cache(maxsize=256)(self._news)

    def wake_clients(self) -> None:
        """Wake every client to look at the store."""
        self._catch_up.cache_clear()
        self._woken_at = time.time()
        wake_up, self._wake_up = self._wake_up, asyncio.Event()
        wake_up.set()

    def close(self) -> None:
        """End every stream."""
        self._closed = True
        self.wake_clients()

    async def frames(self, run: str | None, last_id: str, delay: float) -> AsyncIterator[bytes]:
        """Yield one client's stream. With no run named, it moves on to whichever is the default."""
        pulse_due, feed_sent = 0.0, None
        while not self._closed:
            wake_up = self._wake_up
            feed = self._store.feed_status()
            if time.monotonic() >= pulse_due or feed is not feed_sent:
                pulse_due, feed_sent = time.monotonic() + PULSE_SECONDS, feed
                yield _frame(Pulse(datetime.now(UTC), self._store.summaries(), feed, delay))
            if self._store.caught_up:
                frames, last_id = self._catch_up(run, last_id, delay)
                if frames:
                    yield frames
            await wake_up.wait()

    def _news(self, name: str | None, last_id: str, delay: float) -> tuple[bytes, str]:
        """Give the frames that bring a client up to date, and the id that it then has."""
        moment = self._woken_at - delay if delay else NOW
        if (run := self._store.run(name, moment)) is None:
            nothing = State(None, [], Scores([], []), [])
            return b"" if last_id == _NO_RUN_ID else _frame(nothing, _NO_RUN_ID), _NO_RUN_ID
        missed, new_id = run.events.after(last_id, moment), run.events.last_id(moment)
        if missed is None:
            return _frame(_state(run, moment), new_id), new_id
        frames = [_frame(record, event_id) for event_id, record in missed]
        if any(isinstance(record, Evaluation) for _, record in missed):
            # First, since it has no id: a client cut off before it then asks for it again.
            frames.insert(0, _frame(run.scores(moment)))
        return b"".join(frames), new_id


def _state(run: Run, moment: float) -> State:
    games = run.tonight(moment)
    return State(run.name, games, run.scores(moment), run.highlights(games, moment))


def _frame(event: Event, event_id: str | None = None) -> bytes:
    head = f"event: {event_name(type(event))}\n" + (f"id: {event_id}\n" if event_id else "")
    return b"%bdata: %b\n\n" % (head.encode(), msgspec.json.encode(event))
