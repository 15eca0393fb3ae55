import datetime as dt

import numpy as np
import polars as pl
import pytest

from hoopcast.game.league import NBA
from hoopcast.rating import pace, team_ratings
from hoopcast.rating.players import rater
from hoopcast.rating.priors import priors_for
from hoopcast.rating.rated_games import counted
from hoopcast.rating.team_ratings import (
    all_shipped_ratings,
    day_by_day,
    rate,
    ratings_on,
    shipped_days,
    shipped_ratings,
)
from hoopcast.tables.game_tables import GameTables
from tests.support.schedule import game, schedule

BOSTON_WINS = [game(f"2010-01-{day:02}", won_by=15) for day in range(1, 20, 2)]


def margin(asked, *known):
    return rate(schedule(asked), schedule(*known), NBA)["margin"].item()


def test_a_team_that_keeps_winning_is_favoured_even_away():
    assert margin(game("2010-01-25"), *BOSTON_WINS) > 10
    assert margin(game("2010-01-25", "NYK", "BOS"), *BOSTON_WINS) < -5


def test_a_neutral_court_favours_neither_team():
    one_way = margin(game("2010-01-25", neutral=True), *BOSTON_WINS)
    assert margin(game("2010-01-25", "NYK", "BOS", neutral=True), *BOSTON_WINS) == pytest.approx(-one_way)


def test_playing_the_day_before_costs_points():
    rested, tired = (margin(game(day, "BOS", "MIA"), *BOSTON_WINS) for day in ("2010-01-21", "2010-01-20"))
    assert 1 < rested - tired < 3


def test_a_rout_counts_for_no_more_than_a_big_win():
    big, absurd = (margin(game("2010-01-05"), game("2010-01-01", won_by=by)) for by in (40, 400))
    assert big == absurd


def test_ratings_fade_to_average_and_grow_unsure_when_no_games_are_seen():
    soon, later, much_later = (
        ratings_on(dt.date(year, 2, 1), schedule(*BOSTON_WINS), NBA).table().row(0, named=True)
        for year in (2010, 2011, 2022)
    )
    assert soon["team"] == "BOS"
    assert soon["rating"] > later["rating"] > 0.1 > much_later["rating"] > 0
    assert soon["sd"] < later["sd"] < much_later["sd"]
    assert margin(game("2060-01-01")) == pytest.approx(NBA.home_court_points, abs=0.05)


@pytest.mark.parametrize(
    "uncounted",
    [
        game("2010-01-02", won_by=30, stage="preseason"),
        game("2010-01-02", won_by=30, stage="all_star"),
        game("2010-01-02", "BOS", "Real Madrid", won_by=30),
        game("2010-01-02"),
        game(None, won_by=30),
        game("2010-01-03", won_by=30),
        game("2010-01-04", won_by=30),
    ],
)
def test_only_finished_league_games_of_earlier_days_count(uncounted):
    asked = game("2010-01-03")
    assert margin(asked, BOSTON_WINS[0], uncounted) == margin(asked, BOSTON_WINS[0])


@pytest.mark.parametrize("asked", [game(None), game("2010-01-01"), game("2010-02-01", "BOS", "Real Madrid")])
def test_a_game_that_nothing_is_known_of_is_not_rated(asked):
    assert rate(schedule(asked), schedule(*BOSTON_WINS), NBA).row(0) == (None, None)


def test_the_shipped_ratings_serve_only_later_days():
    first, last = shipped_days(NBA)
    days = schedule(*(game(str(day + dt.timedelta(days))) for day in (first, last) for days in (-100, 0, 1)))
    assert rate(days, schedule(), NBA)["last_game"].to_list() == [None, None, first, first, first, last]


def test_the_shipped_ratings_advance_from_later_games_and_count_none_twice():
    last = shipped_ratings(NBA).day
    asked, rout = game(str(last + dt.timedelta(150))), game(str(last + dt.timedelta(140)), won_by=30)
    assert margin(asked, rout) > margin(asked) + 1
    assert margin(asked, *BOSTON_WINS, game(str(last), won_by=30)) == margin(asked)


def test_the_shipped_ratings_are_those_of_the_real_games(logs):
    shipped = all_shipped_ratings(NBA)[0]
    rebuilt = next(
        ratings for ratings in day_by_day(NBA, counted(logs.games, NBA)) if ratings.day == shipped.day
    )
    assert rebuilt.mean == pytest.approx(shipped.mean, abs=1e-4)
    assert rebuilt.covariance == pytest.approx(shipped.covariance, abs=1e-4)


def test_the_rating_forecasts_real_margins_at_their_true_size(logs):
    games = logs.games.filter(pl.col("season") >= "2016-17", stage="regular")
    expected = rate(games, logs.games, NBA)["margin"].to_numpy()
    margins = (games["home_score"] - games["away_score"]).to_numpy()
    slope, bias = np.polyfit(expected, margins, 1)
    assert slope == pytest.approx(1, abs=0.06)
    assert bias == pytest.approx(0, abs=0.3)
    assert ((expected > 0) == (margins > 0)).mean() > 0.645


def test_no_prior_of_a_day_up_to_the_latest_shipped_ratings_owes_anything_to_them(monkeypatch):
    days = schedule(*(game(str(shipped_ratings(NBA).day - dt.timedelta(days))) for days in (60, 1, 0, -1)))
    before = priors_for(days, GameTables(), "rating")
    for module, name in (
        (team_ratings, "all_shipped_ratings"),
        (pace, "shipped_pace"),
        (rater, "shipped_players"),
    ):
        shipped = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *league, shipped=shipped: shipped(*league)[:1])
    without = priors_for(days, GameTables(), "rating")
    assert before[:3].equals(without[:3])
    assert all(before[name][3] != without[name][3] for name in ("expected_margin", "expected_total"))
