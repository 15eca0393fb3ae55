"""Files and folders in, games out. The format is told from the contents."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from hoopcast.game.archive import Archive
from hoopcast.sources import cells, game_logs, lines, nba_v2, possessions
from hoopcast.sources.merge import merge
from hoopcast.sources.notes import Notes


@dataclass(frozen=True)
class Reading:
    path: Path
    format: str | None  # None for a file in a folder that holds no games
    archive: Archive
    notes: list[str]  # what was repaired or set aside, and why


def read(paths: Iterable[Path]) -> Archive:
    """Everything merged: plays get dates, finals and neutral courts from any logs given with them."""
    return merge([reading.archive for reading in read_each(paths)])


def read_each(paths: Iterable[Path]) -> Iterator[Reading]:
    """One file at a time, so that memory stays that of the largest."""
    for path in map(Path, paths):
        for file in sorted(path.rglob("*.*")) if path.is_dir() else [path]:
            yield _read_file(file)


def _read_file(path: Path) -> Reading:
    notes = Notes()
    if path.suffix in (".csv", ".parquet"):
        table = pl.read_csv(path, infer_schema=False) if path.suffix == ".csv" else pl.read_parquet(path)
        table = table.rename(str.lower)
        for module in (nba_v2, possessions, game_logs, lines):
            if set(module.REQUIRED) <= set(table.columns):
                rows = cells.parse(table, {**module.REQUIRED, **getattr(module, "OPTIONAL", {})}, notes)
                return Reading(path, module.__name__.split(".")[-1], module.translate(rows, notes), notes)
    return Reading(path, None, Archive(), ["set aside, not a format that hoopcast reads"])
