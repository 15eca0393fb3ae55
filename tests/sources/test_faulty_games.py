"""Files as people bring them give the same games in `predict` as in the history, and never a wrong winner."""

import datetime as dt
from dataclasses import replace

import polars as pl
import pytest

from hoopcast.analysis.datasets import season_dataset
from hoopcast.analysis.game_files import to_forecast
from hoopcast.errors import HoopcastError
from hoopcast.game.league import NBA
from hoopcast.history.games import load
from hoopcast.history.imports import import_files
from hoopcast.sources.faulty_games import admit
from hoopcast.sources.files import read_each
from hoopcast.sources.notes import ImportWarnings
from tests.support.samples import simulated_season

LOG = """GAME_ID,GAME_DATE,TEAM_ABBREVIATION,MATCHUP,PTS
{id},{date},IND,IND vs. CLE,{home}
{id},{date},CLE,CLE @ IND,{away}
"""
FACTS = ("away_team", "away_score", "home_team", "home_score", "stage", "neutral")


def log(**changes):
    return LOG.format(**{"id": "0022300001", "date": "2023-11-03", "home": 121, "away": 116} | changes)


@pytest.fixture(params=["predict", pytest.param("history", marks=pytest.mark.servers)])
def taken(request):
    """The games that either command makes of some files, and all that it says."""

    def forecast(*paths):
        notes = []
        return to_forecast(read_each(paths), paths, notes.append), " ".join(notes)

    def store(*paths):
        connection = request.getfixturevalue("connection")
        notes = [note for imported in import_files(connection, paths) for note in imported.notes]
        return load(connection), " ".join(notes)

    return forecast if request.param == "predict" else store


@pytest.fixture(scope="module")
def samples(data):
    return data.parent / "samples"


def results(tables):
    return tables.games.drop_nulls("home_score").select(FACTS).rows()


@pytest.mark.parametrize(
    ("case", "result", "note"),
    [
        ("cases/player_game_log", ("BOS", 115, "BKN", 113, "regular", False), ""),
        ("cases/log_saved_mid_game/log.csv", None, "not finished"),
        ("cases/missing_quarter", None, "do not cover"),
        ("cases/missing_last_minutes", None, "no plays for 3 minutes after Q4 3:08"),
        ("cases/espn_plays_of_another_game", ("BOS", 131, "IND", 133, "regular", False), "another game's"),
        ("cases/espn_plays_all_one_team", ("BOS", 131, "IND", 133, "regular", False), "add up to 0-264"),
        ("cases/cdn_scores_swapped", ("ORL", 108, "BOS", 113, "regular", False), ""),
        ("cases/cup_final_in_team_box", ("IND", 109, "LAL", 123, "cup_final", True), ""),
        ("cases/suspended_live", None, "not finished"),
        ("files/cdn_at_halftime.json.gz", None, ""),
        ("files/espn_summary_401585135.json.gz", ("BOS", 131, "IND", 133, "regular", False), ""),
    ],
)
def test_a_sample_gives_its_true_result_or_none(taken, samples, case, result, note):
    tables, notes = taken(samples / case)
    assert results(tables) == ([result] if result else [])
    assert note in notes


@pytest.mark.parametrize("case", ["espn_plays_of_another_game", "espn_plays_all_one_team"])
def test_plays_at_odds_with_their_game_are_not_forecast(run, samples, case):
    with pytest.raises(SystemExit, match="no plays to forecast"):
        run("predict", samples / "cases" / case, "-o", "out.csv")


def test_a_spread_takes_its_sign_from_the_favourite(taken, samples):
    tables, _ = taken(samples / "cases/spread_sign_against_favourite")
    assert tables.lines["line_margin"].to_list() == [-3.5]


def test_a_season_cut_short_is_noted(taken, samples):
    _, notes = taken(samples / "cases/espn_season_cut_short")
    assert "missing from 2022-23: 118 of" in notes


def test_a_night_of_players_rows_gives_the_team_logs_games(taken, samples, logs):
    tables, _ = taken(samples / "files/player_game_log.json.gz")
    assert results(tables) == results(logs.where(pl.col("date") == dt.date(2025, 3, 15)))
    assert tables.games.height == 8


@pytest.mark.parametrize("name", ["schedule", "team_box"])
def test_sportsdataverse_exports_agree_with_the_nbas_logs(samples, logs, name):
    path = samples / f"files/sportsdataverse_{name}.csv.gz"
    games = to_forecast(read_each([path]), [path], print).games
    stages = dict(games["stage"].value_counts().rows())
    assert (games.height, stages["cup_final"], stages["all_star"]) == (2529, 2, 4)
    result = ["date", "stage", "home_team", "away_team", "home_score", "away_score"]
    in_the_logs = games.filter(pl.col("stage").is_in(["regular", "playoffs"]))
    assert (
        in_the_logs.join(logs.games, on=result, how="anti")["date"]
        .is_in(logs.games.filter("neutral")["date"].implode())
        .all()
    )


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"date": "2072-01-02"}, "2072-01-02, is in the future"),
        ({"date": "0001-01-01"}, "0001-01-01"),
        ({"date": "2013-11-03"}, "not in its season, 2023-24"),
        ({"home": 18000, "away": 0}, "0-18000, is not possible"),
        ({"home": 100000}, "100000"),
        ({"away": -116}, "is not possible"),
        ({"home": 9, "away": 8}, "8-9, is not possible"),
    ],
)
def test_a_file_with_an_impossible_date_or_score_is_refused(taken, saved, changes, reason):
    with pytest.raises(HoopcastError, match=reason):
        taken(saved(log(**changes)))


def test_an_impossible_game_costs_no_other(taken, saved):
    saved(log(date="2072-01-02", id="0022300002"), "folder/alone.csv")
    both = log() + log(home=18000, id="0022300003").partition("\n")[2]
    tables, notes = taken(saved(both, "folder/both.csv").parent)
    assert tables.games["game_id"].to_list() == ["0022300001"]
    assert "in the future" in notes
    assert "116-18000" in notes


def test_plays_that_start_late_are_forecast_to_their_final(run, v2_rows, saved):
    run("predict", saved(v2_rows("0022300979").filter(PERIOD="4")), "-o", "out.csv")
    assert pl.read_csv("out.csv").select("status", "home_score", "away_score").row(-1) == ("final", 111, 96)


def test_plays_at_odds_with_another_files_result_are_set_aside(v2_rows, saved):
    other = log(id="0022300979", date="2024-03-17").replace("IND", "ORL").replace("CLE", "TOR")
    paths, notes = [saved(v2_rows("0022300979"), "plays.csv"), saved(other, "log.csv")], []
    tables = to_forecast(read_each(paths), paths, notes.append)
    assert tables.plays.is_empty()
    assert "add up to 96-111, but its result is 116-121" in notes[-1]


def test_only_games_that_pass_whole_are_trained_on():
    season = simulated_season("2022-23")
    gapped, one_sided, flipped, *whole = season.games["game_id"]
    game = pl.col("game_id")
    plays = season.plays.filter(~((game == gapped) & (pl.col("period") == 2) & (pl.col("clock") < 400)))
    plays = plays.with_columns(side=pl.when(game != one_sided).then("side").fill_null("home"))
    games = replace(season, plays=plays).with_sides_swapped(pl.Series([flipped])).games
    sample = season_dataset("2022-23", games.with_columns(expected_margin=0.0, net_pie=0.0), plays, NBA)
    assert (sample.games["game_id"].to_list(), sample.left_out) == (whole, 3)


def test_plays_that_never_name_a_team_are_forecast_but_not_kept():
    season = simulated_season("2022-23")
    tables = season.with_games(season.games.head(1).with_columns(home_team=pl.lit("HOME")))
    today = dt.date(2024, 1, 1)
    assert admit(tables, ImportWarnings(), today, keep_incomplete=True).games.equals(tables.games)
    with pytest.raises(HoopcastError, match="HOME is not an NBA team"):
        admit(tables, ImportWarnings(), today)
