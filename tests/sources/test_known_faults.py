"""The faults that the real archives are known to have, each with its right reading."""

from datetime import date

import numpy as np
import polars as pl
import pytest

from hoopcast.sources.files import read, read_each
from hoopcast.sources.merge import merge
from tests.support.plays import scores

NEUTRAL_IN_2024 = ["0022400147", "0022400621", "0022400633", "0022401229", "0022401230"]


def finals(tables):
    return {game_id: tuple(score) for game_id, *score in tables.games.select("game_id", r"^.*_score$").rows()}


def log(data, season):
    return data / "game_logs" / f"{season}.csv"


@pytest.mark.parametrize(
    ("game_id", "final"),
    [
        ("0022100016", (115, 113)),  # opens at 1 - 0, and shows it again with 3 s left
        ("0021500916", (117, 115)),  # an overtime starts after the game ended
        ("0022301202", (122, 112)),  # the last rows repeat an old score
        ("0021700025", (120, 128)),  # in these three the last scoring row disagrees with the log
        ("0021800679", (135, 115)),
        ("0022100467", (111, 97)),
        ("0021300225", (103, 99)),  # a voided free throw is not marked as a miss
    ],
)
def test_a_faulty_score_column_moves_the_score_only_by_each_plays_points(v2_game, game_id, final):
    tables = v2_game(game_id)
    snapshots = tables.fold()
    assert finals(tables) == {game_id: final}
    assert (scores(snapshots)[0], snapshots.lengths[0]) == ((0, 0), 2880)
    points = tables.plays["points"].gather(snapshots.play[1:])
    assert np.diff(snapshots.home_score + snapshots.away_score).tolist() == points.to_list()


@pytest.fixture
def opening_weeks(data, tmp_path):
    """The first 150 games of 2024-25, of which one was on a neutral court."""
    plays = pl.scan_parquet(data / "plays_v2/2024-25.parquet")
    plays.filter(pl.col("GAME_ID") <= "0022400150").sink_parquet(path := tmp_path / "plays.parquet")
    return path


@pytest.fixture
def every_season(data):
    return data / "plays_v2"


@pytest.mark.parametrize(
    ("plays", "count"),
    [("opening_weeks", 150), pytest.param("every_season", 15_437, marks=pytest.mark.accuracy)],
)
def test_in_every_real_game_the_score_never_dips_and_ends_as_the_log_says(request, logs, plays, count):
    official, games = finals(logs), 0
    for season in read_each(request.getfixturevalue(plays)):
        snapshots = season.tables.fold()
        same_game = np.diff(snapshots.game) == 0
        assert np.diff([snapshots.home_score, snapshots.away_score])[:, same_game].min() == 0
        differing = {game for game, final in finals(season.tables).items() if final != official[game]}
        assert differing <= set(NEUTRAL_IN_2024)
        assert not season.tables.plays.select("game_id", "id").is_duplicated().any()
        games += season.tables.games.height
    assert games == count


def test_the_log_decides_the_result_and_the_difference_is_noted(data, v2_rows, saved):
    rows = v2_rows("0021800679")
    without_the_last_basket = rows.filter(pl.col("EVENTNUM") != "706").with_columns(SCORE=None)
    paths = [log(data, "2018-19"), saved(without_the_last_basket)]
    assert finals(read(paths[1:]))["0021800679"] != (135, 115)
    assert finals(read(paths))["0021800679"] == finals(read(paths[::-1]))["0021800679"] == (135, 115)
    assert "the official one decides): 1 (0021800679)" in list(read_each(paths))[1].notes[0]


def test_a_repeated_event_counts_once(v2_rows, reading):
    told = reading(v2_rows("0021800004"))
    assert told.notes == ["set aside, repeated rows: 1 (0021800004)"]
    assert told.tables.plays.filter(id="146")["points"].to_list() == [2]


@pytest.mark.parametrize("game_id", NEUTRAL_IN_2024)
def test_on_a_neutral_court_the_sides_come_from_the_plays(logs, v2_game, game_id):
    [alone] = v2_game(game_id).games.to_dicts()
    [merged] = merge([logs.where(pl.col("game_id") == game_id), v2_game(game_id)]).games.to_dicts()
    assert merged["date"] is not None
    assert merged == alone | {"neutral": True, "date": merged["date"]}


def test_a_game_is_as_long_whichever_way_its_minutes_are_counted(logs):
    minutes = dict(logs.box_scores.select("game_id", "minutes").rows())
    assert (minutes["0021900001"], minutes["0022100748"], minutes["0020500001"]) == (53, 63, 53)
    assert set(minutes.values()) == {48, 53, 58, 63, 68}


def test_a_cancelled_game_is_not_a_game(data):
    [told] = read_each([log(data, "2012-13")])
    assert "set aside, rows of games not finished, whose WL is blank: 2 (0021201214)" in told.notes
    assert "0021201214" not in {*told.tables.games["game_id"], *told.tables.box_scores["game_id"]}


def test_the_end_of_2019_20_was_played_on_a_neutral_court(data):
    games = read([log(data, "2019-20")]).games
    assert games["neutral"].to_list() == (games["date"] >= date(2020, 7, 30)).to_list()
    assert set(games["season"]) == {"2019-20"}


def test_a_game_missing_from_a_season_is_reported(data):
    [told] = read_each([data / "possessions/2009-10.parquet"])
    assert told.notes == ["games missing from the season, or never played: 1 (0020900212)"]


def test_lines_are_signed_for_the_home_team_under_todays_codes(logs):
    assert logs.lines.filter(date=date(2007, 10, 30), away_team="POR").row(0)[1:] == (
        "SAS",
        "POR",
        13,
        189.5,
    )
    lined = logs.lines.join(logs.games, on=["date", "home_team", "away_team"])
    assert lined.height > 0.99 * logs.lines.height
    assert lined.select(pl.corr("line_margin", pl.col("home_score") - pl.col("away_score"))).item() > 0.4
