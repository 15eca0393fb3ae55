"""Our forecasts of games and series over many seasons, beside the papers' and the market's."""

import pytest

from hoopcast.forecasts.backtests.backtest_report import OURS, score_methods
from hoopcast.forecasts.backtests.margin_backtest import past_forecasts
from hoopcast.forecasts.backtests.series_backtest import past_playoffs
from hoopcast.game.league import NBA
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.sources.other.benchmarks import chances_for, game_chances, series_chances


def test_even_the_team_rating_beats_every_method_of_the_thesis(logs, data):
    forecasts = past_forecasts(NBA.calendar.parse_seasons("2015-16:2021-22"), PlayerRater(logs))
    theirs = chances_for(forecasts.games, game_chances(data / "benchmarks/fivethirtyeight_pregame.csv", NBA))
    results = {
        each.method: each
        for each in score_methods(forecasts.chances.with_columns(theirs), forecasts.home_won)
    }
    assert results[OURS].forecasts == results["chance"].forecasts == 8873
    assert results["chance"].brier == pytest.approx(0.2147, abs=0.0001)
    assert results["the line"].brier < results[OURS].brier < 0.216
    of_the_thesis = [each for method, each in results.items() if method.startswith(("spread", "logistic"))]
    assert len(of_the_thesis) == 9
    assert all(each.versus_ours.low > 0 for each in of_the_thesis)


def test_ours_scores_within_reach_of_the_prices(logs, data):
    seasons = NBA.calendar.parse_seasons("2002-03:2021-22")
    playoffs = past_playoffs(seasons, PlayerRater(logs))
    tested = playoffs.tested(seasons)
    prices = chances_for(tested, series_chances(data / "benchmarks/playoff_series_odds.csv", NBA))
    ours, _, market = score_methods(playoffs.ours(seasons).with_columns(prices), tested["won"])
    assert (ours.method, ours.forecasts, market.forecasts) == (OURS, 300, 300)
    assert market.brier == pytest.approx(0.152, abs=0.001)
    assert ours.brier <= 0.165
