"""Reads a list of NBA.com's games with their dates, which its play-by-play lacks. It has no scores."""

import polars as pl

from hoopcast.game.league import NBA, League
from hoopcast.sources.nba import game_ids
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.translation import parsers
from hoopcast.sources.translation.assemble import conform
from hoopcast.tables.game_tables import GAMES, IS_COUNTED, GameTables


def date_or_tip_off(cells: pl.Series) -> pl.Series:
    """Read dates. Times with a zone are tip-offs, unless all are at midnight and so only pad the date."""
    times = [parsers.timestamp(cell) for cell in parsers.text(cells)]
    if all(cells.filter(pl.Series([time is not None for time in times])).str.contains(r"[T ]00:00")):
        return parsers.date(cells)
    days = pl.Series([time and NBA.calendar.game_date(time) for time in times], dtype=pl.Date)
    return days.fill_null(parsers.date(cells))


LAYOUT = parsers.Layout(
    required={
        "game_id": parsers.game_id,
        "date": date_or_tip_off,
        "home_team": parsers.team,
        "away_team": parsers.team,
    }
)
# An id tells the season and the stage, and `gameid` is another layout's spelling.
_REDUNDANT = {"gameid", "season", "season_type", "stage"}


def has_only_its_columns(columns: set[str]) -> bool:
    """Tell a list from the many tables that have these columns and more, such as scores."""
    return columns - _REDUNDANT == LAYOUT.required.keys()


def translate(rows: pl.DataFrame, notes: ImportWarnings, league: League) -> GameTables:
    """Give games with no result. Each takes the plays or the result that another file gives under its id."""
    rows = notes.set_aside(rows, pl.col("date").is_null(), "games with no date")
    same_or_blank = pl.col("home_team") == pl.col("away_team")
    rows = notes.set_aside(rows, same_or_blank, "games whose two teams are not known")
    games = game_ids.classify_games(notes.without_repeats(rows), notes, league)
    # A dated copy decides a game's teams, so a misspelt name would cost the game its plays.
    teams = pl.col("home_team", "away_team")
    named = pl.all_horizontal(teams.is_in(league.teams.codes) | teams.str.contains(r"^[A-Z]{2,3}$"))
    games = notes.set_aside(games, IS_COUNTED & ~named, "games of a team that is not known: use its code")
    return GameTables(conform(games, GAMES).sort("game_id"), league=league)
