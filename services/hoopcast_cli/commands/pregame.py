"""`hoopcast pregame` forecasts the margin and the winner before tip-off."""

import datetime as dt
from collections.abc import Sequence
from pathlib import Path

from hoopcast.forecasts import margins
from hoopcast.reports.formatting import Section, number, percent
from hoopcast.text import printable
from hoopcast_cli.forecast_options import NO_OPTIONS, Options, refuse, two_teams

_MARGINS = "A margin is the home team's points less the visitors'. hoopcast does not use the betting line."
_JONES = (
    "The rows of Jones (2016), Predicting Outcomes of NBA Basketball Games, are for comparison: they use"
    " only the teams' box scores, of the last three games or of the season."
)


def pregame(
    *teams: str,
    neutral: bool = False,
    playoffs: bool = False,
    out: Sequence[str] = (),
    options: Options = NO_OPTIONS,
    benchmark: Path | None = None,
) -> None:
    """Forecast a match-up or a day's games, from earlier games and injury reports, with no betting line.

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
    options.check_benchmark(benchmark)
    if options.backtest is not None:
        from hoopcast.forecasts.backtests.margin_backtest import backtest_pregame

        refuse("does not go with --backtest", teams=teams, neutral=neutral, playoffs=playoffs, out=out)
        options.show_backtest(backtest_pregame(options.backtest, benchmark=benchmark))
    elif teams:
        game = margins.pregame(
            *two_teams(teams), date=options.date, neutral=neutral, playoffs=playoffs, out=out
        )
        options.show(game, _game_sections(game))
    else:
        refuse("needs two teams", neutral=neutral, playoffs=playoffs, out=out)
        day = margins.pregame_day(options.date)
        options.show(day, _day_sections(day.date, day.games))


def _day_sections(day: dt.date, forecasts: Sequence[margins.GameForecast]) -> list[Section]:
    if not forecasts:
        return [Section(f"Games of {day}", "There are no games.")]
    rows = []
    for each in forecasts:
        points = f"{each.margin:+z.1f}", number(each.line_margin, "+z.1f")
        rows.append((each.home_team, each.away_team, percent(each.p_home), *points))
    note = " ".join([_MARGINS, *dict.fromkeys(str(each.basis) for each in forecasts)])
    games = Section(f"Games of {day}", note, ("Home", "Away", "Home wins", "Margin", "Line"), rows, labels=2)
    return [games, *_injury_sections(forecasts)]


def _game_sections(forecast: margins.GameForecast) -> list[Section]:
    home, away = forecast.home_team, forecast.away_team
    rows = [("hoopcast", percent(forecast.p_home), f"{forecast.margin:+z.1f}")]
    if injuries := forecast.injuries:
        rows.append(("  of which the injury reports", "", f"{injuries.margin_change:+z.1f}"))
    if out := forecast.out:
        rows.append(("  of which the absence", f"{out.p_home_change:+z.1%}", f"{out.margin_change:+z.1f}"))
    if forecast.line_margin is not None:
        rows.append(("the line", "", f"{forecast.line_margin:+z.1f}"))
    for each in forecast.thesis:
        rows.append((f"Jones (2016), {each.inputs}", percent(each.p_home), f"{each.margin:+z.1f}"))
    favourite, chance = (home, forecast.p_home) if forecast.p_home >= 0.5 else (away, 1 - forecast.p_home)
    title = f"{away} at {home}, {forecast.date}" + (f", without {' and '.join(out.names)}" if out else "")
    title += f": {favourite}'s chance is {percent(chance)}"
    note = " ".join([_MARGINS, str(forecast.basis), *[_JONES] * bool(forecast.thesis)])
    return [Section(title, note, ("", f"{home} wins", f"{home} margin"), rows), *_injury_sections([forecast])]


def _injury_sections(forecasts: Sequence[margins.GameForecast]) -> list[Section]:
    reported = [(each, each.injuries) for each in forecasts if each.injuries]
    if not reported:
        return []
    rows = []
    for game, injuries in reported:
        for each in injuries.absences:
            team = game.home_team if each.side == "home" else game.away_team
            status = each.status.replace("_", "-")
            rows.append((team, printable(each.name), status, f"{abs(each.margin_change):.1f}"))
    note = (
        "Points are what the team loses, against having the player fit."
        if rows
        else "No absence is worth half a point."
    )
    if unmatched := [name for _, injuries in reported for name in injuries.unmatched]:
        note += f" Listed, but not matched to anyone who last played for the team: {', '.join(unmatched)}."
    latest = max(injuries.reported_at for _, injuries in reported)
    title = f"Who is out, by the injury reports up to {latest:%Y-%m-%d %H:%M} UTC"
    return [Section(title, printable(note), ("Team", "Player", "Status", "Points"), rows, labels=3)]
