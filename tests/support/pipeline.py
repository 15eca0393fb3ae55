"""The processors' pure steps, and the topics at either end of the real ones."""

import time
from datetime import UTC, datetime

import msgspec

from hoopcast.models.versions import SHIPPED, shipped
from hoopcast.streaming.producer import Producer
from hoopcast.streaming.topics import PLAYS
from hoopcast_cli.up.pipeline import has_caught_up
from hoopcast_evaluator.settle import record_all
from hoopcast_predictor.forecast import make_forecast
from tests.support.plays_topic import progress_of, written
from tests.support.processes import eventually

PROCESSORS = ("snapshot-state", "predictor", "evaluator")
NOW = datetime(2025, 1, 1, tzinfo=UTC)


def predict(progress, versions):
    """Give the updates and the forecast, as they are when every challenger answers in time."""

    def run_all(challengers, rows, priors):
        return {version: version.p_home(rows, priors) for version in challengers}

    return make_forecast(progress, versions, NOW, run_all)


def _predicted(records, versions=None):
    versions = versions or [shipped(name) for name in SHIPPED]
    return [predict(progress, versions) for progress in progress_of(records)]


def forecasts_of(records, versions=None):
    return [forecast for _, forecast in _predicted(records, versions)]


def updates_of(records):
    return [update for updates, _ in _predicted(records) for update in updates]


def record_forecast(connection, forecast):
    """Store one forecast, and give the evaluation that it leads to, if any."""
    return next(iter(record_all(connection, [forecast])), None)


def send(settings, records):
    with Producer(settings) as writer:
        for record in records:
            writer.send(PLAYS, record.game_id, msgspec.json.encode(record))


def decoded(settings, topic):
    (kind,) = topic.records
    return [msgspec.json.decode(record.value, type=kind) for record in written(settings, topic)]


def drain(settings, seconds=90):
    """Wait until each processor in turn has committed all its input."""
    eventually(lambda: has_caught_up(settings) or time.sleep(0.2), seconds)
