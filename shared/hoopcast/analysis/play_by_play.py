"""The chance of winning after each of a table of plays."""

import io
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol, get_args, runtime_checkable

import polars as pl

from hoopcast.analysis.probabilities import Every, probabilities, with_priors
from hoopcast.errors import HoopcastError
from hoopcast.game.archive import Archive
from hoopcast.models.registry import DEFAULT
from hoopcast.models.versions import ModelVersion, version_of
from hoopcast.priors import PriorChoice
from hoopcast.sources.files import Reading, read_each
from hoopcast.sources.formats import translate
from hoopcast.sources.merge import merge
from hoopcast.sources.notes import Notes

log = logging.getLogger(__name__)


@runtime_checkable
class PandasFrame(Protocol):
    def to_csv(self, *, index: bool) -> str: ...


Source = str | os.PathLike[str] | pl.DataFrame | PandasFrame


def win_probabilities(
    *sources: Source, model: str | ModelVersion = DEFAULT, prior: PriorChoice = "line", every: Every = "play"
) -> pl.DataFrame:
    """The table that `hoopcast predict` writes, for play-by-play and any game logs and lines given with it.

    Each source is a file, a folder, or a polars or pandas DataFrame, in a layout that hoopcast imports.
    """
    for name, value, allowed in ("prior", prior, get_args(PriorChoice)), ("every", every, get_args(Every)):
        if value not in allowed:
            raise HoopcastError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
    version = version_of(model)
    archive = merge([archive for source in sources for archive in _archives_of(source)])
    return pl.concat(probabilities(with_priors(archive, archive, prior), version, every))


def _archives_of(source: Source) -> Iterator[Archive]:
    """Log what was repaired or set aside. A table in memory is read just as it would be from a file."""
    if isinstance(source, str | os.PathLike):
        readings = read_each([Path(source)])
    else:
        notes = Notes()
        readings = iter([Reading(Path("a DataFrame"), *translate(_as_file(source), notes), notes)])
    for reading in readings:
        for note in reading.notes:
            log.warning("%s: %s", reading.path, note)
        yield reading.archive


def _as_file(table: object) -> bytes:
    if isinstance(table, pl.DataFrame):
        table.write_parquet(content := io.BytesIO())
        return content.getvalue()
    if isinstance(table, PandasFrame):
        return table.to_csv(index=False).encode()
    raise HoopcastError(
        f"cannot read a {type(table).__name__}: give each file, folder or DataFrame as an argument of its own"
    )
