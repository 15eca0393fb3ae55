"""The predictor service reads `snapshots`, and writes `probabilities`, `highlights` and `forecasts`."""

import asyncio
from contextlib import closing
from datetime import UTC, datetime
from functools import lru_cache

from hoopcast.messages.highlight_records import make_highlights
from hoopcast.messages.highlight_rules import decode_highlight_state
from hoopcast.messages.internal import Forecast, Progress, decode_progress
from hoopcast.messages.public import Update
from hoopcast.models.versions import ModelVersion
from hoopcast.settings import Settings
from hoopcast.streaming.async_producer import AsyncProducer
from hoopcast.streaming.processor import Processor
from hoopcast.streaming.reader import Record
from hoopcast.streaming.state_store import StateStore
from hoopcast.streaming.topics import FORECASTS, HIGHLIGHT_STATE, HIGHLIGHTS, PROBABILITIES
from hoopcast.telemetry import metrics
from hoopcast_predictor.challengers import SKIP_REASONS, Challengers
from hoopcast_predictor.forecast import make_forecast
from hoopcast_predictor.heartbeats import LatestUpdates
from hoopcast_predictor.model_cache import ModelCache


async def run(settings: Settings) -> None:
    metrics.start_from_zero(metrics.CHALLENGERS_SKIPPED, SKIP_REASONS)
    cache, challengers, latest = ModelCache(settings), Challengers(), LatestUpdates()
    async with AsyncProducer(settings) as producer:
        states = StateStore(settings, producer, HIGHLIGHT_STATE, decode_highlight_state)

        async def send_forecast(forecast: Forecast) -> None:
            await producer.send(FORECASTS, forecast.game_id, [forecast])

        async def send_highlights(record: Record, progress: Progress, updates: list[Update]) -> None:
            highlights, state = make_highlights(await states.get(record, progress), progress, updates)
            await states.publish(record, progress, HIGHLIGHTS, highlights, state)

        async def handle(record: Record) -> None:
            progress, now = decode_progress(record.value), datetime.now(UTC)
            if heartbeat := latest.heartbeat(progress, now):
                await producer.send(PROBABILITIES, progress.game_id, [heartbeat])
                return
            versions = cache.get(progress.header.models, record.timestamp)
            updates, forecast = make_forecast(progress, versions, now, challengers)
            await producer.send(PROBABILITIES, progress.game_id, updates)
            latest.remember(progress, updates[-1])
            if progress.events[0].kind != "heartbeat":
                _measure(progress, versions)
                await asyncio.gather(send_forecast(forecast), send_highlights(record, progress, updates))
                challengers.score_late(forecast)

        processor = Processor("predictor", settings, producer, handle, on_assignment=states.clear)
        with closing(challengers):
            await processor.run(
                cache.keep_loading(challengers.prepare), challengers.keep_sending(send_forecast)
            )


def _measure(progress: Progress, versions: list[ModelVersion]) -> None:
    if progress.received_at:
        seconds = (datetime.now(UTC) - progress.received_at).total_seconds()
        metrics.END_TO_END_SECONDS.labels(progress.header.origin).observe(seconds)
    _show_versions(*versions)


@lru_cache(maxsize=1)  # They seldom change from one record to the next.
def _show_versions(*versions: ModelVersion) -> None:
    metrics.MODEL_VERSION.clear()
    for version in versions:
        role = "default" if version is versions[0] else "challenger"
        metrics.MODEL_VERSION.labels(version.name, version.version, role).set(1)
