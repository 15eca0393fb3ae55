"""The WNBA's real files, each league's refusal of the other's, and teams that are not yet listed."""

import datetime as dt
import json

import polars as pl
import pytest

import hoopcast
from hoopcast.errors import HoopcastError
from hoopcast.game.game import Header
from hoopcast.game.league import NBA, WNBA
from hoopcast.sources.espn import site_api
from hoopcast.sources.faulty_games import admit
from hoopcast.sources.files import read, read_each
from hoopcast.sources.notes import ImportWarnings
from hoopcast.tables.game_tables import GameTables
from tests.sources.test_other_leagues import event

FINALS_GAME = "1042300304"  # The Aces won 70-69 in New York.
TODAY = dt.date(2026, 12, 1)


@pytest.fixture(scope="module")
def rows(wnba_data):
    return pl.scan_parquet(wnba_data / "plays_v2/2023.parquet").filter(GAME_ID=FINALS_GAME).collect()


@pytest.fixture(scope="module")
def season_files(wnba_data):
    paths = {name: wnba_data / f"sportsdataverse/{name}_2026.parquet" for name in ("schedule", "team_box")}
    return {name: next(read_each(path, WNBA)).tables for name, path in paths.items()}


def as_plain(tables, home, away):
    return tables.plays.select(
        "period", "clock", "kind", "points", team="side", date=pl.lit("2023-07-01")
    ).with_columns(home_team=pl.lit(home), away_team=pl.lit(away))


def test_a_list_of_games_dates_the_plays_and_ids_tell_the_stage(wnba_season):
    games = wnba_season("2023").games
    assert dict(games["stage"].value_counts().rows()) == {"regular": 240, "playoffs": 20}
    [final] = games.filter(game_id=FINALS_GAME).drop("game_id", "provider").rows()
    assert final == ("2023", "playoffs", dt.date(2023, 10, 18), "NYL", "LVA", False, 69, 70)


def test_only_2020_the_first_cup_final_and_all_star_games_are_on_a_neutral_court(wnba_data):
    games = read(wnba_data / "games.csv", WNBA).games
    expected = (pl.col("season") == "2020") | (pl.col("stage") == "all_star")
    assert games.filter(pl.col("neutral") != expected)["game_id"].to_list() == ["1052100001"]
    counted = games.filter(pl.col("stage").is_in(["regular", "playoffs", "cup_final"]))
    assert set(counted["home_team"]) == WNBA.teams.codes - {"GSV", "POR", "TOR"}
    assert set(games.filter(stage="cup_final")["date"]) < WNBA.calendar.cup_finals
    for season, played in games.filter(stage="regular")["season"].value_counts().rows():
        assert WNBA.calendar.regular_season_games(season) == played - (season == "2018")  # for a forfeit


def test_espns_season_files_agree_and_keep_the_schedule(season_files):
    listed, boxed = season_files["schedule"], season_files["team_box"]
    assert listed.schedule.height == WNBA.calendar.regular_season_games("2026")
    assert listed.games.drop("neutral").equals(boxed.games.drop("neutral"))
    others = boxed.games.filter(pl.col("stage") != "regular").sort("date")
    assert others.select("stage", "neutral").rows() == [("cup_final", False), ("all_star", True)]


def test_feed_replies_give_results_and_lines(wnba_data):
    told = read(wnba_data / "feeds", WNBA)
    assert told.league is WNBA
    [game] = told.games.filter(game_id="401736228").rows()
    assert game[2:7] == ("2025", "regular", dt.date(2025, 7, 6), "NYL", "SEA")
    assert set(told.box_scores["minutes"]) <= {40, None}
    assert (dt.date(2026, 7, 9), "ATL", "SEA") in told.lines.select("date", "home_team", "away_team").rows()


@pytest.mark.parametrize(
    "file",
    ["games.csv", "plays_v2/2020.parquet", "feeds", "feeds/odds_api.json", "feeds/espn_scoreboard.json"]
    + [f"sportsdataverse/{name}_2026.parquet" for name in ("schedule", "team_box")],
)
def test_the_nba_refuses_the_wnbas_files_and_names_the_option(wnba_data, file):
    with pytest.raises(HoopcastError, match=r"from the WNBA, and only the NBA's .* use --league wnba"):
        read(wnba_data / file, NBA)


def test_the_wnba_refuses_the_nbas_files_and_names_the_option(data, saved, v2_rows):
    plays = saved(v2_rows("0021600001"), "plays.csv")
    shared_codes = saved(as_plain(read(plays), "CHI", "IND"), "plain.csv")
    log = min((data / "game_logs").iterdir())
    for path in (plays, shared_codes, log, data / "lines.csv"):
        with pytest.raises(HoopcastError, match=r"from the NBA, and only the WNBA's .* use --league nba"):
            read(path, WNBA)


def test_a_game_log_has_games_of_forty_minutes(saved):
    log = pl.DataFrame({"TEAM_ABBREVIATION": ["TUL", "SAN"], "MATCHUP": ["TUL vs. SAN", "SAN @ TUL"]})
    log = log.with_columns(
        GAME_ID=1021400001, GAME_DATE=pl.lit("2014-05-17"), MIN=225, PTS=pl.Series([80, 76])
    )
    told = read(saved(log), WNBA)
    assert told.games.select("home_team", "away_team").rows() == [("DAL", "LVA")]
    assert told.box_scores["minutes"].to_list() == [45, 45]


def test_a_forecast_needs_no_option_to_tell_the_league(saved, rows, v2_rows, run, tmp_path):
    path = saved(rows, "both/wnba.csv")
    run("predict", path, "-o", tmp_path / "out.csv")
    table = pl.read_csv(tmp_path / "out.csv")
    assert (table["clock"].max(), table["p_home"][-1]) == (600, 0)
    assert hoopcast.win_probabilities(rows)["p_home"].to_list() == pytest.approx(table["p_home"], abs=1e-4)
    shared_codes = as_plain(read(path, WNBA), "CHI", "IND")
    assert hoopcast.win_probabilities(shared_codes)["clock"].max() == 600

    other = saved(v2_rows("0021600001"), "both/nba.csv")
    assert hoopcast.win_probabilities(other, league="wnba")["clock"].max() == 720
    for league, game_id in [(None, "0021600001"), ("wnba", FINALS_GAME)]:
        assert set(hoopcast.win_probabilities(path.parent, league=league)["game_id"]) == {game_id}
    with pytest.raises(HoopcastError, match="two leagues"):
        hoopcast.win_probabilities(path, other)


@pytest.mark.parametrize("name", ["schedule", "team_box"])
@pytest.mark.parametrize("names_its_league", [True, False])
def test_two_teams_that_are_not_listed_are_read_as_the_listed_would_be(
    wnba_data, season_files, saved, name, names_its_league
):
    path, new = wnba_data / f"sportsdataverse/{name}_2026.parquet", {"TOR": "CLE", "POR": "DET"}
    table = pl.read_parquet(path).with_columns(pl.col("^.*abbreviation$").replace(new))
    table = table if names_its_league else table.drop("uid", "team_uid", strict=False)
    [renamed] = read_each(saved(table), WNBA)
    games = admit(renamed.tables, ImportWarnings(), TODAY).games
    assert games.equals(season_files[name].games.with_columns(pl.col("home_team", "away_team").replace(new)))


def test_a_new_teams_plays_are_admitted_but_not_an_unknown_teams_in_a_plain_file(saved, rows):
    renamed = rows.with_columns(pl.col("^PLAYER._TEAM_ABBREVIATION$").replace("LVA", "PHI"))
    tables = read(saved(renamed), WNBA)
    assert admit(tables, ImportWarnings(), TODAY).games["away_team"].to_list() == ["PHI"]
    with pytest.raises(HoopcastError, match="UCONN is not a WNBA team"):
        admit(read(saved(as_plain(tables, "NYL", "UCONN")), WNBA), ImportWarnings(), TODAY)


@pytest.mark.parametrize(
    ("league", "home", "day", "note", "stage"),
    [
        (WNBA, ("5", "IND"), "2028-07-20", "", "regular"),
        (WNBA, ("140002", "DET"), "2029-06-01", "", "regular"),
        (WNBA, ("140002", "COOP"), "2029-07-21", "", "all_star"),
        (WNBA, ("140002", "COOP"), "2029-06-30", "AT&T WNBA All-Star Game", "all_star"),
        (NBA, ("11", "IND"), "2028-12-01", "", "regular"),
    ],
)
def test_a_live_game_of_a_new_team_counts(league, home, day, note, stage):
    game = event(f"s:40~l:{league.espn_id}~e:1", home, ("140001", "NEW"), day) | {"gameNote": note}
    header = site_api.summary(json.dumps({"header": game}).encode(), league).game.header
    assert (header.away_team, header.stage, header.league) == ("NEW", stage, league.name)


@pytest.mark.parametrize(
    ("league", "home", "away", "day", "kind", "stage"),
    [
        (WNBA, ("140001", "CLE"), ("140002", "DET"), "2029-07-21", "STD", "regular"),
        (WNBA, ("140001", "COOP"), ("140002", "SPO"), "2029-06-21", "ALLSTAR", "all_star"),
        (WNBA, ("3", "DAL"), ("140002", "DET"), "2029-06-01", "STD", "regular"),
        (NBA, ("25", "OKC"), ("140002", "SEA"), "2028-12-01", "STD", "regular"),
        (NBA, ("140001", "LV"), ("140002", "SEA"), "2029-03-01", "STD", "regular"),
    ],
)
def test_a_scoreboard_tells_new_teams_from_all_stars_and_from_old_holders_of_their_codes(
    league, home, away, day, kind, stage
):
    game = event(f"s:40~l:{league.espn_id}~e:1", home, away, day)
    game["competitions"][0]["type"] = {"abbreviation": kind}
    [listed] = site_api.scoreboard(json.dumps({"events": [game]}).encode(), league).games
    assert (listed.header.home_team, listed.header.away_team, listed.header.stage) == (
        home[1],
        away[1],
        stage,
    )


@pytest.mark.parametrize("uid", ["", "s:40~l:54~e:1", "s:20~l:28~e:1"])
def test_another_leagues_team_with_a_shared_code_is_no_newcomer(uid):
    game = event(uid, ("84", "IND"), ("41", "CONN"), "2026-11-20")
    with pytest.raises(HoopcastError, match="it is from"):
        site_api.summary(json.dumps({"header": game}).encode(), WNBA)


def test_a_list_has_eastern_dates_and_a_misspelt_team_costs_no_plays(saved, rows):
    listed = (
        "Game Id,Date,Home Team,Away Team\n"
        "1042300302,2023-10-12T01:00:00Z,Aces,Liberty\n"
        "1042300303,2023-10-16T00:00:00Z,Liberty,PHI\n"
        f"{FINALS_GAME},2023-10-18,Libery,Aces\n"
    )
    told = read([saved(listed, "list.csv"), saved(rows)], WNBA)
    assert told.games["date"].to_list() == [dt.date(2023, 10, 11), dt.date(2023, 10, 15), None]
    assert told.plays["game_id"].unique().to_list() == [FINALS_GAME]


def test_a_forgotten_league_is_an_error_and_not_a_game_of_48_minutes(wnba_season):
    tables = wnba_season("2023")
    with pytest.raises(HoopcastError, match="2023 is no season of the NBA"):
        GameTables(tables.games, tables.plays).fold()
    with pytest.raises(ValueError, match="the NBA writes a season like 2016-17"):
        Header("NYL", "LVA", "live", season="2023")
