import datetime as dt

import numpy as np
import polars as pl
import pytest

from hoopcast.forecasts.backtests.backtest_report import hit_rate
from hoopcast.forecasts.backtests.total_backtest import Bets
from hoopcast.forecasts.papers.over_under import CLASSIFIERS, POINTS, classify
from hoopcast.game.league import NBA
from hoopcast.rating.pace import expected_totals, shipped_pace
from hoopcast.rating.priors import lines_for
from hoopcast.tables.game_tables import GameTables
from tests.support.schedule import game, schedule


@pytest.mark.parametrize(("box_scores", "gap"), [(True, 0.3), (False, 0.5)])
def test_ours_misses_by_little_more_than_the_market(logs, recent, box_scores, gap):
    known = logs if box_scores else GameTables(logs.games)
    games = recent.games.with_columns(
        expected_totals(recent.games, known)["total"], lines_for(recent.games, logs.lines)["line_total"]
    )
    ours, market = games.select((pl.col("total", "line_total") - POINTS).abs().mean()).row(0)
    assert market < ours < market + gap


def test_the_shipped_terms_are_those_that_the_games_give(logs):
    eve = shipped_pace(NBA)[0].day
    asked = schedule(game(str(eve)), game(str(eve + dt.timedelta(1))))
    walked, shipped = expected_totals(asked, logs)["total"]
    assert shipped == pytest.approx(walked, abs=0.5)


def test_the_shipped_terms_serve_only_later_days_and_follow_the_history():
    asked = schedule(
        game("2025-06-22"),
        game("2025-12-01"),
        game("2025-12-01", away="Real Madrid", stage="preseason"),
        game(None),
    )
    too_early, usual, *unknown = expected_totals(asked, GameTables())["total"]
    assert [too_early, *unknown] == [None] * 3
    assert 205 < usual < 240
    shootout = game("2025-11-30", "BOS", "MIA", home_score=160, away_score=150)
    assert expected_totals(asked, GameTables(schedule(shootout)))["total"][1] > usual + 2


def test_the_clustered_method_finds_a_pattern_and_bets_where_it_is():
    random = np.random.default_rng(0)
    centres = np.array([[side * 30, place * 8, side * 30] for side in (-1, 1) for place in (-1, 0, 1)])
    group, signal = random.integers(6, size=700), random.normal(size=700)
    rows = np.column_stack([centres[group] + random.normal(size=(700, 3)) / 5, signal])
    telling = np.isin(group, [0, 4])
    over = np.where(telling, signal > 0, random.random(700) < 0.5)

    found = classify(rows[:500], over[:500], rows[500:])
    assert found["subcluster"].unique().sort().to_list() == ["1.1", "1.2", "1.3", "2.1", "2.2", "2.3"]
    for classifier in CLASSIFIERS:
        bets = found.filter("bet", classifier=classifier)
        assert ((bets["leaning"] > 0).to_numpy() == over[500:][bets["row"]]).mean() > 0.7


@pytest.mark.parametrize(("hits", "bets", "edge"), [(3, 3, False), (540, 1000, False), (570, 1000, True)])
def test_an_edge_is_shown_only_by_an_interval_wholly_above_breaking_even(hits, bets, edge):
    assert Bets("any", bets, hit_rate(np.arange(bets) < hits)).shows_an_edge == edge
