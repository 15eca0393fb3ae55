"""`hoopcast season` forecasts each team's wins, and its chances of the playoffs and the title."""

from collections.abc import Callable
from itertools import groupby

from hoopcast.forecasts.season import odds
from hoopcast.forecasts.season.results import SeasonAbsence, SeasonTeam
from hoopcast.reports.formatting import Section, percent, round_heading, sampled_percent
from hoopcast.text import printable
from hoopcast_cli.forecast_options import NO_OPTIONS, Options, refuse


def season(
    *, seeds: bool = False, simulations: int | None = None, seed: int = 0, options: Options = NO_OPTIONS
) -> None:
    """Play out the rest of the season, for each team's wins and its chances of the playoffs and the title.

    Parameters
    ----------
    seeds
        Show each team's chance of each seed.
    simulations
        How many seasons to play out. By default 20,000, or 5,000 for each morning of a backtest.
    seed
        The seed of the random numbers. The same seed gives the same odds.
    """
    how = {"seed": seed} | ({} if simulations is None else {"simulations": simulations})
    if options.backtest is not None:
        from hoopcast.forecasts.backtests.season_backtest import backtest_season

        refuse("does not go with --backtest", seeds=seeds)
        options.show_backtest(backtest_season(options.backtest, history=None, **how))
        return
    forecast = odds.season(options.date, history=None, **how)
    form = sampled_percent if forecast.games_left else percent
    sections = [
        (_seeds_section if seeds else _rounds_section)(conference, list(rows), form)
        for conference, rows in groupby(forecast.rows, lambda row: row.conference)
    ]
    if forecast.absences:
        sections.append(_absences_section(forecast.absences))
    note = (
        f"From {forecast.simulations:,} simulated seasons, with {forecast.games_left:,} games left. The range"
        f" holds 80% of them, and a round's column is the chance of reaching it.\n{forecast.basis}"
    )
    sections.append(Section(f"{forecast.season}, on the morning of {forecast.date}", note))
    options.show(forecast, sections)


def _rounds_section(conference: str, teams: list[SeasonTeam], form: Callable[[float], str]) -> Section:
    play_in = any(team.p_play_in for team in teams)
    rounds = [
        round_heading(name).replace("Semifinals", "Semis").replace(" ", "\n") for name in teams[0].p_rounds
    ]
    header = ("Team", "Record", "Wins", "Range", *["Play-in"] * play_in, "Playoffs", *rounds, "Title")
    rows = [
        (
            *(team.team, f"{team.won}-{team.lost}", f"{team.wins:.1f}", f"{team.wins_low}-{team.wins_high}"),
            *map(form, (*[team.p_play_in] * play_in, team.p_playoffs, *team.p_rounds.values(), team.p_title)),
        )
        for team in teams
    ]
    return Section(conference, "", header, rows)


def _absences_section(absences: list[SeasonAbsence]) -> Section:
    rows = [
        (
            each.team,
            printable(each.name),
            each.status.replace("_", "-"),
            str(each.games),
            f"{each.points:.1f}",
        )
        for each in absences
    ]
    header = ("Team", "Player", "Status", "Games", "Points a game")
    return Section("Absences that these odds allow for", "", header, rows, labels=3)


def _seeds_section(conference: str, teams: list[SeasonTeam], form: Callable[[float], str]) -> Section:
    header = ("Team", *(f"Seed {place + 1}" for place in range(len(teams[0].p_seeds))))
    return Section(conference, "", header, [(team.team, *map(form, team.p_seeds)) for team in teams])
