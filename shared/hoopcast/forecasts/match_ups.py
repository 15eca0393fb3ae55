"""Finds what a forecast is asked about: the history, the day, and one match-up or that day's games."""

import datetime as dt
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, TypeVar

import polars as pl

from hoopcast.blocking import run_blocking
from hoopcast.database import HistoryLike, use_history
from hoopcast.errors import HoopcastError
from hoopcast.game.league import League
from hoopcast.game.seasons import as_date, describe_seasons
from hoopcast.history.coverage import require_seasons
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.priors import lines_for
from hoopcast.rating.rated_games import between_league_teams, counted
from hoopcast.settings import Settings
from hoopcast.sources.polling.scoreboard import Scoreboard
from hoopcast.tables.convert import tables_from_games
from hoopcast.tables.game_tables import GAMES, GameTables

_LONGEST_BREAK = dt.timedelta(days=7)  # between a season's games, for the All-Star game
_FIRST_YEAR, _LAST_YEAR = 1946, 2200
_Forecast = TypeVar("_Forecast")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DayForecast(Generic[_Forecast]):
    """These are the forecasts of every game of one day."""

    date: dt.date
    games: list[_Forecast]


@contextmanager
def open_rater(history: HistoryLike, seasons: Sequence[str] = ()) -> Iterator[PlayerRater]:
    """Yield a rater for `history`, or else for the usual one. Each of `seasons` must be there, with dates."""
    with use_history(history) as opened:
        require_seasons(opened.connection, seasons, with_plays=False)
        rater = opened.player_rater()
        theirs = rater.known.games.filter(pl.col("season").is_in(seasons))
        if undated := set(seasons) - set(counted(theirs, opened.league)["season"]):
            raise HoopcastError(
                f"the games of {describe_seasons(undated)} have no dates: import their game logs"
            )
        yield rater


def forecast_day(date: dt.date | str | None, league: League) -> dt.date:
    """Return `date`, or else the league's today."""
    day = as_date(date) or league.calendar.today()
    if not _FIRST_YEAR <= day.year <= _LAST_YEAR:
        raise HoopcastError(f"{day} is out of range: give a date from {_FIRST_YEAR} to {_LAST_YEAR}")
    return day


def find_team(typed: str, known: GameTables) -> str:
    """Find a team of the league, or one that has joined it since this release and so has only a code."""

    def has_played(code: str) -> bool:
        its_games = known.games.filter(pl.any_horizontal(pl.col("home_team", "away_team") == code))
        return not counted(its_games, known.league).is_empty()

    return known.league.teams.find(typed, has_played)


def find_teams(first: str, second: str, known: GameTables) -> tuple[str, str]:
    """Return the codes of two different teams, each given by code, city or nickname."""
    home, away = find_team(first, known), find_team(second, known)
    if home == away:
        raise HoopcastError(f"{home} cannot play itself: name two teams")
    return home, away


def with_lines(games: pl.DataFrame, lines: pl.DataFrame) -> pl.DataFrame:
    """Add each game's `line_margin` and `line_total`, or nulls."""
    return games.hstack(lines_for(games, lines).select("line_margin", "line_total"))


def played_with_lines(known: GameTables) -> pl.DataFrame:
    """Return the games that ratings learn from, each with its `line_margin` and `line_total`."""
    return with_lines(counted(known.games, known.league), known.lines)


def match_up(
    home: str,
    away: str,
    date: dt.date | str | None,
    known: GameTables,
    *,
    neutral: bool = False,
    playoffs: bool,
) -> pl.DataFrame:
    """Return a table of one game, with its `line_margin` and `line_total`.

    A match-up that the history has takes its stage and court from there. Any other has no `game_id`.
    """
    (home, away), day = find_teams(home, away, known), forecast_day(date, known.league)
    sides = {"date": day, "home_team": home, "away_team": away}
    usual = {"season": known.league.calendar.season_of(day), "stage": "regular", "neutral": False}
    game = next(known.games.filter(**sides).iter_rows(named=True), usual | sides)
    game |= ({"neutral": True} if neutral else {}) | ({"stage": "playoffs"} if playoffs else {})
    # A line for these teams at the other court is another game's.
    lines = known.lines if game["neutral"] else known.lines.remove(date=day, home_team=away)
    return with_lines(pl.DataFrame([game], GAMES), lines)


def games_on(day: dt.date, known: GameTables, settings: Settings) -> pl.DataFrame:
    """Return the day's games `with_lines`: from the history if it spans that day, and otherwise from ESPN."""
    nearby = known.games.filter((pl.col("date") - day).abs() <= _LONGEST_BREAK)["date"]
    is_spanned = day < known.league.calendar.today() and (nearby <= day).any() and (nearby >= day).any()
    games, lines = known.games, known.lines
    if not is_spanned:
        scoreboard = run_blocking(_scoreboard(day, settings))
        for reason in scoreboard.unreadable:
            log.warning("left out: %s", reason)
        listed = tables_from_games([game for game in scoreboard.games if game.status != "postponed"])
        games, lines = listed.games, pl.concat([lines, listed.lines])
    return with_lines(games.filter(between_league_teams(known.league), date=day), lines)


async def _scoreboard(day: dt.date, settings: Settings) -> Scoreboard:
    from hoopcast.sources.feed_clients import Espn
    from hoopcast.sources.polling.http import PollError, open_session

    try:
        async with open_session(settings) as session:
            return await Espn(session, settings).scoreboard(day).read()
    except PollError as error:
        raise HoopcastError(f"cannot ask ESPN for the games of {day}: {error}; or name two teams") from None
