"""snapshots in; probabilities out first, then highlights, and forecasts for the evaluator."""

import asyncio
from contextlib import closing
from datetime import UTC, datetime

from hoopcast.messages.internal import Forecast, Progress, decode_progress
from hoopcast.models.versions import ModelVersion
from hoopcast.settings import Settings
from hoopcast.streaming.async_producer import AsyncProducer
from hoopcast.streaming.processor import Processor
from hoopcast.streaming.reader import Record
from hoopcast.streaming.topics import FORECASTS, PROBABILITIES
from hoopcast.telemetry import metrics
from hoopcast_predictor.challengers import SKIP_REASONS, Challengers
from hoopcast_predictor.forecast import make_forecast
from hoopcast_predictor.highlights import HighlightWriter
from hoopcast_predictor.model_cache import ModelCache


async def run(settings: Settings) -> None:
    metrics.start_from_zero(metrics.CHALLENGERS_SKIPPED, SKIP_REASONS)
    cache, challengers = ModelCache(settings), Challengers(settings.league)
    async with AsyncProducer(settings) as producer:
        highlights = HighlightWriter(settings, producer)

        async def handle(record: Record) -> None:
            progress = decode_progress(record.value)
            versions = cache.get(progress.header.models)
            updates, forecast = make_forecast(progress, versions, datetime.now(UTC), challengers)
            await producer.send(PROBABILITIES, progress.game_id, updates)
            if progress.events[0].kind != "heartbeat":
                _measure(progress, versions)
                await asyncio.gather(
                    producer.send(FORECASTS, progress.game_id, [forecast]),
                    highlights.write(record, progress, updates),
                )
                challengers.score_late(forecast)

        async def send_late(forecast: Forecast) -> None:
            await producer.send(FORECASTS, forecast.game_id, [forecast])

        processor = Processor("predictor", settings, producer, handle, on_assignment=highlights.states.clear)
        with closing(challengers):
            await processor.run(cache.keep_loading(challengers.prepare), challengers.keep_sending(send_late))


def _measure(progress: Progress, versions: list[ModelVersion]) -> None:
    if progress.received_at:
        seconds = (datetime.now(UTC) - progress.received_at).total_seconds()
        metrics.END_TO_END_SECONDS.labels(progress.header.origin).observe(seconds)
    metrics.MODEL_VERSION.clear()
    for version in versions:
        role = "default" if version is versions[0] else "challenger"
        metrics.MODEL_VERSION.labels(version.name, version.version, role).set(1)
