import asyncio
from contextlib import closing
from dataclasses import replace

import pytest
from msgspec import structs
from prometheus_client import REGISTRY

from hoopcast.models.versions import shipped
from hoopcast_predictor import challenger_queue, challengers
from hoopcast_predictor.challengers import Challengers
from hoopcast_predictor.forecast import make_forecast
from tests.support.pipeline import NOW, forecasts_of, predict, record_forecast
from tests.support.plays_topic import progress_of
from tests.support.plugins import packages, walk  # noqa: F401
from tests.support.processes import eventually
from tests.support.simulated import simulate_game, so_far

pytestmark = pytest.mark.usefixtures("packages")

GAME = simulate_game(2)
RECORDS = [*(so_far(GAME, count) for count in range(1, len(GAME.plays), 40)), GAME]
PROGRESS = progress_of(RECORDS)
SOUND = [shipped("hoopcast"), shipped("leader")]


@pytest.fixture
def running():
    with closing(Challengers()) as running:
        yield running


@pytest.fixture
def waits(monkeypatch):
    """The time allowed in each wait for a challenger."""
    allowed, wait = [], challengers.wait
    monkeypatch.setattr(
        challengers, "wait", lambda calls, seconds: allowed.append(seconds) or wait(calls, seconds)
    )
    return allowed


def skipped(reason):
    return REGISTRY.get_sample_value("hoopcast_challengers_skipped_total", {"reason": reason}) or 0


def predict_with(progress, version, running):
    return make_forecast(progress, [SOUND[0], version, SOUND[1]], NOW, running)


def play(version, running, until):
    """Give the forecasts of the whole game as the service sends them, with the late ones until `until`."""
    sent = []

    async def send(forecast):
        sent.append(forecast)

    async def main():
        sending = asyncio.create_task(running.keep_sending(send))
        for progress in PROGRESS:
            updates, forecast = predict_with(progress, version, running)
            assert updates == predict(progress, SOUND)[0]
            await send(forecast)
            running.score_late(forecast)
        await asyncio.to_thread(eventually, lambda: until(sent))
        sending.cancel()

    asyncio.run(main())
    return sent


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("raises", "error"), ("exits", "error"), ("nan", "invalid"), ("one number", "invalid")],
)
def test_a_broken_built_in_challenger_is_left_out_and_counted(running, fault, reason):
    before, broken = skipped(reason), replace(walk(fault), name="snapshot")
    assert predict_with(PROGRESS[3], broken, running) == predict(PROGRESS[3], SOUND)
    assert skipped(reason) == before + 1


def test_a_challenger_that_crashes_its_process_stops_nothing(running):
    before = skipped("error")
    assert len(play(walk("crashes"), running, lambda _: skipped("error") > before)) == len(PROGRESS)


def test_a_challenger_that_takes_a_second_is_never_waited_for_and_is_scored(running, waits, connection):
    slow = walk("sleeps", 1.0)
    late = sum(progress.seconds is not None for progress in PROGRESS)
    sent = play(slow, running, lambda sent: len(sent) == len(PROGRESS) + late)
    assert waits == []

    _, evaluation = filter(None, [record_forecast(connection, forecast) for forecast in sent])
    on_time = forecasts_of([structs.replace(GAME, run="on-time")], [SOUND[0], slow, SOUND[1]])
    expected = record_forecast(connection, *on_time)
    assert {each.model: each.brier for each in evaluation.scores} == pytest.approx(
        {each.model: each.brier for each in expected.scores}
    )
    assert slow.ref in [each.model for each in evaluation.scores]


def test_a_challenger_that_would_answer_just_inside_the_wait_is_not_waited_for(running, waits):
    nearly = walk("sleeps", 0.006)
    for _ in range(6):
        predict_with(PROGRESS[3], nearly, running)
        eventually(lambda: not running._queue(nearly)._calls)
    assert waits == []


def test_a_quick_challenger_is_in_the_update_whatever_it_prints(running, monkeypatch):
    monkeypatch.setattr(challenger_queue, "_QUICK_SECONDS", 5)  # A busy machine makes any model slow.
    quick = walk("prints")
    running.prepare(quick)
    eventually(lambda: running._queue(quick).is_quick)
    expected = predict(PROGRESS[3], [SOUND[0], quick, SOUND[1]])
    assert predict_with(PROGRESS[3], quick, running) == expected
