import datetime as dt
import json
import random
from dataclasses import replace

import polars as pl
import pytest

from hoopcast.forecasts.rankings import league_ratings
from hoopcast.game.league import NBA
from hoopcast.history import games as stored_games
from hoopcast.history.checked_days import mark_checked
from hoopcast.rating.gaps import Gap, complete_until, filling_advice, gaps_in, is_stale
from hoopcast.rating.players.injuries import absence_cost
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.priors import priors_for
from hoopcast.rating.rated_games import counted
from hoopcast.tables.game_tables import GameTables
from tests.support.schedule import game, schedule

SHIPPED, LATEST = dt.date(2025, 6, 22), dt.date(2025, 12, 31)
day = dt.date.fromisoformat


@pytest.fixture(scope="module")
def results(logs):
    return counted(logs.games, NBA)


@pytest.fixture(scope="module")
def two_years_on(first_weeks):
    """The first weeks of 2024-25, played again in 2026-27."""
    return first_weeks(years_on=2)


def until(last_game, games, checked=frozenset()):
    return complete_until(pl.Series([last_game]), games, checked, NBA).item()


def test_no_break_of_29_real_seasons_is_a_gap(results):
    assert results["season"].n_unique() == 29
    assert gaps_in(results, set(), NBA) == []
    assert complete_until(results["date"], results, set(), NBA).equals(results["date"])


def test_regular_seasons_alone_or_far_apart_have_no_gap(results):
    chosen = results.filter(pl.col("season").is_in(["2003-04", "2016-17", "2017-18"]), stage="regular")
    assert complete_until(chosen["date"], chosen, set(), NBA).equals(chosen["date"])


def test_any_ten_days_missing_from_a_season_date_its_ratings(results):
    season, chance = results.filter(season="2022-23"), random.Random(1)
    for _ in range(20):
        start = day("2022-10-25") + dt.timedelta(chance.randrange(200))
        holed = season.remove(pl.col("date").is_between(start, start + dt.timedelta(9)))
        before = holed.filter(pl.col("date") < start)["date"]
        assert until(holed["date"].max(), holed) == before.max()
        assert complete_until(before, holed, set(), NBA).equals(before)


def test_the_oldest_gap_counts_until_a_season_has_followed_it(results):
    holed = results.filter(pl.col("date").is_between(day("2022-10-01"), day("2024-07-01"))).remove(
        pl.col("date").is_between(day("2022-12-01"), day("2022-12-20"))
        | pl.col("date").is_between(day("2023-03-10"), day("2023-03-20"))
    )
    last_games = pl.Series([day("2023-04-01"), day("2024-01-20"), day("2024-04-14")])
    assert complete_until(last_games, holed, set(), NBA).to_list() == [
        day("2022-11-30"),
        day("2023-03-09"),
        day("2024-04-14"),
    ]


def test_the_shipped_ratings_cover_every_gap_before_them():
    games = schedule(*(game(date, won_by=3) for date in ("2024-01-05", "2025-03-01", "2025-10-21")))
    assert until(day("2025-03-01"), games) == day("2024-01-05")
    assert until(day("2025-10-21"), games) == day("2025-10-21")


def test_checked_days_excuse_a_season_that_opens_late():
    games = schedule(game("2025-12-25", won_by=3))
    between = set(pl.date_range(SHIPPED, day("2025-12-25"), closed="none", eager=True))
    assert (
        gaps_in(games, set(), NBA)
        == gaps_in(games, between - {day("2025-11-11")}, NBA)
        == [Gap(SHIPPED, day("2025-12-25"))]
    )
    assert gaps_in(games, between, NBA) == []


def test_one_game_after_a_gap_makes_no_prior_younger():
    known = GameTables(schedule(game("2026-12-30", "MIA", "ORL", won_by=3)))
    assert priors_for(schedule(game("2027-01-02")), known)["as_of"].dt.date().item() == LATEST


@pytest.mark.parametrize("command", ["pregame", "totals", "series"])
def test_one_game_after_a_gap_makes_no_forecast_younger(run, database, command):
    stored_games.store(database, GameTables(schedule(game("2026-12-30", "MIA", "ORL", won_by=3))))
    basis = json.loads(run(command, "okc", "was", "--date", "2027-01-02", "--json"))["basis"]
    assert (basis["last_game"], basis["age_days"]) == ("2025-12-31", 367)


@pytest.mark.parametrize("command", ["pregame", "totals"])
def test_a_forecast_is_fresh_once_the_days_before_it_are_checked(run, database, command):
    stored_games.store(database, GameTables(schedule(game("2025-11-10", "MIA", "ORL", won_by=3))))
    for each in pl.date_range(SHIPPED, day("2025-11-10"), eager=True):
        mark_checked(database, each)
    assert json.loads(run(command, "okc", "was", "--date", "2025-11-12", "--json"))["basis"]["age_days"] == 2


def test_ratings_do_not_go_stale_in_the_summer():
    days = ("2025-08-01", "2025-10-21", "2025-11-05", "2026-08-01")
    assert [is_stale(SHIPPED, day(each), NBA) for each in days] == [False, False, True, True]


def test_the_advice_names_the_seasons_that_are_missing():
    assert "pull 2025-26:2026-27`" in filling_advice(SHIPPED, day("2027-01-02"), NBA)
    assert "pull 2026-27`" in filling_advice(day("2026-11-02"), day("2027-01-02"), NBA)


def test_one_night_after_a_long_gap_does_not_reorder_the_league(run, database, two_years_on):
    def listed(*options):
        return json.loads(run("ratings", "--json", *options))

    before = listed(), listed("--date", "2026-11-12")
    night = two_years_on.where(pl.col("date") == day("2026-11-10"))
    stored_games.store(database, night)
    after = listed(), listed("--date", "2026-11-12")
    assert after == tuple(each | {"games_left_out": night.games.height} for each in before)
    assert after[1]["age_days"] == 316
    assert len({player["team"] for player in after[1]["players"]}) == 30
    assert "complete up to 2025-12-31" in run("ratings")


def test_the_list_takes_in_the_games_after_a_gap_once_there_are_enough(two_years_on):
    league = league_ratings(PlayerRater(two_years_on))
    assert (league.date, league.games_left_out, league.complete_until) == (day("2026-11-14"), 0, LATEST)


def test_players_whose_seasons_are_missing_stay_with_their_teams(two_years_on):
    night = two_years_on.where(pl.col("date") == day("2026-10-20"))
    games = night.games.with_columns(date=day("2027-10-20"), season=pl.lit("2027-28"))
    ratings = PlayerRater(replace(night, games=games)).on(day("2027-10-21"))
    assert ratings.table()["team"].n_unique() == 30
    assert absence_cost(ratings, "DEN", "OKC", ["Jokic"]) < -2
    assert ratings.well_known.sum() == 4
