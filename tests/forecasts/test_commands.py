import asyncio
import datetime as dt
import json
from dataclasses import replace
from pathlib import Path

import msgspec
import polars as pl
import pytest

from hoopcast.database import open_history
from hoopcast.errors import HoopcastError
from hoopcast.forecasts.margins import pregame, pregame_day
from hoopcast.forecasts.rankings import ratings
from hoopcast.forecasts.series import bracket, series
from hoopcast.forecasts.totals import totals
from hoopcast.history import games
from hoopcast.history.connection import connect
from hoopcast.settings import Settings
from hoopcast.tables.game_tables import GameTables
from tests.support.feed_server import feed_server
from tests.support.recorded_games import EspnGame
from tests.support.servers import new_database

SEEDS = ["CLE,BOS,NYK,IND,MIL,DET,ORL,MIA", "OKC", "HOU", "LAL", "DEN", "LAC", "MIN", "warriors", "Memphis"]
NEXT_SEASON = ("--date", "2025-10-21")


@pytest.fixture
def ask(run, database):
    return lambda *arguments: json.loads(run(*arguments, "--json"))


@pytest.fixture(scope="module")
def last_two_seasons(postgres, migrated_template, logs):
    with new_database(postgres, like=migrated_template) as dsn:
        with connect(Settings(postgres_dsn=dsn)) as connection:
            games.store(connection, logs.where(pl.col("season") >= "2023-24"))
        yield dsn


@pytest.fixture
def history(database, last_two_seasons, monkeypatch):
    """The commands read one shared history, in place of the test's own empty one."""
    monkeypatch.setenv("HOOPCAST_POSTGRES_DSN", last_two_seasons)


def test_an_empty_history_gives_the_shipped_ratings_and_says_how_old_they_are(ask, run):
    game = ask("pregame", "thunder", "Washington", *NEXT_SEASON)
    assert 0.8 < game["p_home"] < 0.99
    assert game["basis"] == {"source": "rating", "last_game": "2025-06-22", "age_days": 121, "league": "nba"}
    assert ask("pregame", "okc", "was", "--neutral", *NEXT_SEASON)["margin"] < game["margin"] - 1

    total = ask("totals", "okc", "was", "--line", "260", *NEXT_SEASON)
    assert 200 < total["total_low"] < total["total"] < total["total_high"] < 260
    assert total["p_over"] < 0.1

    series = ask("series", "was", "okc", *NEXT_SEASON)
    assert list(series["endings"]) == ["4-0", "4-1", "4-2", "4-3", "3-4", "2-4", "1-4", "0-4"]
    assert sum(series["endings"].values()) == pytest.approx(1)
    assert series["p_series"] < ask("series", "was", "okc", "--score", "3-0", *NEXT_SEASON)["p_series"]
    for command in "pregame", "totals", "series":
        assert "2025-06-22, 121 days before" in run(command, "okc", "was", *NEXT_SEASON)


def test_python_gets_what_the_commands_print(ask):
    day, seeds = dt.date(2025, 10, 21), [*SEEDS[0].split(","), *SEEDS[1:]]
    with open_history() as opened:
        asked = {"date": day, "history": opened}
        results = {
            ("pregame", "den", "okc", "--out", "jokic"): pregame("den", "okc", out="jokic", **asked),
            ("totals", "den", "okc", "--line", "230"): totals("den", "okc", line=230.0, **asked),
            ("series", "den", "okc", "--score", "2-1"): series("den", "okc", score=(2, 1), **asked),
            ("series", "--seeds", *SEEDS): bracket(seeds, **asked),
        }
        assert ratings(team="nuggets", **asked).teams["team"].to_list() == ["DEN"]
        with pytest.raises(HoopcastError, match="cannot stand at -1-2"):
            series("den", "okc", score=(-1, 2), **asked)
        with pytest.raises(HoopcastError, match="choose one of naive-bayes"):
            bracket(seeds, classifier="forest", **asked)
    for typed, result in results.items():
        assert json.loads(msgspec.json.encode(result)) == ask(*typed, *NEXT_SEASON)


@pytest.mark.usefixtures("database")
@pytest.mark.parametrize("given", ["2025-10-21", dt.datetime.fromisoformat("2025-10-21 19:30")])
def test_python_takes_a_date_as_text_or_with_a_time(given):
    with open_history() as opened:
        found = [each("den", "okc", date=given, history=opened) for each in (pregame, totals, series)]
        assert {each.date for each in [*found, ratings(given, history=opened)]} == {dt.date(2025, 10, 21)}
        with pytest.raises(HoopcastError, match="'21 October' is not a date"):
            ratings("21 October", history=opened)


def test_an_absence_costs_the_team_that_has_it(ask):
    whole = ask("pregame", "den", "okc", *NEXT_SEASON)
    short = ask("pregame", "den", "okc", "--out", "jokic", *NEXT_SEASON)
    assert short["out"]["margin_change"] < -3
    assert short["margin"] == pytest.approx(whole["margin"] + short["out"]["margin_change"], abs=0.02)
    assert short["p_home"] == pytest.approx(whole["p_home"] + short["out"]["p_home_change"], abs=0.001)
    years_later = ask("pregame", "den", "okc", "--out", "Gilgeous", "--date", "2030-01-01")
    assert years_later["out"]["margin_change"] > 3


def test_a_bracket_can_be_seeded_by_hand_and_drawn(ask):
    teams = ask("series", "--seeds", *SEEDS, "--picture", "bracket.svg", *NEXT_SEASON)["teams"]
    assert [each["seed"] for each in teams] == [*range(1, 9)] * 2
    assert sum(each["p_title"] for each in teams) == pytest.approx(1)
    assert max(teams, key=lambda each: each["p_title"])["team"] == "OKC"
    assert f"OKC {teams[8]['p_title']:6.1%}" in Path("bracket.svg").read_text()


def test_todays_games_and_their_lines_come_from_the_scoreboard(ask, data, settings, monkeypatch):
    with feed_server() as server:
        monkeypatch.setenv("HOOPCAST_ESPN_URL", server.as_feeds_of(settings).espn_url)
        assert ask("pregame")["games"] == ask("totals")["games"] == []
        EspnGame(data).list_on(server, "scheduled")
        (game,), (total,) = ask("pregame")["games"], ask("totals")["games"]
    assert (game["home_team"], game["away_team"], game["line_margin"]) == ("MIL", "SAC", 6.5)
    assert (total["p_over"] > 0.5) == (total["total"] > total["line"])


@pytest.mark.usefixtures("database")
def test_a_day_is_forecast_in_a_notebook_whose_loop_is_running_from_the_historys_feed(settings):
    async def cell(history):
        return pregame_day(history=history)

    settings = replace(settings, user_agent="curl/8 my-app/1")
    with feed_server() as server, open_history(settings=server.as_feeds_of(settings)) as history:
        assert asyncio.run(cell(history)).games == []
    assert {request.headers["User-Agent"] for request in server.requests} == {"curl/8 my-app/1"}


def test_a_gap_in_the_history_is_not_taken_for_a_day_without_games(ask, database, logs):
    games.store(database, GameTables(logs.games.filter(pl.col("season").is_in(["2022-23", "2024-25"]))))
    assert ask("pregame", "--date", "2023-02-20")["games"] == []  # the All-Star break
    with pytest.raises(SystemExit, match="cannot ask ESPN for the games of 2023-12-25"):
        ask("pregame", "--date", "2023-12-25")


@pytest.mark.usefixtures("history", "quick_classifiers")
def test_past_days_are_forecast_from_the_history(ask):
    christmas = ask("pregame", "--date", "2024-12-25")["games"]
    assert [len(game["thesis"]) for game in christmas] == [5] * 5
    assert ask("pregame", "nyk", "sas", "--date", "2024-12-25") in christmas
    assert ask("pregame", "sas", "nyk", "--date", "2024-12-25")["line_margin"] is None
    assert len(ask("totals", "nyk", "sas", "--date", "2024-12-25", "--clustered")["clustered"]) == 3

    for method in (), ("--classifier", "naive-bayes"):
        pacers = ask("series", "ind", "okc", "--date", "2025-06-17", *method)
        thunder = ask("series", "okc", "ind", "--date", "2025-06-17", *method)
        assert (pacers["wins"], pacers["losses"], pacers["home_court"]) == (2, 3, "OKC")
        assert pacers["endings"]["2-4"] == thunder["endings"]["4-2"] > 0
        titles = {
            each["team"]: each["p_title"] for each in ask("series", "--date", "2025-06-17", *method)["teams"]
        }
        assert titles["IND"] == pytest.approx(pacers["p_series"], abs=1e-5)
    assert ask("series", "--season", "2024-25")["date"] == "2025-04-19"


@pytest.mark.usefixtures("history", "quick_classifiers")
@pytest.mark.parametrize(
    ("command", "score", "low", "high", "said"),
    [
        ("pregame", "brier", 0.2, 0.22, "spread, 70/30 blend"),
        ("series", "brier", 0.15, 0.27, "neighbours-15, attribute set 4"),
        ("totals", "mae", 14, 15, "No edge is shown"),
    ],
)
def test_a_backtest_gives_our_score_and_a_report(ask, command, score, low, high, said):
    assert low < ask(command, "--backtest", "2024-25", "--report", "report.html")[score] < high
    page = Path("report.html").read_text()
    assert said in page
    assert "data:image/svg+xml" in page


@pytest.mark.usefixtures("database")
def test_bad_input_is_refused_with_its_cause(run, data):
    refusals = {
        "pregame celtcs nyk": "did you mean the Boston Celtics",
        "pregame bos": "name two teams",
        "pregame bos celtics": "cannot play itself",
        "pregame bos nyk --date 2020-01-01": "too few games before 2020-01-01",
        "pregame bos nyk --date 2025-10-21 --out Nobody": "names no player",
        "pregame bos nyk --date 9999-12-31": "out of range",
        "ratings 9999-12-31": "out of range",
        "pregame --out Tatum": "--out needs two teams",
        "pregame": "cannot ask ESPN",
        "pregame --backtest 2015-16": "no games of 2015-16",
        "pregame bos nyk --backtest 2015-16": "does not go with --backtest",
        "pregame --backtest 2015-16 --benchmark missing.csv": "cannot read missing.csv",
        f"series --backtest 2015-16 --benchmark {data / 'lines.csv'}": "as series prices",
        "series --backtest 2015-16 --benchmark a.csv --report ./a.csv": "is the benchmark",
        "series --backtest 2015-16 --report missing/out.html": "cannot write missing/out.html",
        "series --picture missing/out.png": "cannot write missing/out.png",
        "series --picture out.txt": "cannot tell what to draw",
        "series --season 2015": "is not a season",
        "series bos nyk --score 4-4": "cannot stand at 4-4",
        "series bos nyk --score two": "write it like 2-1",
        "series bos nyk --seeds bos": "for a whole bracket",
        "series --seeds bos,nyk": "16 different teams",
        "series --season 2015-16": "no playoff game of 2015-16",
        "series": "no schedule of .*none could be fetched",
        "series --classifier tree": "no standings",
        "totals bos nyk --line nan": "from 50 to 400",
        "totals bos nyk --line 0": "from 50 to 400",
        "totals bos nyk --date 2025-10-21 --clustered": "four box scores",
        "totals --backtest 2015-16 --date 2016-01-01": "--date does not go with --backtest",
        "totals --report out.html": "--report needs --backtest",
    }
    for typed, cause in refusals.items():
        with pytest.raises(SystemExit, match=cause):
            run(*typed.split())


def test_results_alone_are_enough_for_our_own_scores(ask, database, logs):
    games.store(database, GameTables(logs.games.filter(season="2024-25")))
    margins, series, totals = (ask(each, "--backtest", "2024-25") for each in ("pregame", "series", "totals"))
    assert (margins["games"], margins["thesis"]) == (1314, None)
    assert (series["series"], len(series["methods"])) == (15, 3)
    assert (totals["bets"], totals["market_mae"], totals["edge_shown"]) == ([], None, False)
    assert margins["brier"] < 0.23
    assert totals["mae"] < 15.5
