"""Imports files into the history, each in a transaction of its own. One import is undone as a whole."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import psycopg

from hoopcast.errors import HoopcastError
from hoopcast.game.seasons import describe_seasons
from hoopcast.history import injuries, schedules
from hoopcast.history.connection import Connection, connected_league
from hoopcast.history.games import Changes, store
from hoopcast.settings import Settings
from hoopcast.sources.espn.downloads import OnProgress, download_season
from hoopcast.sources.faulty_games import admit_each
from hoopcast.sources.files import Reading, read_each
from hoopcast.tables.schedule import WithSchedule

# Only an import brings back a game that was removed, and `history undo` passes over a catch-up.
Kind = Literal["import", "pull", "catch-up"]


@dataclass(frozen=True)
class Imported:
    """Tells what a file held, and how much of it was new to the history."""

    path: str
    format: str | None
    games: int
    plays: int
    lines: int
    games_changed: int
    lines_changed: int
    notes: list[str]  # what was repaired or set aside, and why
    injury_reports: int = 0
    injury_reports_changed: int = 0


def import_files(connection: Connection, given: Iterable[str | Path]) -> Iterator[Imported]:
    """Import files, and yield each once it is stored. It stays stored whatever happens to the next."""
    paths = [Path(path) for path in given]
    return _import(connection, _admitted(connection, paths), "import", " ".join(map(_as_text, paths)))


def pull(
    connection: Connection,
    settings: Settings,
    seasons: Iterable[str],
    on_progress: OnProgress = lambda *_: None,
    *,
    undoable: bool = True,
) -> Iterator[Imported]:
    """Download and import ESPN's archives, a season at a time. A game that was removed stays out."""
    seasons = list(seasons)
    readings = (
        reading
        for season in seasons
        for reading in _admitted(connection, download_season(settings, season, on_progress))
    )
    return _import(connection, readings, "pull" if undoable else "catch-up", describe_seasons(seasons))


def _admitted(connection: Connection, paths: list[Path]) -> Iterator[Reading]:
    """Read and check files. One with no possible game is an error, or in a folder of others is set aside."""
    reasons, any_admitted = [], False
    league = connected_league(connection)
    for reading in admit_each(read_each(paths, league), paths, league.calendar.today()):
        any_admitted |= reading.format is not None
        reasons += [] if any_admitted else [f"{reading.path}: {note}" for note in reading.notes]
        yield reading
    if reasons and not any_admitted:
        raise HoopcastError(f"nothing could be imported: {reasons[0]}")


def _import(
    connection: Connection, readings: Iterator[Reading], kind: Kind, subject: str
) -> Iterator[Imported]:
    change = None
    for reading in readings:
        tables, changes, new_reports = reading.tables, Changes(games=0, lines=0), 0
        if reading.format:
            try:
                with connection.transaction():
                    change = change or _begin(connection, kind, subject)
                    source = _as_text(reading.path.resolve())
                    changes = store(
                        connection, tables, source, change=change, restores_removed=kind == "import"
                    )
                    new_reports = injuries.store(connection, tables.injuries, change)
                    if isinstance(tables, WithSchedule):
                        schedules.store(connection, tables.schedule, change)
            except (psycopg.DataError, psycopg.IntegrityError) as error:
                reason = error.diag.message_primary or error
                raise HoopcastError(
                    f"{reading.path}: nothing was taken, as Postgres refused a row: {reason}"
                ) from None
        yield Imported(
            path=str(reading.path),
            format=reading.format,
            games=tables.games.height,
            plays=tables.plays.height,
            lines=tables.lines.height,
            games_changed=changes.games,
            lines_changed=changes.lines,
            notes=reading.notes,
            injury_reports=tables.injuries.height,
            injury_reports_changed=new_reports,
        )
    # Until autovacuum comes round, the planner would take the tables for empty.
    connection.execute(
        """ANALYZE games, box_scores, players, lines, stints, appearances, game_plays (game_id),
        game_copies (game_id, date, home_team, away_team, removed_by)"""
    )


def _begin(connection: Connection, kind: Kind, subject: str) -> int:
    [(change,)] = connection.execute(
        "INSERT INTO changes (kind, subject) VALUES (%s, %s) RETURNING id", [kind, subject]
    )
    return int(change)


def _as_text(path: Path) -> str:
    return os.fsencode(path).decode(errors="replace")
