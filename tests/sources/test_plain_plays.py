import gzip
import re
from pathlib import Path

import polars as pl
import pytest

from hoopcast.errors import HoopcastError
from hoopcast.sources.files import read, read_each

PLAYS = """period,clock,team,kind,points,text
1,12:00,Boston Celtics,jump_ball,,
1,11:40,home,shot,3,
1,11:20,BOS,Shooting Foul,0,
1,11:20,76ers,free_throw,1,Free throw 1 of 2
1,11:20,away,free throw 2 of 2,0,
4,0:30,,dance cam,,
4,0:00,,period_end,,
"""


def plays(**columns):
    game = {"date": "2018-10-16", "home_team": "BOS", "away_team": "PHI"} | columns
    return pl.read_csv(PLAYS.encode()).with_columns(**{name: pl.lit(cell) for name, cell in game.items()})


def test_the_plain_layout_gives_a_dated_game(reading):
    told = reading(plays())
    assert told.notes == ["kinds of play that are read as `other`: 1 (dance cam)"]
    assert told.tables.games.select("game_id", "season", "stage", "home_score", "away_score").rows() == [
        ("2018-10-16-PHI-BOS", "2018-19", "regular", 3, 1)
    ]
    assert told.tables.plays.select("kind", "side", "shot_value", "free_throws_left").rows()[:5] == [
        ("jump_ball", "home", 0, 0),
        ("shot", "home", 3, 0),
        ("shooting_foul", "home", 0, 0),
        ("free_throw", "away", 0, 1),
        ("free_throw", "away", 0, 0),
    ]


def test_an_id_or_a_stage_tells_what_kind_of_game_it_is(reading):
    with_id = plays(game_id="41800101", date="2019-04-14")
    with_stage = plays(stage="Play-in", neutral="yes", date="2021-05-18")
    games = reading(pl.concat([with_id, with_stage], how="diagonal")).tables.games
    assert games.select("game_id", "stage", "neutral").rows() == [
        ("0041800101", "playoffs", False),
        ("2021-05-18-PHI-BOS", "play_in", True),
    ]


def test_numbered_plays_may_be_shuffled_and_repeated(reading):
    rows = plays().with_row_index("play_number", offset=1)
    assert reading(pl.concat([rows.reverse(), rows])).tables.plays.equals(reading(plays()).tables.plays)


def test_a_game_with_no_last_horn_has_no_result_and_says_so(reading):
    told = reading(plays().head(5))
    assert told.tables.games["home_score"].item() is None
    assert "needs a last `period_end`" in told.notes[0]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [({"points": 12}, "must be the play's own"), ({"team": "LAL"}, "one of the two sides")],
)
def test_points_that_cannot_be_credited_are_an_error(reading, columns, cause):
    with pytest.raises(HoopcastError, match=cause):
        reading(plays(**columns))


def test_the_conversion_in_the_docs_gives_the_real_game(data, logs, v2_rows, reading, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/reference/data-formats.md").read_text()
    [code] = [block for block in re.findall(r"```python\n(.*?)```", page, re.S) if "basketball_ref" in block]
    monkeypatch.chdir(tmp_path)
    sample = data.parent / "samples/files/basketball_reference.csv.gz"
    Path("basketball_reference.csv").write_bytes(gzip.decompress(sample.read_bytes()))
    exec(code, {})
    [told] = read_each("plays.csv")
    game = told.tables.games.drop("game_id", "provider")
    assert (told.notes, logs.games.join(game, on=game.columns)["game_id"].to_list()) == ([], ["0021800001"])
    ours, theirs = (
        tables.plays.filter(pl.col("points") > 0).select("period", "side", "points").rows()
        for tables in (told.tables, reading(v2_rows("0021800001")).tables)
    )
    assert ours == theirs


@pytest.mark.parametrize(
    "name", ["basketball_reference.csv", "bigdataball.csv", "sportradar.json", "data_nba_com.json"]
)
def test_other_providers_files_are_pointed_to_the_plain_layout(data, name):
    with pytest.raises(
        HoopcastError, match=r"nearest layout is 'plain plays', for which it lacks .*data-formats"
    ):
        read(data.parent / f"samples/files/{name}.gz")


def test_a_game_listed_twice_is_not_added_up(reading):
    with pytest.raises(HoopcastError, match="listed twice"):
        reading(pl.concat([plays(), plays()]))


@pytest.mark.parametrize(("day", "code"), [("2008-01-01", "OKC"), ("2024-01-01", "SEA")])
def test_an_old_code_names_its_franchise_only_in_its_own_years(reading, day, code):
    rows = plays(date=day, away_team="SEA").with_columns(pl.col("team").replace("76ers", "SEA"))
    assert reading(rows).tables.games.select("away_team", "away_score").row(0) == (code, 1)


def test_one_clock_without_its_colon_costs_only_its_own_row(reading):
    told = reading(plays().with_columns(pl.col("clock").replace("11:40", "1140")))
    assert (
        told.notes[0] == "set aside, rows that cannot be read: 1 ('1140' in column clock is not a game clock)"
    )
    assert told.tables.plays["clock"].to_list() == [720, 680, 680, 680, 30, 0]


def test_a_clock_may_be_the_seconds_left(reading):
    seconds = [720, 700, 680, 680, 680, 30.25, 0]
    assert (
        reading(plays().with_columns(clock=pl.Series(seconds, dtype=float))).tables.plays["clock"].to_list()
        == seconds
    )
