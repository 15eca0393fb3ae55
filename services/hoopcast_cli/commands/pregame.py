"""`hoopcast pregame`: the margin and the winner, before tip-off."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hoopcast_cli.pregame import margins
from hoopcast_cli.pregame.asking import day_of, games_asked, pair_of, refuse
from hoopcast_cli.pregame.history import history
from hoopcast_cli.pregame.showing import show


def pregame(
    *teams: str,
    date: dt.date | None = None,
    neutral: bool = False,
    playoffs: bool = False,
    out: Sequence[str] = (),
    backtest: str | None = None,
    benchmark: Path | None = None,
    report: Path | None = None,
    json: bool = False,
) -> None:
    """Forecast a match-up or a day's games, from earlier days' games and with no betting line.

    Parameters
    ----------
    teams
        The home team and then the visitors, each by code, city or nickname. If left out, the day's games.
    date
        The day, like 2024-12-25. Today, if left out.
    neutral
        The match-up is on a neutral court.
    playoffs
        The match-up is a playoff game.
    out
        A player of either team who will not play. Repeat it for more.
    backtest
        Score every method on these seasons, like 2015-16:2021-22.
    benchmark
        A CSV of FiveThirtyEight's forecasts, to score in the backtest too.
    report
        Write the backtest's tables and charts to this web page.
    json
        Print JSON in place of tables.
    """
    if backtest:
        from hoopcast_cli.pregame.backtests import backtest_margins

        refuse(
            "does not go with --backtest", teams=teams, date=date, neutral=neutral, playoffs=playoffs, out=out
        )
        backtest_margins(backtest, benchmark, report, json)
        return
    refuse("needs --backtest", benchmark=benchmark, report=report)
    pair, day = pair_of(teams), day_of(date)
    if not pair:
        refuse("needs two teams", neutral=neutral, playoffs=playoffs, out=out)
    with history() as players:
        games, known = games_asked(pair, day, players.known, neutral=neutral, playoffs=playoffs)
        forecasts = margins.forecast(games, replace(players, known=known), out)
    if pair:
        show(forecasts[0], margins.of_a_match_up(forecasts[0]), json)
    else:
        show({"date": day, "games": forecasts}, [margins.of_a_day(day, forecasts)], json)
