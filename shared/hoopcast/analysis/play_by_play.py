"""The chance of winning after each of a table of plays."""

import os
from pathlib import Path
from typing import Protocol, get_args

import polars as pl

from hoopcast.analysis.probabilities import Every, probabilities
from hoopcast.errors import HoopcastError
from hoopcast.game.archive import Archive
from hoopcast.models.registry import DEFAULT
from hoopcast.models.versions import ModelVersion, shipped
from hoopcast.priors import PriorChoice
from hoopcast.sources.files import read, read_table
from hoopcast.sources.merge import merge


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
    version = shipped(model) if isinstance(model, str) else model
    archive = merge([_archive_of(source) for source in sources])
    return pl.concat(probabilities(archive, archive, version, prior, every))


def _archive_of(source: Source) -> Archive:
    if isinstance(source, str | os.PathLike):
        return read([Path(source)])
    if isinstance(source, pl.DataFrame):
        return read_table(source)
    # By way of text, since converting directly would need PyArrow.
    return read_table(pl.read_csv(source.to_csv(index=False).encode(), infer_schema=False))
