"""examples/relay_kalshi.py, with a real game's prices, through the real services."""

import json
import queue
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from kafka import KafkaProducer
from msgspec.structs import replace

import hoopcast
from hoopcast.sources.files import read
from hoopcast.streaming.producer import Producer
from hoopcast.streaming.topics import DEAD_LETTERS, EVALUATIONS, OUTSIDE_FORECASTS, PROBABILITIES
from hoopcast.tables.convert import games_from_tables
from hoopcast_cli.up.supervisor import environment_of
from tests.support.forking import forked
from tests.support.pipeline import PROCESSORS, decoded, drain, send
from tests.support.plays_topic import written
from tests.support.processes import eventually

EXAMPLE = Path(__file__).parents[2] / "examples/relay_kalshi.py"


@pytest.fixture
def summary(data):
    return data / "feeds/espn/summary_401809997.json"


@pytest.fixture
def minutes(data):
    prices = pl.read_parquet(data.parent / "recent/forecasts/kalshi_minutes.parquet")
    return prices.filter(date="2025-11-01", home="MIL").sort("ts")


@pytest.fixture
def kalshi(minutes):
    """A market that answers each request with the next state that the test puts in `states`."""

    class Market(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path != f"/markets/{minutes['ticker'][0]}":
                return self.send_error(404)
            try:
                body = json.dumps({"market": server.states.get(timeout=1)}).encode()
            except queue.Empty:  # Waiting longer would hand the state to a request that has timed out.
                return self.send_error(503)
            self.send_response(200)
            self.end_headers()
            return self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Market) as server:
        server.states = queue.Queue()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_relayed_prices_are_scored_as_the_backtest_scores_them(
    settings, kafka, database, summary, minutes, kalshi
):
    with hoopcast.open_history() as history:
        history.import_files(summary)
    (game,) = games_from_tables(read([summary]), "live")
    times = np.maximum.accumulate(
        [play.happened_at.timestamp() if play.happened_at else 0 for play in game.plays]
    )
    tip_off = times[times > 0][0]
    chosen = minutes.filter(pl.col("ts").is_between(tip_off, times[-1], "none")).gather_every(30)
    offline = hoopcast.backtest(forecasts=chosen).summary().forecasts[0]
    side = "home" if chosen["ticker"][0].endswith("MIL") else "away"
    environment = environment_of(settings) | {"KALSHI_URL": f"http://127.0.0.1:{kalshi.server_port}"}
    command, ours = [sys.executable, EXAMPLE, game.game_id, chosen["ticker"][0], side], []

    def quote(cents):
        before = len(written(settings, OUTSIDE_FORECASTS))
        kalshi.states.put({"status": "active", "last_price_dollars": f"{cents / 100:.4f}"})
        eventually(lambda: len(written(settings, OUTSIDE_FORECASTS)) > before)

    def publish(record):
        before = len(written(settings, PROBABILITIES))
        send(settings, [record])
        eventually(lambda: len(written(settings, PROBABILITIES)) > before)
        return decoded(settings, PROBABILITIES)[-1].p_home

    with forked(settings, *PROCESSORS):
        relay = subprocess.Popen(command, env=environment | {"EVERY_SECONDS": "0"})
        try:
            for ts, cents in chosen["ts", "close"].rows():
                plays = game.plays[: times.searchsorted(ts, "right")]
                ours.append(publish(replace(game, plays=plays, status="live", as_of=ts, home_score=None)))
                quote(cents)
            publish(replace(game, as_of=float(times[-1])))
            quote(minutes["close"][-1])
            kalshi.states.put({"status": "finalized"})
            assert relay.wait(30) == 0
        finally:
            relay.kill()
        with Producer(settings) as producer:
            producer.send(
                OUTSIDE_FORECASTS, game.game_id, b'{"game_id": "401809997", "source": "x", "p_home": 62}'
            )
        eventually(lambda: written(settings, DEAD_LETTERS))
        drain(settings)

    (score,) = (each for each in decoded(settings, EVALUATIONS)[-1].scores if each.outside)
    assert (
        (score.model, sum(score.reliability.forecasts))
        == ("kalshi", offline.rows)
        == ("kalshi", chosen.height)
    )
    assert score.brier == pytest.approx(offline.scores["forecasts"]["brier"].mean)
    assert score.default_brier == pytest.approx(np.square(ours).mean())  # The home team lost.
    assert [letter.reason[-10:] for letter in decoded(settings, DEAD_LETTERS)] == ["`$.p_home`"]


def test_the_broker_and_not_the_writer_says_when_a_forecast_arrived(settings, kafka):
    producer = KafkaProducer(bootstrap_servers=settings.brokers)
    producer.send(OUTSIDE_FORECASTS.name(settings), b"{}", timestamp_ms=1000).get()
    producer.close()
    assert written(settings, OUTSIDE_FORECASTS)[0].timestamp == pytest.approx(time.time(), abs=120)


def test_python_publishes_good_forecasts_and_stops_at_a_bad_one(settings, kafka):
    good, bad = (hoopcast.OutsideForecast("1", "mine", p_home) for p_home in (np.float64(0.62), 62))
    with pytest.raises(hoopcast.errors.HoopcastError, match="p_home"):
        hoopcast.publish_forecasts([good, bad], settings)
    assert decoded(settings, OUTSIDE_FORECASTS) == [good]
