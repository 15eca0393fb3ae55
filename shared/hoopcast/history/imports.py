"""Files into the history, each in a transaction of its own."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from hoopcast.history.connection import Connection
from hoopcast.history.games import store
from hoopcast.sources.files import read_each
from hoopcast.sources.notes import Notes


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
        archive, notes = reading.archive, Notes(reading.notes)
        changes = store(connection, archive)
        notes.add("set aside, games whose id belongs to other teams", pl.Series(changes.misfiled))
        yield Imported(
            path=str(reading.path),
            format=reading.format,
            games=archive.games.height,
            plays=archive.plays.height,
            lines=archive.lines.height,
            games_changed=changes.games,
            lines_changed=changes.lines,
            notes=notes,
        )
    # Until autovacuum comes round, the planner would take the tables for empty.
    connection.execute("ANALYZE games, box_scores, players, lines, game_plays (game_id)")
