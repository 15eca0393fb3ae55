"""Shows the rolling scores as metrics. They come from Postgres, so copies agree and outlast a restart."""

import asyncio
from collections.abc import Iterator
from math import nan

from prometheus_client import Gauge

from hoopcast.history.connection import Connection
from hoopcast.history.outside_forecasts import sources
from hoopcast.history.retrying import RetryingDatabase
from hoopcast.history.scores import latest_runs, rolling_scores
from hoopcast.models.registry import model_names
from hoopcast.settings import Settings
from hoopcast.telemetry import metrics
from hoopcast_evaluator.settle import FEEDS, OUTSIDE_SUFFIX

Series = tuple[Gauge, tuple[str, ...]]

_EVERY_SECONDS = 10


async def keep_gauges(settings: Settings) -> None:
    database = RetryingDatabase(settings, "rolling scores")
    shown: dict[Series, float] = {}
    while True:
        values = await database.run(lambda connection: dict(gauge_values(connection)))
        for gauge, labels in shown.keys() - values.keys():
            gauge.remove(*labels)
        for (gauge, labels), value in values.items():
            gauge.labels(*labels).set(value)
        shown = values
        await asyncio.sleep(_EVERY_SECONDS)


def gauge_values(connection: Connection) -> Iterator[tuple[Series, float]]:
    """Give each series and its value, for the latest run of each origin."""
    # A record's `provider` is free text, and sources come and go, so only these become a label.
    labelled = {*model_names(), *FEEDS, *sources(connection)}
    for origin, run, last_final_at in latest_runs(connection):
        yield (metrics.LAST_FINAL, (origin,)), last_final_at.timestamp()
        _, scores = rolling_scores(connection, run)
        for score in scores:
            if score.model.partition(":")[0].removesuffix(OUTSIDE_SUFFIX) not in labelled:
                continue
            labels = (origin, score.model, score.window)
            yield (metrics.ROLLING_BRIER, labels), score.brier.mean
            yield (metrics.ROLLING_GAMES, labels), score.games
            for estimate in ("mean", "low", "high"):
                value = getattr(score.versus_default, estimate)
                yield (metrics.ROLLING_VERSUS_DEFAULT, (*labels, estimate)), nan if value is None else value
