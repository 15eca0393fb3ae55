import datetime as dt
import io
import json
import os
import subprocess
import sys
from dataclasses import replace

import polars as pl
import pytest

from hoopcast.errors import HoopcastError, UnavailableError
from hoopcast.history import undo
from hoopcast.history.games import load
from hoopcast.history.imports import pull
from hoopcast.servers.postgres import Postgres
from hoopcast.sources.espn.downloads import download_season
from hoopcast.sources.espn.season_files import TEAM_BOX
from hoopcast_cli.up.supervisor import HOOPCAST, environment_of
from tests.support.feed_server import HANGS, Reply, feed_server
from tests.support.processes import eventually


def parquet(rows):
    file = io.BytesIO()
    pl.DataFrame(rows).write_parquet(file)
    return file.getvalue()


def season_files(days):
    """2023-24, in which Orlando beats Toronto 50-46 on each of these days of March."""
    games = [{"game_id": 400 + day, "game_date": dt.date(2024, 3, day), "season_type": 2} for day in days]
    result = {"home_score": 50, "away_score": 46}
    listing = result | {"home_abbreviation": "ORL", "away_abbreviation": "TOR", "neutral_site": False}
    listing |= {"status_type_completed": True, "status_type_name": "STATUS_FINAL"}
    boxes = [
        dict.fromkeys(TEAM_BOX.required, 0)
        | {"team_abbreviation": team, "team_home_away": side, "team_score": points}
        for team, side, points in (("ORL", "home", 50), ("TOR", "away", 46))
    ]
    teams = {"home_team_id": 19, "home_team_abbrev": "ORL", "away_team_id": 28, "away_team_abbrev": "TOR"}
    shared = teams | {"home_team_spread": 6.5, "game_spread_available": True}
    # There is a basket each minute. The teams take turns, but Orlando has the last two.
    scorers = [19, 28] * 23 + [19, 19]
    plays = [
        shared
        | {
            "game_play_number": n + 1,
            "period_number": n // 12 + 1,
            "clock_display_value": f"{11 - n % 12}:00",
        }
        | {"type_text": "Jump Shot", "text": "makes a jump shot", "score_value": 2, "team_id": team}
        | {"home_score": 2 * scorers[: n + 1].count(19), "away_score": 2 * scorers[: n + 1].count(28)}
        | dict.fromkeys(["scoring_play", "shooting_play"], True)
        for n, team in enumerate(scorers)
    ]
    end = {"type_text": "End Game", "text": "End of Game", "score_value": 0, "game_play_number": 49}
    plays.append(plays[-1] | end | dict.fromkeys(["scoring_play", "shooting_play"], False))
    return {
        "/espn_nba_schedules/nba_schedule_2024.parquet": parquet([listing | game for game in games]),
        "/espn_nba_team_boxscores/team_box_2024.parquet": parquet(
            [box | game for game in games for box in boxes]
        ),
        "/espn_nba_pbp/play_by_play_2024.parquet": parquet([play | game for game in games for play in plays]),
    }


def publish(server, files, reply=Reply):
    for path, content in files.items():
        server.serve(path, reply(content))


@pytest.fixture
def server():
    with feed_server() as server:
        publish(server, season_files([1]))
        yield server


@pytest.fixture
def served(settings, server):
    return replace(settings, archive_url=f"http://127.0.0.1:{server.server_port}")


def download(settings, season="2023-24"):
    return download_season(settings, season, lambda *_: None)


def as_if_fetched_in_march(settings):
    march = dt.datetime(2024, 3, 2, tzinfo=dt.UTC).timestamp()
    for path in (settings.home / "archives").iterdir():
        os.utime(path, (march, march))


def test_pull_imports_a_season_and_refreshes_it(served, server, database, run, monkeypatch):
    monkeypatch.setenv("HOOPCAST_HOME", str(served.home))
    monkeypatch.setenv("HOOPCAST_ARCHIVE_URL", served.archive_url)
    assert json.loads(run("history", "pull", "2023-24", "--json"))["games"] == 1
    publish(server, season_files([1, 3]))
    with pytest.raises(SystemExit, match="there is no archive of 2024-25"):
        run("history", "pull", "2023-24:2024-25")
    stored = load(database, ["2023-24"])
    assert stored.games.select("game_id", "home_score").rows() == [("401", 50), ("403", 50)]
    assert stored.plays["game_id"].n_unique() == stored.box_scores["game_id"].n_unique() == 2
    assert stored.lines["line_margin"].to_list() == [6.5, 6.5]


def test_a_finished_season_is_fetched_again_only_when_it_has_changed(served, server):
    progress = {}
    paths = download_season(served, "2023-24", lambda name, *sizes: progress.update({name: sizes}))
    assert progress == {path.name: (path.stat().st_size,) * 2 for path in paths}
    assert download(served) == paths
    corrected = season_files([1, 3])
    publish(server, corrected)
    assert [path.read_bytes() for path in download(served)] == list(corrected.values())
    paths[0].unlink()
    download(served)
    assert [request.status for request in server.requests] == [200] * 3 + [304] * 3 + [200] * 4 + [304] * 2


def test_a_finished_season_that_was_fetched_needs_no_network(served, nowhere, caplog):
    assert download(served) == download(replace(served, archive_url=f"http://{nowhere}/"))
    assert "fetched before" in caplog.text


def test_the_users_agent_is_sent(served, server):
    download(replace(served, user_agent="my-app/1"))
    assert {request.headers["User-Agent"] for request in server.requests} == {"my-app/1"}


def test_a_removed_game_stays_out_of_later_pulls_until_the_removal_is_undone(served, server, connection):
    def stored_after_pull(**options):
        list(pull(connection, served, ["2023-24"], **options))
        return load(connection).games["game_id"].to_list()

    assert stored_after_pull() == ["401"]
    undo.remove(connection, ["401"])
    publish(server, season_files([1, 3]))
    assert stored_after_pull(undoable=False) == ["403"]
    undo.undo(connection)
    assert load(connection).plays["game_id"].unique().sort().to_list() == ["401", "403"]


def test_a_download_that_is_killed_leaves_nothing(served):
    script = """
import os, signal
from hoopcast.sources.espn.downloads import download_season
from hoopcast.settings import Settings
download_season(Settings.from_environment(), "2023-24", lambda *_: os.kill(os.getpid(), signal.SIGKILL))
"""
    assert subprocess.run([sys.executable, "-c", script], env=environment_of(served)).returncode == -9
    assert list((served.home / "archives").iterdir()) == []


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (
            lambda file: Reply(file, headers={"Content-Length": len(file) + 10, "Connection": "close"}),
            "could not download",
        ),
        (lambda file: Reply(file, 503), "HTTP 503"),
        (lambda _: Reply(b"<html>Sign in to this network</html>"), "not Parquet"),
    ],
)
def test_a_failed_download_leaves_the_files_as_they_were(served, server, fault, cause):
    before = {path: path.read_bytes() for path in download(served)[0].parent.iterdir()}
    as_if_fetched_in_march(served)
    publish(server, season_files([1, 3]), fault)
    with pytest.raises(UnavailableError, match=cause):
        download(served)
    assert {path: path.read_bytes() for path in (served.home / "archives").iterdir()} == before


def test_no_network_is_said_without_the_password_in_the_address(settings, nowhere):
    with pytest.raises(UnavailableError, match="check the network") as raised:
        download(replace(settings, archive_url=f"http://me:sesame@{nowhere}/"))
    assert "sesame" not in str(raised.value)


def test_a_season_before_the_archives_is_refused_unasked(served, server):
    with pytest.raises(HoopcastError, match="they begin with 2001-02"):
        download(served, "1999-00")
    assert not server.requests


def test_a_killed_pull_leaves_no_local_server_running(served, server):
    publish(server, season_files([1]), lambda _: HANGS)
    local = replace(served, postgres_dsn=None)
    postgres = Postgres(local.home / "postgres", port=0)
    with subprocess.Popen([*HOOPCAST, "history", "pull", "2023-24"], env=environment_of(local)) as command:
        try:
            eventually(lambda: server.requests)
            assert postgres.process.running
            command.kill()
            eventually(lambda: not postgres.process.running)
        finally:
            command.kill()
            postgres.stop()
