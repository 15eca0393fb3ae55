import datetime as dt
import io
import json
import os
from dataclasses import replace

import polars as pl
import pytest

from hoopcast.errors import HoopcastError, UnavailableError
from hoopcast.history.downloads import download_season
from hoopcast.history.games import load
from hoopcast.sources.espn_tables import TEAM_BOX
from tests.support.feed_server import Reply, feed_server
from tests.support.processes import hoopcast


def parquet(rows):
    file = io.BytesIO()
    pl.DataFrame(rows).write_parquet(file)
    return file.getvalue()


def season_files(days):
    """2023-24, in which Orlando beats Toronto 2-0 on each of these days of March."""
    games = [{"game_id": 400 + day, "game_date": dt.date(2024, 3, day), "season_type": 2} for day in days]
    result = {"home_score": 2, "away_score": 0}
    listing = result | {"home_abbreviation": "ORL", "away_abbreviation": "TOR", "neutral_site": False}
    listing |= {"status_type_completed": True, "status_type_name": "STATUS_FINAL"}
    boxes = [
        dict.fromkeys(TEAM_BOX.required, 0)
        | {"team_abbreviation": team, "team_home_away": side, "team_score": points}
        for team, side, points in (("ORL", "home", 2), ("TOR", "away", 0))
    ]
    teams = {"home_team_id": 19, "home_team_abbrev": "ORL", "away_team_id": 28, "away_team_abbrev": "TOR"}
    shared = result | teams | {"team_id": 19, "home_team_spread": 6.5, "game_spread_available": True}
    plays = [
        shared
        | {"game_play_number": period, "period_number": period, "clock_display_value": "0.0"}
        | {"type_text": text, "text": text, "score_value": points}
        | dict.fromkeys(["scoring_play", "shooting_play"], points > 0)
        for period, (text, points) in enumerate([("Jump Shot", 2), *[("End Period", 0)] * 3], start=1)
    ]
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


def test_pull_imports_a_season_and_refreshes_it_while_it_is_in_play(served, server, connection):
    assert json.loads(hoopcast(served, "history", "pull", "2023-24", "--json").stdout)["games"] == 1
    as_if_fetched_in_march(served)
    publish(server, season_files([1, 3]))
    done = hoopcast(served, "history", "pull", "2023-24:2024-25")
    assert done.returncode == 1
    assert "there is no archive of 2024-25" in done.stderr
    stored = load(connection, ["2023-24"])
    assert stored.games.select("game_id", "home_score").rows() == [("401", 2), ("403", 2)]
    assert stored.plays["game_id"].n_unique() == stored.box_scores["game_id"].n_unique() == 2
    assert stored.lines["line_margin"].to_list() == [6.5, 6.5]


def test_a_season_fetched_after_it_ended_is_not_fetched_again(served, server):
    progress = {}
    paths = download_season(served, "2023-24", lambda name, *sizes: progress.update({name: sizes}))
    assert progress == {path.name: (path.stat().st_size,) * 2 for path in paths}
    assert download(served) == paths
    assert [request.path for request in server.requests] == list(season_files([1]))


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
    before = {path: path.read_bytes() for path in download(served)}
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
