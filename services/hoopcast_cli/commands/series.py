"""`hoopcast series` forecasts every ending of a playoff series, or a whole bracket."""

import re
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from hoopcast.errors import HoopcastError
from hoopcast.forecasts import series as playoffs
from hoopcast.reports.formatting import Section, percent, round_heading, sampled_percent
from hoopcast_cli.forecast_options import NO_OPTIONS, Options, refuse, two_teams
from hoopcast_cli.output import OutputFile, progress


def series(
    *teams: str,
    score: str | None = None,
    season: str | None = None,
    seeds: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    picture: Annotated[OutputFile | None, Parameter(alias="-o")] = None,
    classifier: playoffs.ClassifierName | None = None,
    attributes: playoffs.AttributeSet | None = None,
    options: Options = NO_OPTIONS,
    benchmark: Path | None = None,
) -> None:
    """Give the exact chance of each ending of a series, or of each team's reaching each round.

    Parameters
    ----------
    teams
        Two teams, by code, city or nickname. The first has home court, until the regular season is over.
        If left out, the whole bracket.
    score
        The first team's wins and losses so far, like 2-1. If left out, the score in the history.
    season
        Forecast on the morning that this season's playoffs began, like 2015-16.
    seeds
        The bracket's teams in order of seed: one conference's, then any other's. If left out, they come
        from the standings and the first round's pairings or, before the playoffs, from `hoopcast season`.
    picture
        Draw the bracket in this .png, .svg or .pdf file.
    classifier
        Use a classifier of van Roon (2012) in place of hoopcast's model. NBA only.
    attributes
        The classifier's attribute set. By default 1.
    benchmark
        A CSV of series prices, to score in the backtest too.
    """
    options.check_benchmark(benchmark)
    if not classifier:
        refuse("needs --classifier", attributes=attributes)
    if options.backtest is not None:
        from hoopcast.forecasts.backtests.series_backtest import backtest_series

        refuse("does not go with --backtest", teams=teams, score=score, season=season)
        refuse("does not go with --backtest", seeds=seeds, picture=picture, classifier=classifier)
        options.show_backtest(backtest_series(options.backtest, benchmark=benchmark))
        return
    date, attributes = options.date, attributes or 1
    if teams:
        refuse("is for a whole bracket: name no teams", seeds=seeds, picture=picture)
        so_far = None if score is None else _parse_score(score)
        pair = two_teams(teams)
        forecast = playoffs.series(
            *pair, date=date, season=season, score=so_far, classifier=classifier, attributes=attributes
        )
        options.show(forecast, [_series_section(forecast)])
        return
    refuse("needs two teams", score=score)
    if picture:
        from hoopcast.reports.figures import require_picture  # loads matplotlib

        require_picture(picture)
    named = [name for each in seeds for name in each.split(",") if name.strip()] if seeds else None
    bracket = playoffs.bracket(named, date=date, season=season, classifier=classifier, attributes=attributes)
    if picture:
        bracket.save_picture(picture)
        progress.print(f"Wrote {picture}.", soft_wrap=True)
    options.show(bracket, [_bracket_section(bracket)])


def _parse_score(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d)\s*[-:\N{EN DASH}]\s*(\d)\s*", text)):
        raise HoopcastError(f"{text!r} is not the score of a series: write it like 2-1")
    return int(found[1]), int(found[2])


def _series_section(forecast: playoffs.SeriesForecast) -> Section:
    court = (
        f"{forecast.home_court} has home court ({'one game' if forecast.format == '1' else forecast.format})"
        if forecast.home_court
        else "The court is neutral"
    )
    rows = [(ending, percent(chance)) for ending, chance in forecast.endings.items() if chance]
    note = f"{court}.\n{forecast.basis}"
    score = f"{forecast.team} {forecast.wins}-{forecast.losses} {forecast.opponent}"
    answer = f"{forecast.team} wins the series: {percent(forecast.p_series)}"
    title = f"{score}, on the morning of {forecast.date}. {answer}"
    return Section(title, note, (f"{forecast.team}-{forecast.opponent}", "Chance"), rows)


def _bracket_section(forecast: playoffs.BracketForecast) -> Section:
    form = sampled_percent if forecast.simulations else percent
    rows = [(each.conference, str(each.seed), each.team, *map(form, each.chances)) for each in forecast.teams]
    header = ("", "Seed", "Team", *map(round_heading, forecast.teams[0].p_rounds), "Title")
    title = f"The chance of reaching each round, on the morning of {forecast.date}"
    return Section(title, forecast.method, header, rows, labels=3)
