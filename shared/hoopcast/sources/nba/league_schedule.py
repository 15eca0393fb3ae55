"""Reads the NBA's `scheduleLeagueV2` reply, which lists every game of a season, played or still to come."""

from datetime import datetime

import polars as pl
from msgspec import field

from hoopcast.errors import HoopcastError
from hoopcast.game.league import League
from hoopcast.game.plays import Score
from hoopcast.sources.nba import game_ids
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.polling import responses
from hoopcast.sources.polling.responses import Camel
from hoopcast.sources.translation.assemble import conform, tables_from_schedule
from hoopcast.tables.game_tables import GAMES, GameTables

_FINAL = 3
_LISTED = ("game_id", "date", "home_team", "away_team", "neutral", "home_score", "away_score")


class _Team(Camel):
    team_tricode: str | None = None
    score: Score | None = None


class _Game(Camel, kw_only=True):
    game_id: str
    game_status: int
    eastern_date: datetime = field(name="gameDateEst")  # with a false `Z`
    is_neutral: bool = False
    home_team: _Team
    away_team: _Team


class _Day(Camel):
    games: list[_Game]


class _Season(Camel):
    game_dates: list[_Day]


class _Reply(Camel):
    league_schedule: _Season


def games(reply: bytes, notes: ImportWarnings, league: League) -> pl.DataFrame:
    """Give the games whose teams are known, as `GAMES` in order of date. One still to come has no score."""
    days = responses.decode(reply, _Reply, "the NBA's schedule").league_schedule.game_dates
    rows = [_row(game, league) for day in days for game in day.games]
    if not rows:
        raise HoopcastError("the NBA's schedule is empty: it lists no games")
    listed = pl.DataFrame(rows, {name: GAMES[name] for name in _LISTED}, orient="row")
    # A postponed game may be listed on both of its days.
    listed = listed.sort(pl.col("home_score").is_not_null(), "date").unique("game_id", keep="last")
    unnamed = (pl.col("home_team") == "") | (pl.col("away_team") == "")
    listed = game_ids.classify_games(listed, notes, league)
    listed = notes.set_aside(listed, unnamed, "games whose teams are not yet known")
    return conform(listed, GAMES).sort("date", "game_id")


def results(reply: bytes, notes: ImportWarnings, league: League) -> GameTables:
    """Give the official results of the games that are finished, with the schedule."""
    final = pl.col("home_score").is_not_null()
    return tables_from_schedule(games(reply, notes, league), final, notes, league)


def _row(game: _Game, league: League) -> tuple[object, ...]:
    sides = game.home_team, game.away_team
    teams = (league.teams.code(side.team_tricode or "", game.eastern_date.date()) for side in sides)
    scores = (side.score if game.game_status == _FINAL else None for side in sides)
    return game.game_id, game.eastern_date.date(), *teams, game.is_neutral, *scores
