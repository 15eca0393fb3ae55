"""Files into the history, each in a transaction of its own."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import psycopg

from hoopcast.errors import HoopcastError
from hoopcast.history.connection import Connection
from hoopcast.history.games import Changes, store
from hoopcast.sources.files import Reading, read_each


@dataclass(frozen=True)
class Imported:
    """What a file held, and how much of it was news to the history."""

    path: str
    format: str | None
    games: int
    plays: int
    lines: int
    games_changed: int
    lines_changed: int
    notes: list[str]  # what was repaired or set aside, and why


def import_files(connection: Connection, paths: Iterable[Path]) -> Iterator[Imported]:
    """Each file is stored by the time that it is yielded, and stays stored whatever happens to the next."""
    for reading in read_each(paths):
        archive = reading.archive
        changes = _store(connection, reading) if reading.format else Changes(games=0, lines=0)
        yield Imported(
            path=str(reading.path),
            format=reading.format,
            games=archive.games.height,
            plays=archive.plays.height,
            lines=archive.lines.height,
            games_changed=changes.games,
            lines_changed=changes.lines,
            notes=reading.notes,
        )
    # Until autovacuum comes round, the planner would take the tables for empty.
    connection.execute("ANALYZE games, box_scores, players, lines, stints, appearances, game_plays (game_id)")


def _store(connection: Connection, reading: Reading) -> Changes:
    """A file that was imported before yields to what has come since, so that a repeat changes nothing."""
    digest = "-".join(f"{table.hash_rows().sum():x}" for table in vars(reading.archive).values())
    try:
        with connection.transaction():
            new_or_edited = connection.execute(
                """INSERT INTO imports (path, digest) VALUES (%s, %s)
                ON CONFLICT (path) DO UPDATE SET digest = excluded.digest, imported_at = now()
                WHERE imports.digest <> excluded.digest""",
                [os.fsencode(reading.path.resolve()).decode(errors="replace"), digest],
            )
            return store(connection, reading.archive, wins_ties=new_or_edited.rowcount == 1)
    except (psycopg.DataError, psycopg.IntegrityError) as error:
        reason = error.diag.message_primary or error
        raise HoopcastError(
            f"{reading.path}: nothing was taken, as Postgres refused a row: {reason}"
        ) from None
