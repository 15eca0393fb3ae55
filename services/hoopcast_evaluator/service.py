"""The evaluator service scores everyone's forecasts, and adds the finals of `plays` to the history."""

import asyncio
from contextlib import suppress

import msgspec
import structlog

from hoopcast.errors import HoopcastError
from hoopcast.game.game import Game
from hoopcast.game.league import League
from hoopcast.history import finals, predictions
from hoopcast.history.retrying import RetryingDatabase
from hoopcast.messages.internal import Forecast, decode_forecast
from hoopcast.messages.outside import ReceivedForecast, read_outside_forecast
from hoopcast.messages.plays_record import read_plays_record, require_league
from hoopcast.messages.public import Evaluation
from hoopcast.settings import Settings
from hoopcast.streaming.async_producer import AsyncProducer
from hoopcast.streaming.processor import Processor
from hoopcast.streaming.reader import Record
from hoopcast.streaming.topics import EVALUATIONS, OUTSIDE_FORECASTS, PLAYS
from hoopcast.telemetry import metrics
from hoopcast_evaluator.gauges import keep_gauges
from hoopcast_evaluator.settle import REOPENED, record_all

_HOUR = 3600
_FETCH_SECONDS = 0.1  # No probability waits for the evaluator.
_BATCH_RECORDS = 32  # A rebalance or a stop waits for a batch, so it must take well under a second.

log = structlog.get_logger(__name__)


class _Origin(msgspec.Struct):
    origin: str = ""


class _StatusAndOrigin(msgspec.Struct):
    """Decodes as much of a `plays` record as tells whether to decode its plays."""

    status: str = ""
    header: _Origin | None = None


async def run(settings: Settings) -> None:
    metrics.start_from_zero(metrics.GAMES_SETTLED, ["scored", "not scored"])
    # With a connection each, one's Python runs while the other waits for Postgres.
    history, scoring = RetryingDatabase(settings, "finals"), RetryingDatabase(settings, "evaluator")
    async with AsyncProducer(settings) as producer:

        async def store_games(records: list[Record]) -> None:
            if games := [game for each in records if (game := _game_for_the_history(each, settings.league))]:
                await history.run(finals.follow, games)

        async def evaluate(forecasts: list[Forecast | ReceivedForecast]) -> list[Evaluation]:
            evaluations = await scoring.run(record_all, forecasts) if forecasts else []
            for evaluation in evaluations:
                await producer.send(EVALUATIONS, evaluation.game_id, [evaluation])
            return evaluations

        async def handle(*records: Record) -> None:
            forecasts = [_forecast_in(record) for record in records if record.topic is not PLAYS]
            storing = asyncio.create_task(store_games([each for each in records if each.topic is PLAYS]))
            try:
                evaluations = await evaluate(forecasts)
            except Exception:
                await storing  # Its connection must be free before these records come again.
                raise
            await storing
            _report(evaluations, forecasts)

        processor = Processor(
            "evaluator", settings, producer, handle, batch_size=_BATCH_RECORDS, fetch_interval=_FETCH_SECONDS
        )
        await processor.run(keep_gauges(settings), _delete_old_predictions(settings))


def _forecast_in(record: Record) -> Forecast | ReceivedForecast:
    if record.topic is OUTSIDE_FORECASTS:
        return read_outside_forecast(record.key, record.value, record.timestamp, record.offset)
    return decode_forecast(record.value)


def _game_for_the_history(record: Record, league: League) -> Game | None:
    """Give the game if it is a final, or a live record that may take one back."""
    # A bad record is snapshot-state's to report.
    with suppress(HoopcastError, msgspec.DecodeError, UnicodeError, RecursionError):
        brief = msgspec.json.decode(record.value, type=_StatusAndOrigin)
        if brief.status == "final" or (brief.header and brief.header.origin == "live"):
            game = read_plays_record(record.key, record.value)
            require_league(game, league)
            return game if isinstance(game, Game) else None
    return None


async def _delete_old_predictions(settings: Settings) -> None:
    database = RetryingDatabase(settings, "retention")
    while days := settings.prediction_retention_days:
        if deleted := await database.run(predictions.delete_older_than, days):
            log.info("deleted old predictions", games=deleted, older_than_days=days)
        await asyncio.sleep(_HOUR)


def _report(evaluations: list[Evaluation], forecasts: list[Forecast | ReceivedForecast]) -> None:
    """Log each evaluation, and count the games that these forecasts ended. One settled again is not new."""
    ended = {
        (each.run, each.game_id)
        for each in forecasts
        if isinstance(each, Forecast)
        and each.updates[-1].status == "final"
        and not (each.late or each.was_final)
    }
    for evaluation in evaluations:
        game = {"run": evaluation.run, "game_id": evaluation.game_id}
        if evaluation.not_scored == REOPENED:
            log.warning("final reopened", **game)
            continue
        if evaluation.not_scored:
            log.warning("game not scored", **game, reason=evaluation.not_scored)
        else:
            log.info("game scored", **game, brier=evaluation.scores[0].brier)
        if (key := (evaluation.run, evaluation.game_id)) in ended:
            ended.remove(key)
            metrics.GAMES_SETTLED.labels("not scored" if evaluation.not_scored else "scored").inc()
