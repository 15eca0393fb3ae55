"""Stores and loads games. However many copies of a game arrive, it is stored once."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal

import polars as pl

from hoopcast.errors import require_choice
from hoopcast.game.seasons import Seasons
from hoopcast.history import (
    copies,
    injuries,
    legacy_games,
    play_arrays,
    stored_lines,
    stored_lineups,
    stored_tables,
    writing,
)
from hoopcast.history.connection import Connection, connected_league
from hoopcast.history.coverage import require_seasons
from hoopcast.tables.game_tables import GAMES, GameTables

PlayDetail = Literal["all", "fold", "none"]

_PLAY_COLUMNS = {"all": play_arrays.COLUMNS, "fold": play_arrays.FOLD_COLUMNS, "none": ()}
_SAME_COPY = ("source", *GAMES, *stored_tables.PARTS)
_WRITE_LOCK = int.from_bytes(b"hoopgame")  # Locks belong to the database, so each league adds its number.


@dataclass(frozen=True)
class Changes:
    """Counts the games and lines that are new, or differ from what was stored."""

    games: int
    lines: int


def load(connection: Connection, seasons: Seasons | None = None, *, plays: PlayDetail = "all") -> GameTables:
    """Load the finished games of `seasons`, or of all, in order of date; and every line and injury report.

    With `plays="fold"` plays have only the columns that `GameTables.fold` reads, and there are no players.
    A season with no games, or with no plays when those are asked for, is an error that names it.
    """
    require_choice("plays", plays, PlayDetail)
    calendar = connected_league(connection).calendar
    named = [] if seasons is None else calendar.parse_seasons(seasons, allow_empty=True)
    with stored_tables.snapshot(connection):
        if named:
            require_seasons(connection, named, with_plays=plays != "none")
        chosen = "home_score IS NOT NULL AND (%s OR season = ANY(%s))"
        tables = stored_tables.select_games(
            connection, chosen, [seasons is None, named], _PLAY_COLUMNS[plays]
        )
        lines = stored_tables.select(connection, "lines", "ORDER BY date, home_team")
        return replace(tables, lines=lines, injuries=injuries.load(connection))


def load_plays(connection: Connection, games: pl.DataFrame, plays: Literal["all", "fold"]) -> pl.DataFrame:
    """Load the plays of `games`, in their order, with the columns that `load` would give."""
    return stored_tables.select_plays(connection, games["game_id"].to_list(), _PLAY_COLUMNS[plays])


@contextmanager
def write_lock(connection: Connection) -> Iterator[None]:
    """Begin a transaction that keeps out other writers of games, and give any old game its first copy."""
    with connection.transaction():
        connection.execute(
            "SELECT pg_advisory_xact_lock(%s)", [_WRITE_LOCK + int(connected_league(connection).nba_id)]
        )
        legacy_games.add_missing_copies(connection)
        yield


def store(
    connection: Connection,
    tables: GameTables,
    source: str = "feed",
    *,
    change: int | None = None,
    restores_removed: bool = False,
) -> Changes:
    """Add the games and lines as copies from `source`, all or nothing, and merge each anew.

    What `source` gave last time is not added again. Undoing `change` takes the copies back. A game that
    was removed stays out, unless `restores_removed`.
    """
    tables = writing.storable(tables)
    with write_lock(connection):
        [place] = stored_tables.copy_numbers(connection, 1)
        tables = replace(tables, games=legacy_games.with_known_dates(connection, tables.games))
        arrived = copies.from_tables(tables, source, place)
        known = copies.related(connection, tables.games)
        earlier = known.filter(copies.IN_USE) if restores_removed else known
        repeated, new = copies.split_repeats(earlier, arrived, ["source", "game_id"], _SAME_COPY)
        new = copies.numbered(connection, new)
        if not restores_removed:
            new = copies.kept_out_if_removed(known, new)
        rewritten = writing.rewrite(connection, known, pl.concat([known, new]), tables)
        stored_lineups.store_due(connection, _stored_as_they_came(tables, new, rewritten))
        line_copies, lines_changed = stored_lines.add(connection, tables.lines, source, place)
        if change is not None:
            connection.execute(
                "INSERT INTO imported_files VALUES (%s, %s, %s, %s)",
                [place, change, [*repeated, *new["copy"]], line_copies],
            )
        return Changes(len(rewritten.changed), lines_changed)


def _stored_as_they_came(tables: GameTables, new: pl.DataFrame, rewritten: writing.Rewritten) -> GameTables:
    """Pick the games whose line-ups are due, and whose stored plays and players are those of `tables`."""
    givers = rewritten.copies.filter(
        "gives_plays", "gives_players", pl.col("copy").is_in(new["copy"].implode())
    )
    unswapped = givers.join(rewritten.after, on=["game_id", "home_team"], how="semi")
    due = rewritten.moved.intersection(unswapped.drop_nulls("plays")["game_id"])
    due &= set(tables.plays["game_id"].filter(tables.plays["player"].is_not_null()).unique())
    if len(due) == tables.games.height:
        return tables
    return tables.where(pl.col("game_id").is_in(list(due)))
