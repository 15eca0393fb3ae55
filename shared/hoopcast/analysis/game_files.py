"""Reads the games that `predict` and `chart` are given, from files, folders and DataFrames."""

import io
import logging
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.league import NBA, League
from hoopcast.sources.faulty_games import admit, admit_each
from hoopcast.sources.files import Reading, cross_check, in_their_league, read_path
from hoopcast.sources.formats import translate
from hoopcast.sources.merge import merge
from hoopcast.sources.notes import ImportWarnings
from hoopcast.tables.game_tables import GameTables

log = logging.getLogger(__name__)

_IN_MEMORY = Path("a DataFrame")


@runtime_checkable
class PandasFrame(Protocol):
    def to_csv(self, *, index: bool) -> str: ...


Source = str | os.PathLike[str] | pl.DataFrame | PandasFrame
OnNote = Callable[[str], object]  # It is told of whatever was repaired or set aside.


def as_list(given: Any) -> list[Any]:
    """List what an argument names, which is one thing, several or None. Text or a table is one thing."""
    if isinstance(given, Iterable) and not isinstance(given, str | bytes | pl.DataFrame | PandasFrame):
        return list(given)
    return [] if given is None else [given]


def log_note(note: str) -> None:
    log.warning("%s", note)


def read_games(sources: Sequence[Source], preferred: League, on_note: OnNote) -> tuple[GameTables, set[Path]]:
    """Give the games of the sources, in the league that their contents tell, and the files that held them."""
    league, readings = in_their_league(
        lambda league: (reading for source in sources for reading in _readings_of(source, league)), preferred
    )
    given = [_IN_MEMORY, *(Path(source) for source in sources if isinstance(source, str | os.PathLike))]
    games = replace(to_forecast(cross_check(readings), given, on_note), league=league)
    return games, {reading.path.resolve() for reading in readings if reading.format}


def require_not_an_input(output: Path, inputs: Collection[Path]) -> None:
    """Refuse to write over one of the files that `read_games` gave."""
    if output.resolve() in inputs:
        raise HoopcastError(f"{output} is one of the inputs: choose another name for the output")


def to_forecast(readings: Iterable[Reading], given: Collection[Path], on_note: OnNote) -> GameTables:
    """Merge the files' games, less those that fail the check of a finished game."""
    today, all_tables = NBA.calendar.today(), []  # Every league dates its games in one time zone.
    said: set[str] = set()
    for reading in admit_each(readings, given, today, keep_incomplete=True):
        for note in reading.notes:
            on_note(f"{reading.path}: {note}")
        said.update(reading.notes)
        all_tables.append(reading.tables)
    tables = merge(all_tables)
    if len(all_tables) > 1:  # one file's plays may be at odds with another's result
        tables = admit(tables, notes := ImportWarnings(), today, keep_incomplete=True)
        for note in notes:
            if note not in said:
                on_note(f"the files together: {note}")
    return tables


def _readings_of(source: Source, league: League) -> Iterable[Reading]:
    """Read a file or a folder, or read a table in memory just as it would be from a file."""
    if isinstance(source, str | os.PathLike):
        return read_path(Path(source), league)
    notes = ImportWarnings()
    return [Reading(_IN_MEMORY, *translate(as_file(source), notes, league), notes)]


def as_file(table: object) -> bytes:
    """Give the bytes of a file that holds a polars or pandas DataFrame."""
    if isinstance(table, pl.DataFrame):
        table.write_parquet(content := io.BytesIO())
        return content.getvalue()
    if isinstance(table, PandasFrame):
        return table.to_csv(index=False).encode()
    raise HoopcastError(
        f"cannot read a {type(table).__name__}: give each file, folder or DataFrame as an argument of its own"
    )
