"""Packs a game's plays as one row of `game_plays`, with a value for each play in every column.

Training reads ten million plays, and Postgres gives them many times faster as arrays than as rows. The
view `plays` gives them back a row at a time.
"""

import struct
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import polars as pl

from hoopcast.tables.game_tables import PLAYS

_BLANK = -1
_NEVER_BLANK = ("period", "clock", "kind", "points", "shot_value", "free_throws_left")

_LINES = ("id", "text")  # `text`, a line for each play
_BYTES = ("period", "kind", "points", "side", "shot_value", "free_throws_left")  # `bytea`, a byte for each
_SMALLINT, _INTEGER, _BIGINT, _FLOAT = (21, ">i2"), (23, ">i4"), (20, ">i8"), (701, ">f8")
_ARRAYS = {  # each element's type, to Postgres and to NumPy
    "clock": _FLOAT,
    "home_score": _SMALLINT,
    "away_score": _SMALLINT,
    "player": _INTEGER,
    "second_player": _INTEGER,
    "third_player": _INTEGER,
    "happened_at": _BIGINT,
    "provider_p_home": _FLOAT,
}
# Postgres's binary array: dimensions, whether any is null, element type, length, first index.
_ARRAY_HEADER = struct.Struct(">5i")

COLUMNS = tuple(PLAYS.names()[1:])
FOLD_COLUMNS = (
    *("period", "clock", "kind", "points", "side"),
    *("home_score", "away_score", "free_throws_left", "second_player"),
)

Cell = bytes | None  # in binary COPY's format, and None where no play of the game has a value
Row = tuple[Any, ...]


def pack(plays: pl.DataFrame) -> Iterator[Row]:
    """Give each game's id, its number of plays, and a cell for each of `COLUMNS`."""
    runs = plays["game_id"].rle()
    game_ids, counts = runs.struct["value"], runs.struct["len"].to_list()
    spans = list(pairwise(accumulate(counts, initial=0)))
    numbers = plays.select(pl.col(*_BYTES, *_ARRAYS).to_physical().fill_null(_BLANK))
    by_game = plays.select("game_id", pl.col(_LINES).fill_null("")).group_by("game_id", maintain_order=True)
    lines = by_game.agg(pl.all().str.join("\n")).select(pl.col(_LINES).cast(pl.Binary))
    cells = (
        lines[name].to_list() if name in _LINES else _pack_numbers(numbers[name], spans) for name in COLUMNS
    )
    return zip(game_ids, counts, *cells, strict=True)


def unpack(rows: Sequence[Row], columns: Sequence[str]) -> pl.DataFrame:
    """Give the plays of rows that have a cell for each of `columns`."""
    game_ids, counts, *cells = zip(*rows, strict=True)
    game_id = pl.Series("game_id", game_ids).gather(np.repeat(np.arange(len(counts)), counts))
    unpacked = (_unpack_column(*column, counts) for column in zip(columns, cells, strict=True))
    return pl.DataFrame([game_id, *unpacked])


def _unpack_column(name: str, cells: Sequence[Any], counts: Sequence[int]) -> pl.Series:
    if name in _LINES:
        return pl.Series(name, cells, pl.Binary).cast(pl.String).str.split("\n").explode()
    if name in _BYTES:
        values = np.frombuffer(b"".join(cells), np.int8)
    else:
        layout = _element_layout(name)
        blank = np.full(1, _BLANK, layout).tobytes()
        games = zip(cells, counts, strict=True)
        bodies = (memoryview(cell)[_ARRAY_HEADER.size :] if cell else blank * count for cell, count in games)
        values = np.frombuffer(b"".join(bodies), layout)["value"].astype(layout["value"].newbyteorder())
    column = pl.Series(name, values)
    if name not in _NEVER_BLANK:
        column = column.set(column == _BLANK, None)
    kind = PLAYS[name]
    return column.cast(pl.UInt8).cat.to(kind) if isinstance(kind, pl.Enum) else column.cast(kind)


def _pack_numbers(column: pl.Series, spans: list[tuple[int, int]]) -> Iterator[Cell]:
    name, values = column.name, column.to_numpy()
    if name in _BYTES:
        packed = values.astype(np.int8).tobytes()
        return (packed[start:end] for start, end in spans)
    return _pack_arrays(name, values, spans)


def _pack_arrays(name: str, values: np.ndarray, spans: list[tuple[int, int]]) -> Iterator[Cell]:
    elements = np.empty(len(values), _element_layout(name))
    elements["size"], elements["value"] = elements.dtype["value"].itemsize, values
    filled = np.logical_or.reduceat(values != _BLANK, [start for start, _ in spans]).tolist()
    for (start, end), has_values in zip(spans, filled, strict=True):
        header = _ARRAY_HEADER.pack(1, False, _ARRAYS[name][0], end - start, 1)
        yield header + elements[start:end].tobytes() if has_values else None


def _element_layout(name: str) -> np.dtype[np.void]:
    return np.dtype([("size", ">i4"), ("value", _ARRAYS[name][1])])
