"""`--backtest`, for each of the three commands. This is slow to import, and a forecast needs none of it."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from hoopcast.analysis.pregame import charts, margins, series, totals
from hoopcast.analysis.pregame.rated import rated_series
from hoopcast.errors import HoopcastError
from hoopcast.game.seasons import parse_seasons
from hoopcast.history.seasons import describe_seasons
from hoopcast.pregame.judging import OURS
from hoopcast.pregame.margins import backtest as of_margins
from hoopcast.pregame.margins.replication import residuals
from hoopcast.pregame.playoffs import backtest as of_series
from hoopcast.pregame.playoffs.record import played_series
from hoopcast.pregame.totals import backtest as of_totals
from hoopcast.pregame.totals.over_under import with_features
from hoopcast.pregame.totals.pace import expected_totals
from hoopcast.priors import lines_for
from hoopcast.ratings.results import counted
from hoopcast.sources import benchmarks
from hoopcast_cli.pregame.history import history
from hoopcast_cli.pregame.showing import show, write_report

_FIVETHIRTYEIGHT, _PRICES = "FiveThirtyEight", "series prices"


def backtest_margins(span: str, benchmark: Path | None, report: Path | None, json: bool) -> None:
    _spare(benchmark, report)
    seasons, theirs = parse_seasons(span), benchmarks.game_chances(benchmark) if benchmark else None
    with history(seasons) as players:
        forecasts = margins.past_forecasts(seasons, players)
    if theirs is not None:
        found = benchmarks.chances_for(forecasts.games, theirs).alias(_FIVETHIRTYEIGHT)
        forecasts = replace(forecasts, chances=forecasts.chances.insert_column(3, found))
    outcome = of_margins.backtest(forecasts, players.known)
    show(outcome, sections := margins.sections(outcome), json)
    if report:
        methods = (OURS, "the line", _FIVETHIRTYEIGHT, "logistic, season mean")
        figures = charts.reliabilities(forecasts.chances, forecasts.home_won, methods)
        if outcome.thesis:
            figures |= charts.residual_plots(*residuals(players.known, outcome.thesis.refitted))
        write_report(report, "Margins and winners before tip-off", sections, figures)


def backtest_series(span: str, benchmark: Path | None, report: Path | None, json: bool) -> None:
    _spare(benchmark, report)
    seasons, theirs = parse_seasons(span), benchmarks.series_chances(benchmark) if benchmark else None
    with history(seasons) as players:
        played = played_series(players.known.games)
        if missing := set(seasons) - set(played["season"]):
            raise HoopcastError(
                f"the history has no whole series of {describe_seasons(missing)}: import playoff logs"
            )
        needed = played.filter(pl.col("season") <= max(seasons[-1], of_series.PUBLISHED_TEST))
        playoffs = of_series.Playoffs.of(rated_series(needed, players), players.known)
    tested, chances = playoffs.tested(seasons), playoffs.walk_forward(seasons)
    if theirs is not None:
        chances = chances.insert_column(2, benchmarks.chances_for(tested, theirs).alias(_PRICES))
    outcome = of_series.backtest(playoffs, seasons, chances)
    show(outcome, sections := series.sections(outcome), json)
    if report:
        figures = charts.reliabilities(chances, tested["won"], (OURS, _PRICES, "naive-bayes, set 1"))
        write_report(report, "Playoff series", sections, figures)


def backtest_totals(span: str, report: Path | None, json: bool) -> None:
    seasons = parse_seasons(span)
    with history(seasons) as players:
        known = players.known
    games = counted(known.games)
    games = games.with_columns(
        expected_totals(games, known)["total"], lines_for(games, known.lines)["line_total"]
    )
    outcome = of_totals.backtest(games, with_features(games, known), seasons)
    show(outcome, sections := totals.sections(outcome), json)
    if report:
        write_report(report, "Totals", sections, charts.hit_rates(outcome.bets) if outcome.bets else {})


def _spare(benchmark: Path | None, report: Path | None) -> None:
    if benchmark and report and benchmark.resolve() == report.resolve():
        raise HoopcastError(f"{report} is the benchmark: choose another name for the report")
