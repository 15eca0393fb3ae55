import polars as pl
import pytest

from hoopcast.sources.files import read

HEADER = (
    "GAME_ID,EVENTNUM,EVENTMSGTYPE,EVENTMSGACTIONTYPE,PERIOD,PCTIMESTRING,HOMEDESCRIPTION,VISITORDESCRIPTION"
)
PLAYS = [
    "10,0,1,12:00,Jump Ball Ames vs. Bell: Tip to Cole,",
    "5,2,1,11:40,Ames STEAL (1 STL),Bell Lost Ball Turnover (P1.T1)",
    "2,1,1,11:30,MISS Ames 2' Layup,Bell BLOCK (1 BLK)",
    "4,0,1,11:29,,Jazz Rebound",
    "1,1,1,11:10,,Cole 25' 3PT Jump Shot (3 PTS)",
    "9,1,1,11:10,HORNETS Timeout: Regular (Full 1 Short 0),",
]


def v1(game_id, plays=PLAYS):
    return "\n".join([HEADER, *(f"{game_id},{number},{play}" for number, play in enumerate(plays))])


@pytest.mark.parametrize(
    ("game_id", "hornets"), [("0020100001", "CHA"), ("0020800001", "NOP"), ("0021400001", "CHA")]
)
def test_sides_and_teams_come_from_the_descriptions(reading, game_id, hornets):
    told = reading(v1(game_id))
    assert (told.format, told.notes) == ("NBA play-by-play V1", [])
    assert told.tables.games.select("home_team", "away_team").row(0) == (hornets, "UTA")
    assert told.tables.plays["side"].to_list() == ["away", "away", "home", "away", "away", "home"]
    assert told.tables.plays["points"].to_list() == [0, 0, 0, 0, 3, 0]


def test_a_team_that_is_never_named_comes_from_a_log_or_is_noted(reading, saved):
    early = v1("0021400001", PLAYS[:-1])
    alone = reading(early)
    assert alone.tables.games["home_team"].item() == "HOME"
    assert "give the game log" in alone.notes[0]
    log = "GAME_ID,GAME_DATE,TEAM_ABBREVIATION,MATCHUP,PTS\n" + "".join(
        f"0021400001,2014-10-28,{row}\n" for row in ("CHA,CHA vs. UTA,99", "UTA,UTA @ CHA,90")
    )
    both = read([saved(early, "plays"), saved(log, "log")])
    assert (both.games["home_team"].item(), both.plays.height) == ("CHA", 5)


def test_real_games_read_as_they_do_with_the_columns_of_v2(data, reading):
    rows = (
        pl.scan_parquet(data / "plays_v2/2016-17.parquet").filter(pl.col("GAME_ID") <= "0021600040").collect()
    )
    v2, told = reading(rows).tables, reading(rows.drop("^(PERSON|PLAYER).*$")).tables
    assert told.games.height == 40
    assert told.games.equals(v2.games)
    assert told.plays.select("kind", "points").equals(v2.plays.select("kind", "points"))
    of_the_ball = v2.plays["kind"].is_in(["shot", "free_throw", "rebound", "turnover"])
    assert told.plays["side"].filter(of_the_ball).equals(v2.plays["side"].filter(of_the_ball))


@pytest.mark.parametrize("name", ["playbyplay_v1.json.gz", "v2_workbook.xlsx"])
def test_a_saved_game_ends_on_the_logs_final(data, logs, name):
    columns = ["game_id", "home_team", "away_team", "home_score", "away_score"]
    [game] = read(data.parent / "samples/files" / name).games.select(columns).rows()
    assert game == logs.games.filter(game_id=game[0]).select(columns).row(0)
