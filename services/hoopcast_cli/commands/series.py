"""`hoopcast series`: every ending of a playoff series, or a whole bracket."""

import datetime as dt
import re
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from hoopcast.errors import HoopcastError
from hoopcast.game.arrays import Floats
from hoopcast.game.seasons import season_starting, starting_year
from hoopcast.game.teams import find_team
from hoopcast.pregame.playoffs.bracket import Bracket
from hoopcast.pregame.playoffs.record import first_day
from hoopcast.pregame.playoffs.seeds import seeds_on
from hoopcast_cli.output import progress
from hoopcast_cli.pregame.asking import day_of, pair_of, refuse
from hoopcast_cli.pregame.history import history
from hoopcast_cli.pregame.playoffs import forecast_bracket, forecast_series
from hoopcast_cli.pregame.showing import show

ClassifierName = Literal[
    "naive-bayes", "neighbours-5", "neighbours-10", "neighbours-15", "neighbours-20", "tree"
]


def series(
    *teams: str,
    score: str | None = None,
    date: dt.date | None = None,
    season: str | None = None,
    seeds: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    picture: Annotated[Path | None, Parameter(alias="-o")] = None,
    classifier: ClassifierName | None = None,
    attributes: Literal[1, 2, 3, 4, 5] | None = None,
    backtest: str | None = None,
    benchmark: Path | None = None,
    report: Path | None = None,
    json: bool = False,
) -> None:
    """Give the exact chance of each ending of a series, or of each team's reaching each round.

    Parameters
    ----------
    teams
        Two teams, by code, city or nickname. The first has home court, unless the history has the series.
        If left out, the whole bracket.
    score
        The first team's wins and losses so far, like 2-1. If left out, the score in the history.
    date
        Forecast on the morning of this day, like 2024-05-10. Today, if left out.
    season
        Forecast on the morning that this season's playoffs began, like 2015-16.
    seeds
        The bracket's sixteen teams: one conference's from 1 to 8, then the other's. If left out, they come
        from the standings and the first round's pairings.
    picture
        Draw the bracket in this .png, .svg or .pdf file.
    classifier
        Use one of the paper's classifiers in place of our model.
    attributes
        The classifier's attribute set. By default 1.
    backtest
        Score every method on these seasons, like 2002-03:2021-22.
    benchmark
        A CSV of series prices, to score in the backtest too.
    report
        Write the backtest's tables and chart to this web page.
    json
        Print JSON in place of tables.
    """
    if not classifier:
        refuse("needs --classifier", attributes=attributes)
    if backtest:
        from hoopcast_cli.pregame.backtests import backtest_series

        refuse("does not go with --backtest", teams=teams, score=score, date=date, season=season)
        refuse("does not go with --backtest", seeds=seeds, picture=picture, classifier=classifier)
        backtest_series(backtest, benchmark, report, json)
        return
    refuse("needs --backtest", benchmark=benchmark, report=report)
    if pair := pair_of(teams):
        refuse("is for a whole bracket: name no teams", seeds=seeds, picture=picture)
    else:
        refuse("needs two teams", score=score)
    if season:
        refuse("does not go with --season", date=date)
        season = season_starting(starting_year(season))
    method = (classifier, attributes or 1) if classifier else None
    seeded = [find_team(name) for each in seeds or () for name in each.split(",") if name.strip()]

    with history() as players:
        day = first_day(players.known.games, season) if season else day_of(date)
        if pair:
            forecast = forecast_series(pair, day, _parse_score(score) if score else None, players, method)
            show(forecast, [forecast.section()], json)
            return
        bracket = Bracket(seeded if seeds else seeds_on(day, players.known.games), day)
        chances, won_round = forecast_bracket(bracket, players, method)
    show(chances, [chances.section()], json)
    if picture:
        _draw(bracket, won_round, picture)


def _parse_score(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d)\s*[-:\N{EN DASH}]\s*(\d)\s*", text)):
        raise HoopcastError(f"{text!r} is not the score of a series: write it like 2-1")
    return int(found[1]), int(found[2])


def _draw(bracket: Bracket, won_round: Floats, path: Path) -> None:
    from hoopcast.analysis.figures import save
    from hoopcast.analysis.pregame.bracket_picture import bracket_picture

    save(bracket_picture(bracket, won_round), path)
    progress.print(f"Wrote {path}.", soft_wrap=True)
