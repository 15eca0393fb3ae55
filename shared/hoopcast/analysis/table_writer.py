"""Writes a table to a CSV or Parquet file, a part at a time."""

from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path

import polars as pl
from polars.io.plugins import register_io_source

from hoopcast.errors import HoopcastError

Writer = Callable[[Iterable[pl.DataFrame], Path], None]


def writer_for(path: Path) -> Writer:
    writers = {".csv": _write_csv, ".parquet": _write_parquet}
    if path.suffix.lower() not in writers:
        raise HoopcastError(f"cannot tell what to write to {path}: end its name in .csv or .parquet")
    return writers[path.suffix.lower()]


def _write_csv(parts: Iterable[pl.DataFrame], path: Path) -> None:
    # A spreadsheet would run text that begins like a formula; a leading quote keeps it text.
    as_text = pl.col(pl.String).str.replace(r"^(\s*[=+\-@]|[\t\r])", "'$1")
    with path.open("wb") as file:
        for number, part in enumerate(parts):
            part.with_columns(as_text).write_csv(file, include_header=number == 0)


def _write_parquet(parts: Iterable[pl.DataFrame], path: Path) -> None:
    first = next(rest := iter(parts))
    register_io_source(lambda *_: chain([first], rest), schema=first.schema).sink_parquet(path)
