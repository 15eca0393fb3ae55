"""`hoopcast pregame`: the margin and the winner, before tip-off."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hoopcast_cli.pregame import margins
from hoopcast_cli.pregame.games import games_asked
from hoopcast_cli.pregame.history import history
from hoopcast_cli.pregame.options import NO_OPTIONS, Options, pair_of, refuse
from hoopcast_cli.pregame.showing import show


def pregame(
    *teams: str,
    neutral: bool = False,
    playoffs: bool = False,
    out: Sequence[str] = (),
    options: Options = NO_OPTIONS,
    benchmark: Path | None = None,
) -> None:
    """Forecast a match-up or a day's games, from earlier days' games and with no betting line.

    Parameters
    ----------
    teams
        The home team and then the visitors, each by code, city or nickname. If left out, the day's games.
    neutral
        The match-up is on a neutral court.
    playoffs
        The match-up is a playoff game.
    out
        A player of either team who will not play. Repeat it for more.
    benchmark
        A CSV of FiveThirtyEight's forecasts, to score in the backtest too.
    """
    if options.seasons:
        from hoopcast_cli.pregame.backtests import backtest_margins

        refuse("does not go with --backtest", teams=teams, neutral=neutral, playoffs=playoffs, out=out)
        backtest_margins(options, benchmark)
        return
    refuse("needs --backtest", benchmark=benchmark)
    pair, day = pair_of(teams), options.day
    if not pair:
        refuse("needs two teams", neutral=neutral, playoffs=playoffs, out=out)
    with history() as players:
        games, known = games_asked(pair, day, players.known, neutral=neutral, playoffs=playoffs)
        forecasts = margins.forecast(games, replace(players, known=known), out)
    if pair:
        show(forecasts[0], [margins.of_a_match_up(forecasts[0])], options.json)
    else:
        show({"date": day, "games": forecasts}, [margins.of_a_day(day, forecasts)], options.json)
