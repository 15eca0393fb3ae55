import datetime as dt
import json
import socket
import time
from dataclasses import replace
from email.utils import formatdate

import msgspec
import pytest

from hoopcast.doctor import diagnose, feeds
from hoopcast.game.league import NBA
from hoopcast.history import games
from hoopcast.history.checked_days import mark_checked
from hoopcast.rating.team_ratings import shipped_ratings
from hoopcast.servers.ports import free_port
from hoopcast.settings import Settings
from hoopcast.tables.game_tables import GameTables
from tests.support.feed_server import BLOCKED, HANGS, Reply, feed_server
from tests.support.processes import hoopcast
from tests.support.schedule import game, schedule
from tests.support.servers import new_database

NBA_SCOREBOARD = "/nba/scoreboard/todaysScoreboard_00.json"
ARCHIVE = "/archives/espn_nba_schedules/nba_schedule_2026.parquet"


@pytest.fixture
def server():
    with feed_server() as server:
        server.serve(NBA_SCOREBOARD, {"scoreboard": {"games": []}})
        server.serve(ARCHIVE, Reply(b"PAR1..."))
        tell_time(server)
        yield server


def tell_time(server, ahead=0, **headers):
    date = formatdate(time.time() + ahead, usegmt=True)
    server.serve("/espn/", Reply(status=404, headers={"Date": date, **headers}))


def served(server, settings):
    return replace(
        server.as_feeds_of(settings), archive_url=f"http://127.0.0.1:{server.server_port}/archives"
    )


@pytest.fixture
def new_install(server, tmp_path):
    return served(server, Settings(home=tmp_path / "home", local_kafka_port=free_port()))


def checks(settings):
    return {check.name: check for check in diagnose(settings).rows}


def test_a_new_install_can_follow_games_and_is_left_as_it_was(new_install):
    done = hoopcast(new_install, "doctor", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, done.stderr, report["can_follow_games"]) == (0, "", True)
    assert {row["name"]: row["state"] for row in report["rows"]} == {
        **dict.fromkeys(["espn", "nba", "archives", "kafka", "postgres", "clock"], "ok"),
        "ratings": "warning",
    }
    assert not new_install.home.exists()


def test_one_refusing_feed_is_a_warning_and_two_are_a_failure(new_install, server):
    refused = replace(new_install, user_agent="hoopcast/1")
    diagnosis = diagnose(refused)
    assert (diagnosis.can_follow_games, diagnosis.rows[0].state) == (True, "warning")
    assert "HOOPCAST_USER_AGENT" in diagnosis.rows[0].advice

    server.serve(NBA_SCOREBOARD, BLOCKED)
    done = hoopcast(refused, "doctor")
    assert done.returncode == 1
    assert done.stdout.count("failed") == 2
    assert "Live games cannot be followed." in done.stdout


def test_hosts_that_hang_are_waited_for_together(new_install, server, monkeypatch):
    monkeypatch.setattr(feeds, "TIMEOUT_SECONDS", 1.0)
    paths = ["/espn/scoreboard", NBA_SCOREBOARD, ARCHIVE, "/espn/", "/nba/"]
    for path in paths:
        server.serve(path, HANGS)
    assert not diagnose(new_install).can_follow_games
    asked_at = [request.at for request in server.requests]
    assert len(asked_at) == len(paths)
    assert max(asked_at) - min(asked_at) < 1


def test_a_sign_in_page_is_no_archive(new_install, server):
    server.serve(ARCHIVE, Reply(b"<html>Sign in</html>"))
    diagnosis = diagnose(new_install)
    assert (diagnosis.can_follow_games, diagnosis.rows[2].state) == (True, "warning")


@pytest.mark.parametrize(
    ("ahead", "headers", "state", "words"),
    [
        (300, {}, "warning", "behind"),
        (-86400, {}, "failed", "ahead of"),
        (-300, {"Age": 300}, "ok", "within"),
        (0, {"Date": "soon"}, "warning", "No feed told the time"),
    ],
)
def test_the_clock_is_compared_with_the_feeds(new_install, server, ahead, headers, state, words):
    tell_time(server, ahead, **headers)
    clock = checks(new_install)["clock"]
    assert clock.state == state
    assert words in clock.finding


def test_a_local_kafka_whose_port_is_taken_is_a_failure(new_install):
    with socket.create_server(("127.0.0.1", new_install.local_kafka_port)):
        assert checks(new_install)["kafka"].state == "failed"


def test_real_servers_pass_and_the_ratings_are_as_old_as_their_gap(kafka, settings, connection, server):
    settings, shipped = served(server, settings), shipped_ratings(NBA).day
    yesterday = NBA.calendar.game_date(dt.datetime.now(dt.UTC)) - dt.timedelta(1)
    games.store(connection, GameTables(schedule(game(str(yesterday), won_by=3))))
    found = checks(settings)
    assert [found[name].state for name in ("kafka", "postgres", "ratings")] == ["ok", "ok", "warning"]
    assert str(shipped) in found["ratings"].finding

    with connection.transaction():
        for days in range((yesterday - shipped).days):
            mark_checked(connection, shipped + dt.timedelta(days))
    assert {check.state for check in diagnose(settings).rows} == {"ok"}


def test_servers_without_tables_or_topics_are_told_to_migrate(kafka, postgres, new_install):
    with new_database(postgres) as dsn:
        found = checks(replace(new_install, kafka_brokers=kafka, topic_prefix="unmade", postgres_dsn=dsn))
    for name in ("kafka", "postgres"):
        assert found[name].state == "warning"
        assert "hoopcast migrate" in found[name].advice


def test_with_nothing_reachable_each_line_says_what_to_do_and_none_has_a_password(nowhere):
    url = f"http://me:sesame@{nowhere}/"
    settings = Settings(
        **dict.fromkeys(["espn_url", "nba_url", "archive_url"], url),
        postgres_dsn=f"postgresql://me:sesame@{nowhere}/db",
        kafka_brokers=nowhere,
        kafka_security="SASL_PLAINTEXT",
        kafka_username="me",
        kafka_password="sesame",
    )
    diagnosis = diagnose(settings)
    assert [check.name for check in diagnosis.rows if check.state == "failed"] == [
        "espn",
        "nba",
        "kafka",
        "postgres",
    ]
    assert all(check.advice or "HOOPCAST_" in check.finding for check in diagnosis.rows)
    assert b"sesame" not in msgspec.json.encode(diagnosis)
