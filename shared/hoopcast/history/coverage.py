"""Counts what the history holds, season by season."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass

from hoopcast.errors import HoopcastError
from hoopcast.game.game import COUNTED_STAGES
from hoopcast.game.seasons import describe_seasons
from hoopcast.history import injuries, stored_lineups, stored_tables
from hoopcast.history.connection import Connection, first_column

_REMEDIES = {
    True: "They count for nothing: import or pull them again, or `hoopcast history remove` them.",
    False: "Only their results count: to train on them, import or pull a better copy of their plays.",
}


@dataclass(frozen=True)
class WronglyStored:
    """This is a stored game that fails the check of a finished game."""

    game_id: str
    date: dt.date | None
    home_team: str
    away_team: str
    reason: str
    remedy: str


@dataclass(frozen=True)
class SeasonCoverage:
    """Counts a season's finished games, and how many of them have each kind of data."""

    season: str | None
    games: int
    dated: int
    with_plays: int
    with_stints: int
    with_box_score: int
    with_line: int
    plays: int
    last_game: dt.date | None
    missing_plays: list[str]  # the games with none, in a stage where most games have them
    missing_stints: list[str]  # the games whose plays name players, but do not rebuild to five a side


@dataclass(frozen=True)
class Status:
    """Tells what the history holds, and which games it leaves out."""

    games: int
    plays: int
    seasons: list[SeasonCoverage]
    without_result: list[str]  # the games that are not over, or whose plays end level and have no log
    wrongly_stored: list[WronglyStored]
    removed: list[str]  # the ids that were removed, and that no import has brought back
    injuries: list[injuries.InjuryCoverage]


def status(connection: Connection) -> Status:
    """Describe the history as it is at one moment. It only reads."""
    # A list of games also names exhibitions, whose results nobody needs.
    unfinished = """SELECT game_id FROM games WHERE home_score IS NULL AND (
        stage IS NULL OR stage = ANY(%s) OR game_id IN (SELECT game_id FROM game_plays)) ORDER BY 1"""
    removed = """SELECT game_id FROM game_copies WHERE removed_by IS NOT NULL
    EXCEPT SELECT game_id FROM game_copies WHERE stored_as IS NOT NULL ORDER BY 1"""
    with stored_tables.snapshot(connection):
        seasons = _seasons(connection)
        return Status(
            games=sum(season.games for season in seasons),
            plays=sum(season.plays for season in seasons),
            seasons=seasons,
            without_result=first_column(connection, unfinished, [list(COUNTED_STAGES)]),
            wrongly_stored=_wrongly_stored(connection),
            removed=first_column(connection, removed),
            injuries=injuries.coverage(connection),
        )


def _seasons(connection: Connection) -> list[SeasonCoverage]:
    with_unstored_stints = [
        game_id for each in stored_lineups.due(connection) for game_id in each.stints["game_id"].unique()
    ]
    rows = connection.execute(
        """WITH held AS (
            SELECT season, game_id, games.date, plays, lines.date AS line,
                game_id IN (SELECT game_id FROM box_scores) AS boxed,
                EXISTS (SELECT FROM stints WHERE stints.game_id = games.game_id)
                    OR game_id = ANY(%s) AS rebuilt,
                game_plays.player IS NOT NULL AS names_players,
                avg((plays IS NOT NULL)::integer) OVER (PARTITION BY season, stage) > 0.5 AS expected
            FROM games
            LEFT JOIN game_plays USING (game_id)
            LEFT JOIN lines ON lines.date = games.date
                AND least(lines.home_team, lines.away_team) = least(games.home_team, games.away_team)
                AND greatest(lines.home_team, lines.away_team) = greatest(games.home_team, games.away_team)
            WHERE games.home_score IS NOT NULL
        )
        SELECT season, count(*), count(date), count(plays), count(*) FILTER (WHERE rebuilt),
            count(*) FILTER (WHERE boxed), count(line), coalesce(sum(plays), 0), max(date),
            coalesce(array_agg(game_id ORDER BY game_id) FILTER (WHERE expected AND plays IS NULL), '{}'),
            coalesce(array_agg(game_id ORDER BY game_id) FILTER (WHERE names_players AND NOT rebuilt), '{}')
        FROM held GROUP BY season ORDER BY season""",
        [with_unstored_stints],
    )
    return [SeasonCoverage(*row) for row in rows]


def _wrongly_stored(connection: Connection) -> list[WronglyStored]:
    """List the games that failed the check, unless they were removed or another copy put them right."""
    rows = connection.execute(
        """SELECT game_id, date, home_team, away_team, fault, set_aside FROM game_copies AS wrong
        WHERE fault IS NOT NULL AND removed_by IS NULL AND (
            gives_plays
            OR set_aside
            AND NOT EXISTS (SELECT FROM games WHERE game_id = wrong.game_id AND home_score IS NOT NULL)
            AND NOT EXISTS (
                SELECT FROM games WHERE date = wrong.date AND home_score IS NOT NULL
                    AND ARRAY[home_team, away_team] @> ARRAY[wrong.home_team, wrong.away_team]
            )
        ) ORDER BY date, game_id"""
    )
    return [
        WronglyStored(game_id, date, home, away, reason, _REMEDIES[set_aside])
        for game_id, date, home, away, reason, set_aside in rows
    ]


def require_seasons(connection: Connection, seasons: Iterable[str], *, with_plays: bool) -> None:
    """Raise an error that names each of `seasons` that has no finished game, or none with plays."""
    source = "games JOIN game_plays USING (game_id)" if with_plays else "games"
    held = f"SELECT DISTINCT season FROM {source} WHERE games.home_score IS NOT NULL"
    if missing := set(seasons).difference(first_column(connection, held)):
        raise HoopcastError(
            f"the history has no {'plays' if with_plays else 'games'} of {describe_seasons(missing)}:"
            " add them with `hoopcast history import PATH` or `hoopcast history pull SEASONS`"
        )
