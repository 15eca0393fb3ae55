"""The snapshot-state service reads the `plays` topic and writes the `snapshots` topic."""

from collections import Counter
from typing import get_args

from hoopcast.messages.internal import decode_state
from hoopcast.messages.plays_record import read_plays_record, require_league
from hoopcast.messages.public import UpdateKind
from hoopcast.settings import Settings
from hoopcast.streaming.async_producer import AsyncProducer
from hoopcast.streaming.processor import Processor
from hoopcast.streaming.reader import Record
from hoopcast.streaming.state_store import StateStore
from hoopcast.streaming.topics import GAME_STATE, SNAPSHOTS
from hoopcast.telemetry import metrics
from hoopcast_snapshot_state.advance import Step, advance


async def run(settings: Settings) -> None:
    metrics.start_from_zero(metrics.EVENTS, get_args(UpdateKind))
    async with AsyncProducer(settings) as producer:
        states = StateStore(settings, producer, GAME_STATE, decode_state)

        async def handle(record: Record) -> None:
            game = read_plays_record(record.key, record.value, metrics.IMPOSSIBLE_PLAYS.inc)
            require_league(game, settings.league)
            step = advance(await states.get(record, game), game, record.timestamp)
            output = [step.progress] if step.progress else []
            await states.publish(record, game, SNAPSHOTS, output, step.state)
            _count(step)

        await Processor("snapshot-state", settings, producer, handle, on_assignment=states.clear).run()


def _count(step: Step) -> None:
    if step.ignored_because:
        metrics.RECORDS_IGNORED.labels(step.ignored_because).inc()
    metrics.IMPOSSIBLE_PLAYS.inc(step.impossible_plays)
    if step.progress:
        for kind, events in Counter(event.kind for event in step.progress.events).items():
            metrics.EVENTS.labels(kind).inc(events)
