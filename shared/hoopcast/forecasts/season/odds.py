"""Gives each team's wins and chances for the season, on one morning or week by week."""

import datetime as dt
from dataclasses import replace

import polars as pl

from hoopcast.database import HistoryLike, use_history
from hoopcast.forecasts.match_ups import forecast_day, open_rater
from hoopcast.forecasts.rating_basis import Basis
from hoopcast.forecasts.season.outlook import SIMULATIONS, basis_on, simulations_on, team_odds
from hoopcast.forecasts.season.remaining import whole_schedule
from hoopcast.forecasts.season.results import SeasonForecast, SeasonTeam, SeasonTrend, TrendPoint
from hoopcast.forecasts.season.stored_schedule import keep_schedule
from hoopcast.forecasts.series import BracketTeam, forecast_bracket
from hoopcast.history import schedules
from hoopcast.history.connection import Connection
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.playoffs.series_results import have_begun
from hoopcast.rating.rated_games import counted
from hoopcast.rating.team_ratings import rated_days
from hoopcast.tables.game_tables import GameTables

_WEEK = dt.timedelta(days=7)
_TREND_SIMULATIONS = 2500


def season(
    date: dt.date | str | None = None,
    *,
    simulations: int = SIMULATIONS,
    seed: int = 0,
    history: HistoryLike = None,
) -> SeasonForecast:
    """Play out the season from the morning of `date`, or of today. The same `seed` gives the same odds.

    A schedule that the history lacks is fetched and kept.
    """
    with use_history(history) as opened:
        rater = opened.player_rater()
        day = forecast_day(date, opened.league)
        return forecast_season(day, rater, keep_schedule(opened, day, rater.known), simulations, seed)


def read_season(connection: Connection, date: dt.date) -> SeasonForecast:
    """Give what `season` does, with nothing fetched and nothing written."""
    with open_rater(connection) as rater:
        league = rater.known.league
        day = forecast_day(date, league)
        return forecast_season(day, rater, schedules.load(connection, league.calendar.season_of(day)))


def season_trend(season: str | int | None = None, *, history: HistoryLike = None) -> SeasonTrend:
    """Give each team's odds week by week, from the opening of `season`, or of this one, to its latest result.

    Nothing is fetched, so the history must have the season's schedule, or all of its games.
    """
    with use_history(history) as opened:
        calendar = opened.league.calendar
        season = calendar.parse_season(season or calendar.season_of(calendar.today()))
        rater, schedule = opened.player_rater(), schedules.load(opened.connection, season)
        points = [
            TrendPoint(simulation.day, row.team, row.wins, row.p_playoffs, row.p_title)
            for simulation in simulations_on(_weekly_mornings(season, rater.known, schedule), rater, schedule)
            for row in team_odds(simulation, _TREND_SIMULATIONS, 0)
        ]
    return SeasonTrend(season, points)


def _weekly_mornings(season: str, known: GameTables, schedule: pl.DataFrame) -> list[dt.date]:
    opening = min(whole_schedule(season, known, schedule)["date"])
    played = counted(known.games.filter(season=season, stage="regular"), known.league)["date"]
    # The last morning is the one after the latest result, since nothing has moved the odds since.
    last = max(played) + dt.timedelta(days=1) if len(played) else opening
    days = [*pl.date_range(opening, last, _WEEK, closed="left", eager=True), last]
    first_rated = min(rated_days(known.games, known.league))  # A history's first morning has no ratings.
    return [day for day in days if day > first_rated] or days


def forecast_season(
    day: dt.date, rater: PlayerRater, schedule: pl.DataFrame, simulations: int = SIMULATIONS, seed: int = 0
) -> SeasonForecast:
    """Simulate the season. Once the playoffs have begun, the chances are the bracket's exact ones."""
    (simulation,) = simulations_on([day], rater, schedule)
    rows, basis = team_odds(simulation, simulations, seed), basis_on(day, rater)
    if have_begun(day, rater.known.games, rater.known.league):
        bracket = forecast_bracket(None, day, rater)
        seeded = {each.team: each for each in bracket.teams}
        rows = [_in_the_playoffs(row, seeded.get(row.team)) for row in rows]
        basis = bracket.basis if isinstance(bracket.basis, Basis) else basis
    left = simulation.remaining.height
    return SeasonForecast(day, simulation.season, simulations, left, basis, rows, simulation.absences)


def _in_the_playoffs(row: SeasonTeam, seeded: BracketTeam | None) -> SeasonTeam:
    *p_rounds, p_title = seeded.chances if seeded else [0.0] * (len(row.p_rounds) + 1)
    return replace(
        row,
        p_seeds=[float(seeded is not None and seeded.seed == place + 1) for place in range(len(row.p_seeds))],
        p_playoffs=float(seeded is not None),
        p_rounds=dict(zip(row.p_rounds, p_rounds, strict=True)),
        p_title=p_title,
    )
