"""Each forecast stays the same when the results of its own day and later, or later reports, are changed."""

import datetime as dt
from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from hoopcast.forecasts.backtests.backtest_report import OURS
from hoopcast.forecasts.backtests.margin_backtest import past_forecasts
from hoopcast.forecasts.backtests.series_backtest import past_playoffs
from hoopcast.forecasts.backtests.total_backtest import walk_forward
from hoopcast.forecasts.bracket import seeds_on
from hoopcast.forecasts.match_ups import played_with_lines
from hoopcast.forecasts.papers.over_under import with_features
from hoopcast.forecasts.season.absences import absences_ahead
from hoopcast.forecasts.series import forecast_series
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.priors import priors_for
from hoopcast.rating.team_ratings import shipped_ratings
from hoopcast.tables.game_tables import BOX_COUNTS, GameTables
from tests.support.injuries import DAY, SHAI, report
from tests.support.schedule import game, schedule

SEASON = "2023-24"


def changed_from(day, known):
    """The winners swapped, the totals raised, and the home teams' box scores doubled."""
    later = pl.when(pl.col("date") >= day)
    games = known.games.with_columns(
        home_score=later.then(pl.col("away_score") + 20).otherwise("home_score"),
        away_score=later.then(pl.col("home_score") + 20).otherwise("away_score"),
    )
    hosts = games.filter(pl.col("date") >= day).select(pl.col("game_id") + pl.col("home_team")).to_series()
    doubled = (pl.col("game_id") + pl.col("team")).is_in(hosts.implode())
    return replace(
        known,
        games=games,
        box_scores=known.box_scores.with_columns(pl.col(BOX_COUNTS) * (1 + doubled.cast(pl.Int16))),
    )


def assert_unchanged_up_to(day, forecast, known):
    """`forecast` gives a table with a `date`. What comes after `day` must change, or nothing is proved."""
    real, changed = forecast(known), forecast(changed_from(day, known))
    so_far = pl.col("date") <= day
    assert day in real["date"]
    assert_frame_equal(real.filter(so_far), changed.filter(so_far))
    assert not real.equals(changed)


def test_margins_and_winners_know_no_later_result(two_seasons):
    def forecast(known):
        made = past_forecasts([SEASON], PlayerRater(known))
        return made.chances.with_columns(made.games["date"], made.margins.to_struct("margins"))

    assert_unchanged_up_to(dt.date(2024, 1, 15), forecast, two_seasons)


def test_forecasts_know_no_injury_report_from_tip_off_on():
    days = [DAY + dt.timedelta(ahead) for ahead in range(-1, 3)]
    results = schedule(*(game(str(day), "OKC", "DEN", won_by=5) for day in days))
    known = GameTables(results)
    reports = [report("OKC", {SHAI: "questionable"}, day) for day in days]

    def forecast(*more):
        players = PlayerRater(replace(known, injuries=pl.concat([*reports, *more])))
        changes, _ = absences_ahead(DAY, players, results.filter(pl.col("date") >= DAY))
        series = forecast_series(("OKC", "DEN"), DAY, None, players, None)
        return past_forecasts(["2025-26"], players).margins[OURS].to_list(), changes.tolist(), series.p_series

    def ruled_out(day, hour):
        return report("OKC", {SHAI: "out"}, day, hour, returns=DAY + dt.timedelta(30))

    margins, *others = forecast()
    later_margins, *later_others = forecast(ruled_out(DAY, 20), ruled_out(days[2], 18))
    assert (later_margins[:2], later_others) == (margins[:2], others)
    assert later_margins[2] < margins[2]
    margins_in_time, changes_in_time, _ = forecast(ruled_out(DAY, 19))
    assert margins_in_time[1] < margins[1]
    assert changes_in_time != others[0]


def test_a_priors_total_and_series_know_no_later_result(two_seasons):
    def forecast(known):
        games = known.games.filter(season=SEASON)
        return priors_for(games, known, "rating").select("expected_total", "series", date=games["date"])

    assert_unchanged_up_to(dt.date(2024, 5, 10), forecast, two_seasons)


def test_series_by_our_model_and_the_papers_know_no_later_result(two_seasons):
    def forecast(known):
        playoffs = past_playoffs([SEASON], PlayerRater(known))
        return playoffs.walk_forward([SEASON]).with_columns(playoffs.tested([SEASON])["date"])

    assert_unchanged_up_to(dt.date(2024, 4, 20), forecast, two_seasons)


def test_a_past_series_is_forecast_as_in_the_backtest_and_not_by_weights_that_have_seen_it(two_seasons):
    players = PlayerRater(two_seasons)
    finals = forecast_series(("BOS", "DAL"), dt.date(2024, 6, 6), None, players, None)
    backtested = past_playoffs([SEASON], players).ours([SEASON])[OURS][-1]
    assert finals.p_series == pytest.approx(backtested, abs=1e-6)


def test_a_series_on_the_last_day_of_the_shipped_ratings_does_not_use_them(recent):
    day = shipped_ratings(recent.league).day
    last_night = schedule(game(str(day - dt.timedelta(1)), won_by=1))
    known = replace(recent, games=pl.concat([recent.games, last_night]))
    assert forecast_series(("OKC", "IND"), day, None, PlayerRater(known), None).basis.last_game < day


@pytest.mark.usefixtures("quick_classifiers")
def test_the_clustered_method_and_its_choice_of_subclusters_know_no_later_result(two_seasons):
    def forecast(known):
        featured = with_features(played_with_lines(known), known)
        # Which games end in a push, and so are left out, changes with their scores.
        calls = pl.concat(walk_forward(featured.filter(pl.col("line_total") % 1 > 0), [SEASON]))
        return calls.drop("home_score", "away_score")

    assert_unchanged_up_to(dt.date(2024, 1, 15), forecast, two_seasons)


@pytest.mark.parametrize("day", [dt.date(2024, 1, 15), dt.date(2024, 4, 19)])
def test_seeds_before_the_playoffs_know_no_later_game(recent, day):
    assert seeds_on(day, recent.games, recent.league) == seeds_on(
        day, recent.games.filter(pl.col("date") < day), recent.league
    )
