"""`hoopcast totals`: both teams' points together, before tip-off."""

import datetime as dt
from pathlib import Path

from hoopcast.errors import HoopcastError
from hoopcast.game.prior import HIGHEST_TOTAL, LOWEST_TOTAL
from hoopcast_cli.pregame.asking import day_of, games_asked, pair_of, refuse
from hoopcast_cli.pregame.history import history
from hoopcast_cli.pregame.showing import show
from hoopcast_cli.pregame.totals import forecast, sections


def totals(
    *teams: str,
    line: float | None = None,
    date: dt.date | None = None,
    playoffs: bool = False,
    clustered: bool = False,
    backtest: str | None = None,
    report: Path | None = None,
    json: bool = False,
) -> None:
    """Forecast the total points of a match-up or a day's games, and the chance of going over a line.

    Parameters
    ----------
    teams
        The home team and then the visitors, each by code, city or nickname. If left out, the day's games.
    line
        The total to beat, like 221.5. If left out, the game's own line, where one is known.
    date
        The day, like 2024-12-25. Today, if left out.
    playoffs
        The match-up is a playoff game.
    clustered
        Show the calls of the clustered over/under method too.
    backtest
        Score every method on these seasons, like 2021-22:2024-25.
    report
        Write the backtest's tables and chart to this web page.
    json
        Print JSON in place of tables.
    """
    if backtest:
        from hoopcast_cli.pregame.backtests import backtest_totals

        refuse(
            "does not go with --backtest",
            teams=teams,
            line=line,
            date=date,
            playoffs=playoffs,
            clustered=clustered,
        )
        backtest_totals(backtest, report, json)
        return
    refuse("needs --backtest", report=report)
    pair, day = pair_of(teams), day_of(date)
    if not pair:
        refuse("needs two teams", line=line, playoffs=playoffs)
    if line is not None and not LOWEST_TOTAL <= line <= HIGHEST_TOTAL:
        raise HoopcastError(
            f"--line is both teams' points together: give one from {LOWEST_TOTAL} to {HIGHEST_TOTAL}"
        )
    with history() as players:
        games, known = games_asked(pair, day, players.known, playoffs=playoffs)
    forecasts = forecast(games, known, line, clustered)
    show(forecasts[0] if pair else {"date": day, "games": forecasts}, sections(day, forecasts), json)
