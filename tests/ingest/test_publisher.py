import re
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from threading import Event

import msgspec
import polars as pl
import pytest
from prometheus_client import REGISTRY
from psycopg.conninfo import conninfo_to_dict

from hoopcast.errors import HoopcastError, UnavailableError
from hoopcast.game.game import Game, Tick
from hoopcast.game.league import NBA
from hoopcast.history import games, model_versions
from hoopcast.history.connection import connect
from hoopcast.models.versions import SHIPPED, shipped
from hoopcast.publishing import Header, Kind, Line, Play, Publisher
from hoopcast.publishing.conventions import STALE_SECONDS, TICK_SECONDS
from hoopcast.publishing.publisher import IngestPublisher
from hoopcast.streaming.producer import Producer
from hoopcast.tables.convert import tables_from_games
from hoopcast.tables.game_tables import GameTables
from hoopcast_cli.up.supervisor import environment_of
from tests.rating.test_series_score import SERIES, without
from tests.support.pipeline import updates_of
from tests.support.plays_topic import published
from tests.support.processes import eventually
from tests.support.simulated import simulate_game

pytestmark = pytest.mark.usefixtures("kafka")

HEADER = Header("BOS", "NYK", "simulated")
PLAYS = simulate_game(1).plays


def test_the_documented_example_gives_probabilities_marked_simulated(settings):
    page = (Path(__file__).parents[2] / "docs/guides/publishing.md").read_text()
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    subprocess.run([sys.executable, "-c", example], env=environment_of(settings), check=True)
    scheduled, _, basket = updates_of(published(settings))
    assert (basket.origin, basket.home_score, basket.pregame.expected_margin) == ("simulated", 3, 4.5)
    assert 0.5 < scheduled.p_home < basket.p_home


def test_the_header_is_filled_in_and_frozen_at_tip_off(settings, clock):
    with Publisher(settings, clock) as publisher:
        header = Header("gs", "Knicks", "live")
        for status, plays, margin in [
            ("scheduled", 0, 1),
            ("scheduled", 0, 2),
            ("live", 5, 3),
            ("live", 9, 4),
        ]:
            publisher.publish("game", header, status, PLAYS[:plays], line=Line(margin))
    records = published(settings)
    assert [record.header.prior.expected_margin for record in records] == [1, 2, 3, 3]
    last = records[-1]
    assert (last.run, last.header.home_team, last.header.away_team) == ("live", "GSW", "NYK")
    assert (last.header.date, last.header.models) == (
        NBA.calendar.date_at(clock()),
        tuple(shipped(n).ref for n in SHIPPED),
    )


def priors_counted():
    return REGISTRY.get_sample_value("hoopcast_priors_total", {"source": "line"}) or 0


@pytest.mark.parametrize("has_plays", [False, True])
def test_a_prior_is_not_counted_again_after_a_restart_in_mid_game(kafka_only, has_plays):
    before = priors_counted()
    with IngestPublisher(kafka_only) as publisher:
        publisher.resume("game", is_live=True, has_plays=has_plays)
        publisher.publish("game", Header("BOS", "NYK", "live"), "live", PLAYS[:9], line=Line(7))
    assert priors_counted() - before == (not has_plays)


def test_a_line_that_comes_with_the_first_play_is_used_and_counted_once(kafka_only):
    header, before = Header("BOS", "NYK", "live"), priors_counted()
    with Publisher(kafka_only) as publisher:
        publisher.publish("game", header, "live")
        for plays, margin in [(1, 7), (2, 9)]:
            publisher.publish("game", header, "live", PLAYS[:plays], line=Line(margin))
        publisher.publish("made-up", HEADER, "live", PLAYS[:1], line=Line(1))
    priors = [record.header.prior for record in published(kafka_only) if record.game_id == "game"]
    assert [prior.line_margin for prior in priors] == [None, 7, 7]
    assert priors_counted() - before == 1


def test_ticks_go_on_when_the_clock_steps_back(kafka_only, clock):
    with Publisher(kafka_only, clock) as publisher:
        publisher.publish("game", HEADER, "live", PLAYS[:9])
        clock.now -= 60
        publisher.publish("game", HEADER, "live", PLAYS[:9])
        clock.now += TICK_SECONDS
        eventually(lambda: any(isinstance(record, Tick) for record in published(kafka_only)), seconds=20)


def test_a_fetch_time_from_the_future_holds_back_no_later_copy(kafka_only, clock):
    header = Header("BOS", "NYK", "live")
    for plays, fetched_at in [(1, clock() + 3600), (2, None)]:
        with Publisher(kafka_only, clock) as publisher:
            publisher.publish("game", header, "live", PLAYS[:plays], fetched_at=fetched_at)
        clock.now += 1
    first, second = published(kafka_only)
    assert first.as_of < second.as_of <= clock()


@pytest.mark.parametrize("teams", [("LAL", "DEN"), ("BOS", "NYK")])
def test_an_id_that_is_used_again_next_day_is_refused(kafka_only, clock, teams):
    day = NBA.calendar.date_at(clock())
    with Publisher(kafka_only, clock) as publisher:
        publisher.publish("1", Header("BOS", "NYK", "live", day - timedelta(days=1)), "final", PLAYS)
        with pytest.raises(HoopcastError, match="the id of NYK at BOS"):
            publisher.publish("1", Header(*teams, "live", day), "live", PLAYS[:5])
    assert len(published(kafka_only)) == 1


def test_another_leagues_teams_are_not_taken_for_the_nbas(kafka_only):
    with Publisher(kafka_only) as publisher:
        for year in (2005, 2024):
            publisher.publish(str(year), Header("NY", "SEA", "live", date(year, 1, 9)), "scheduled")
    teams = {each.game_id: (each.header.away_team, each.header.home_team) for each in published(kafka_only)}
    assert teams == {"2005": ("OKC", "NYK"), "2024": ("SEA", "NY")}


@pytest.mark.parametrize("starts_at", [datetime(1, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, tzinfo=UTC)])
def test_an_impossible_start_time_is_taken_as_unknown(kafka_only, clock, starts_at):
    with Publisher(kafka_only, clock) as publisher:
        header = Header("BOS", "NYK", "live", starts_at=starts_at)
        publisher.publish("game", header, "live", PLAYS[:3])
    (record,) = published(kafka_only)
    assert (record.header.starts_at, record.header.date) == (None, NBA.calendar.date_at(clock()))


def test_as_of_rises_even_if_the_clock_goes_back(kafka_only, clock):
    with Publisher(kafka_only, clock) as publisher:
        for plays in (1, 2, 3):
            publisher.publish("game", HEADER, "live", PLAYS[:plays])
            clock.now -= 60
    assert len(updates_of(published(kafka_only))) == 3


def test_a_final_that_another_publisher_overtook_with_an_older_copy_still_lands(kafka_only, clock):
    header = Header("BOS", "NYK", "live")
    with Publisher(kafka_only, lambda: clock() + 1) as stopped:
        stopped.publish("game", header, "live", PLAYS[:-9])
    with Publisher(kafka_only, clock) as publisher:
        for _ in range(3):
            publisher.publish("game", header, "final", PLAYS)
            clock.now += 30
    assert updates_of(published(kafka_only))[-1].status == "final"


def test_a_quiet_live_game_gets_ticks_that_turn_stale_without_a_good_poll(kafka_only, clock):
    def ticks():
        return [(tick.game_id, tick.stale) for tick in published(kafka_only) if isinstance(tick, Tick)]

    with Publisher(kafka_only, clock) as publisher:
        publisher.publish("coming", HEADER, "scheduled")
        publisher.publish("over", HEADER, "final", PLAYS, home_score=2, away_score=1)
        publisher.publish("quiet", HEADER, "live", PLAYS[:9])
        clock.now += STALE_SECONDS
        eventually(ticks)
        publisher.publish("quiet", HEADER, "live", PLAYS[:9])
        clock.now += TICK_SECONDS
        eventually(lambda: len(ticks()) == 2)
    assert ticks() == [("quiet", True), ("quiet", False)]


def test_a_game_gets_ticks_for_as_long_as_the_pipeline_takes_it_for_live(kafka_only, clock):
    level = [play for play in PLAYS if not play.home_score and not play.away_score]
    with Publisher(kafka_only, clock) as publisher:
        publisher.publish("won", HEADER, "final", PLAYS)
        publisher.publish("won-officially", HEADER, "final", level, home_score=2, away_score=1)
        publisher.publish("level", HEADER, "final", level)
        publisher.publish("level-officially", HEADER, "final", PLAYS, home_score=2, away_score=2)
        publisher.publish("under-way", HEADER, "scheduled", PLAYS[:9])
        clock.now += TICK_SECONDS
        eventually(
            lambda: Tick(game_id="under-way", run=publisher.runs["simulated"]) in published(kafka_only)
        )
    records = published(kafka_only)
    ticking = {record.game_id for record in records if isinstance(record, Tick)}
    live = {update.game_id for update in updates_of(records) if update.kind == "heartbeat"}
    assert ticking == live == {"level", "level-officially", "under-way"}


@pytest.mark.parametrize("first_try_fails", [False, True])
def test_copies_that_wait_too_long_give_way_to_newer_ones_and_are_counted(
    kafka_only, monkeypatch, first_try_fails
):
    def superseded():
        labels = {"reason": "superseded before it was sent"}
        return REGISTRY.get_sample_value("hoopcast_records_ignored_total", labels) or 0

    def held_up(*record):
        monkeypatch.undo()
        sending.set()
        all_published.wait()
        if first_try_fails:
            raise UnavailableError("the broker is away")
        Producer.send(*record)

    before, sending, all_published = superseded(), Event(), Event()
    monkeypatch.setattr(Producer, "send", held_up)
    with Publisher(kafka_only) as publisher:
        for plays in range(1, 21):
            publisher.publish("game", HEADER, "live", PLAYS[:plays])
            sending.wait()
        all_published.set()
    sent = [len(record.plays) for record in published(kafka_only) if isinstance(record, Game)]
    assert sent == ([] if first_try_fails else [1]) + list(range(5, 21))
    assert superseded() - before == 20 - len(sent)


def test_a_live_game_whose_feed_is_down_from_the_start_gets_ticks(kafka_only, clock):
    with IngestPublisher(kafka_only, clock) as publisher:
        publisher.resume("unseen", is_live=True, has_plays=False)
        clock.now += STALE_SECONDS
        assert eventually(lambda: published(kafka_only)) == [Tick(game_id="unseen", stale=True)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"game_id": "has spaces"}, "game_id"),
        ({"status": "over"}, "status"),
        ({"header": Header("BOS", "NYK", "real")}, "origin"),
        ({"header": Header("GS", "GSW", "live")}, "cannot play itself"),
        ({"plays": PLAYS * 6}, "2000"),
        ({"plays": [Play("1", 1, 1, Kind.OTHER, 0, text="x" * 2**20)]}, "the limit is 1,048,576"),
        ({"plays": [Play(str(n), n, 1, Kind.OTHER, 0) for n in range(1, 14)]}, "12 periods"),
        ({"fetched_at": 1.7e12}, "Unix seconds"),
        ({"plays": [object()]}, "unsupported"),
    ],
)
def test_what_the_pipeline_would_refuse_is_an_error_and_is_not_sent(kafka_only, changes, message):
    sound = {"game_id": "game", "header": HEADER, "status": "live", "plays": PLAYS[:9]}
    with Publisher(kafka_only) as publisher:
        with pytest.raises(HoopcastError, match=message):
            publisher.publish(**sound | changes)
        publisher.publish(**sound)
    assert [len(record.plays) for record in published(kafka_only)] == [9]


def test_a_model_that_does_not_exist_is_refused_at_the_start(settings):
    with pytest.raises(HoopcastError, match="snapshot:0000"):
        Publisher(replace(settings, model="snapshot:0000"))


def test_the_last_ratings_and_promotions_outlast_postgres(settings, postgres, clock):
    day = NBA.calendar.date_at(clock()) - timedelta(days=3)
    header = msgspec.structs.replace(HEADER, origin="live", date=day)
    rout = Game(
        game_id="rout", header=header, status="final", as_of=0, plays=[], home_score=150, away_score=80
    )
    with connect(settings) as connection:
        games.store(connection, tables_from_games([rout]))
        model_versions.promote(connection, shipped("snapshot").ref)

    settings = replace(settings, poll_seconds=0.01)
    name = conninfo_to_dict(settings.postgres_dsn)["dbname"]
    with Publisher(settings) as publisher, connect(replace(settings, postgres_dsn=postgres)) as superuser:
        superuser.execute(f'ALTER DATABASE "{name}" ALLOW_CONNECTIONS false')
        with Publisher(settings) as newcomer:
            newcomer.publish("without", HEADER, "scheduled")
        publisher.publish("with", HEADER, "scheduled")

    headers = {record.game_id: record.header for record in published(settings)}
    assert headers["with"].models[0] == shipped("snapshot").ref
    assert (headers["without"].models[0], headers["without"].prior.source) == (
        shipped("hoopcast").ref,
        "rating",
    )
    assert headers["with"].prior.expected_margin > headers["without"].prior.expected_margin


@pytest.mark.parametrize(("missing", "score"), [((), (1, 0)), ((1,), None)])
def test_a_series_score_must_agree_with_the_number_in_the_games_id(settings, connection, missing, score):
    game_id, day = SERIES.select("game_id", "date").row(1)
    games.store(connection, GameTables(without(*missing).filter(pl.col("date") < day)))
    with Publisher(settings) as publisher:
        publisher.publish(game_id, Header("BOS", "NYK", "live", day, stage="playoffs"), "scheduled")
    series = published(settings)[0].header.prior.series
    assert (series and (series.home_wins, series.away_wins)) == score


def test_a_promotion_reaches_games_that_have_not_started(settings, connection):
    with Publisher(replace(settings, poll_seconds=0.01)) as publisher:
        publisher.publish("started", HEADER, "live", PLAYS[:1])
        model_versions.promote(connection, shipped("snapshot").ref)
        eventually(lambda: publisher._defaults.models[0] == shipped("snapshot").ref)
        for game_id in ("started", "later"):
            publisher.publish(game_id, HEADER, "live", PLAYS[:2])
    defaults = {record.game_id: record.header.models[0] for record in published(settings)}
    assert defaults == {"started": shipped("hoopcast").ref, "later": shipped("snapshot").ref}


def test_promotions_are_still_followed_after_the_history_could_not_be_read(settings, connection):
    connection.execute("ALTER TABLE games RENAME neutral TO renamed")
    with Publisher(replace(settings, poll_seconds=0.01)) as publisher:
        model_versions.promote(connection, shipped("snapshot").ref)
        eventually(lambda: publisher._defaults.models[0] == shipped("snapshot").ref)
