"""Defines a regular season's schedule, which tells who meets whom and nothing of the results."""

from dataclasses import dataclass, field

import polars as pl

from hoopcast.game.league import League
from hoopcast.tables.game_tables import GAMES, GameTables

SCHEDULE = pl.Schema({name: GAMES[name] for name in ("season", "date", "home_team", "away_team", "neutral")})

_NEARLY_WHOLE = 0.95  # The Cup's unscheduled games are 2.4% of a season.


@dataclass(frozen=True)
class WithSchedule(GameTables):
    """Holds the results in a schedule file, and its whole seasons as `SCHEDULE`."""

    schedule: pl.DataFrame = field(kw_only=True)


def covers_season(games: pl.DataFrame, season: str, league: League) -> bool:
    return games.height >= _NEARLY_WHOLE * league.calendar.regular_season_games(season)
