"""The chance of winning after each of a table of plays."""

import io
import os
from pathlib import Path
from typing import Protocol, get_args

import polars as pl

from hoopcast.analysis.probabilities import Every, probabilities, with_priors
from hoopcast.errors import HoopcastError
from hoopcast.game.archive import Archive
from hoopcast.models.registry import DEFAULT
from hoopcast.models.versions import ModelVersion, shipped
from hoopcast.priors import PriorChoice
from hoopcast.sources.files import read
from hoopcast.sources.formats import translate
from hoopcast.sources.merge import merge
from hoopcast.sources.notes import Notes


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
    return pl.concat(probabilities(with_priors(archive, archive, prior), version, every))


def _archive_of(source: Source) -> Archive:
    """A table in memory is read just as it would be from a file."""
    if isinstance(source, str | os.PathLike):
        return read([Path(source)])
    content = io.BytesIO()
    if isinstance(source, pl.DataFrame):
        source.write_parquet(content)
    else:
        content.write(source.to_csv(index=False).encode())
    _, archive = translate(content.getvalue(), Notes())
    return archive
