"""`hoopcast totals` forecasts both teams' points together, before tip-off."""

import datetime as dt
from collections.abc import Sequence

from hoopcast.forecasts.totals import TotalForecast, totals_day
from hoopcast.forecasts.totals import totals as forecast_total
from hoopcast.reports.formatting import Section, number, percent
from hoopcast_cli.forecast_options import NO_OPTIONS, Options, refuse, two_teams

_MEASURES = (
    "Total is both teams' points together. Pace is a team's possessions, and efficiency its points in 100 of"
    " them. Over is the chance of more points than the line."
)
_NO_EDGE = "A gap from a bookmaker's line is not a sign of an edge: see `hoopcast totals --backtest`."
_CLUSTERED = (
    "The method sorts games into six subclusters by the teams' last four box scores. Each classifier bets"
    " only in the two where it did best on earlier games."
)


def totals(
    *teams: str,
    line: float | None = None,
    playoffs: bool = False,
    clustered: bool = False,
    options: Options = NO_OPTIONS,
) -> None:
    """Forecast the total points of a match-up or a day's games, and the chance of going over a line.

    Parameters
    ----------
    teams
        The home team and then the visitors, each by code, city or nickname. If left out, the day's games.
    line
        The total to beat, like 221.5. If left out, the game's own line, where one is known.
    playoffs
        The match-up is a playoff game.
    clustered
        Show the calls of the clustered over/under method too. NBA only.
    """
    if options.backtest is not None:
        from hoopcast.forecasts.backtests.total_backtest import backtest_totals

        refuse("does not go with --backtest", teams=teams, line=line, playoffs=playoffs, clustered=clustered)
        options.show_backtest(backtest_totals(options.backtest))
    elif teams:
        game = forecast_total(
            *two_teams(teams), date=options.date, line=line, playoffs=playoffs, clustered=clustered
        )
        options.show(game, _sections(game.date, [game]))
    else:
        refuse("needs two teams", line=line, playoffs=playoffs)
        day = totals_day(options.date, clustered=clustered)
        options.show(day, _sections(day.date, day.games))


def _sections(day: dt.date, forecasts: Sequence[TotalForecast]) -> list[Section]:
    rows = [
        (
            each.home_team,
            each.away_team,
            f"{each.total:.1f}",
            f"{each.total_low:.0f} to {each.total_high:.0f}",
            f"{each.pace:.1f}",
            f"{each.efficiency:.1f}",
            number(each.line, ".1f"),
            percent(each.p_over),
        )
        for each in forecasts
    ]
    note = f"{_MEASURES}\n{forecasts[0].basis}" if forecasts else "There are no games."
    if any(each.line for each in forecasts):
        note += f" {_NO_EDGE}"
    header = ("Home", "Away", "Total", "80% interval", "Pace", "Efficiency", "Line", "Over")
    section = Section(f"Totals of {day}", note, header, rows, labels=2)
    return [section, *(_clustered(each) for each in forecasts if each.clustered)]


def _clustered(forecast: TotalForecast) -> Section:
    title = f"The clustered method on {forecast.away_team} at {forecast.home_team}, against the market's line"
    rows = [
        (call.classifier, call.subcluster, "over" if call.over else "under", "yes" if call.bet else "no")
        for call in forecast.clustered
    ]
    return Section(title, _CLUSTERED, ("Classifier", "Subcluster", "Call", "Would bet"), rows, labels=4)
