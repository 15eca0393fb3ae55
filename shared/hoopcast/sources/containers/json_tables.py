"""Reads tables that were saved as JSON: records, lines of records, or the other forms of pandas."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any

import msgspec
import polars as pl
from msgspec import Raw

from hoopcast.errors import HoopcastError
from hoopcast.sources.containers import csv_parquet, limits
from hoopcast.sources.polling import responses
from hoopcast.sources.polling.responses import Shape

_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{|\[\s*[\[{\]"\d])')
_NEXT_RECORD = re.compile(rb"\}[ \t\r]*\n\s*\{")
_RECORDS_AT_ONCE = 20_000


def is_json(content: bytes) -> bool:
    return _START.match(content) is not None


def outline(content: bytes) -> list[Raw] | dict[str, Raw]:
    """Give the top level, with each value still encoded. JSON lines are a list."""
    # Python writes a blank from pandas as NaN, which is not JSON.
    content = content.replace(b'": NaN', b'": null').replace(b'":NaN', b'":null').removeprefix(BOM_UTF8)
    if not _NEXT_RECORD.search(content, 0, limits.LONGEST_LINE):
        is_list = content.lstrip().startswith(b"[")
        return _decode(content, list[Raw]) if is_list else _decode(content, dict[str, Raw])
    try:
        return msgspec.json.Decoder(Raw).decode_lines(content)
    except (msgspec.DecodeError, RecursionError) as error:
        raise HoopcastError(f"its lines are not whole JSON: {error}") from None


def fields(value: Raw | None) -> dict[str, Raw]:
    """Give an object's values, still encoded. Anything else has none."""
    return _decode(value, dict[str, Raw]) if value and memoryview(value)[0] == ord("{") else {}


def items(value: Raw | None) -> list[Raw]:
    """Give a list's values, still encoded. Anything else has none."""
    return _decode(value, list[Raw]) if value and memoryview(value)[0] == ord("[") else []


def from_records(records: Sequence[Raw], known: Set[str]) -> pl.LazyFrame:
    """Read a list of records, and keep only their `known` fields."""
    limits.check(len(records), limits.MOST_ROWS, "rows")
    first = list(fields(records[0])) if records else []
    limits.check_columns(len(first))
    if not csv_parquet.names_among(known, first):
        return csv_parquet.with_blank_columns(pl.DataFrame(), first)
    headings: dict[str, None] = {}
    batches = []
    for batch in _batches(records, list[dict[str, Any]], "the list of records"):
        headings |= dict.fromkeys(name for record in batch for name in record)
        limits.check_columns(len(headings))
        read = csv_parquet.headings_among(known, list(headings))
        batches.append(_as_text({name: [record.get(name) for record in batch] for name in read}))
    return csv_parquet.with_blank_columns(pl.concat(batches, how="diagonal"), list(headings))


def from_rows(headings: Raw, rows: Raw, known: Set[str]) -> pl.LazyFrame:
    """Read a list of headings, and a list of values for each row."""
    names = _decode(headings, list[str], "the list of headings")
    limits.check_columns(len(names))
    listed = items(rows)
    if not listed:
        raise HoopcastError("the reply is empty: it lists no rows")
    limits.check(len(listed), limits.MOST_ROWS, "rows")
    read = {name: names.index(name) for name in csv_parquet.headings_among(known, names)}
    batches = []
    for batch in _batches(listed if read else listed[:_RECORDS_AT_ONCE], list[list[Any]], "the list of rows"):
        if any(len(row) != len(names) for row in batch):
            raise HoopcastError(f"it has {len(names)} headings, and a row with another number of values")
        batches.append(_as_text({name: [row[at] for row in batch] for name, at in read.items()}))
    return csv_parquet.with_blank_columns(pl.concat(batches), list(dict.fromkeys(names)))


def from_object(top: Mapping[str, Raw], known: Set[str]) -> pl.LazyFrame:
    """Find the table in an object: headings and rows, a value for each column, or records under some name."""
    limits.check_columns(len(top))
    for headings, rows in (("headers", "rowSet"), ("headers", "data"), ("columns", "data")):
        if headings in top and rows in top:
            return from_rows(top[headings], top[rows], known)
    if len(read := csv_parquet.headings_among(known, list(top))) > 1 and (columns := _columns(top, read)):
        return csv_parquet.with_blank_columns(_as_text(columns), list(top))
    largest = max(top.values(), key=len, default=None)
    if (records := items(largest)) and len(csv_parquet.names_among(known, list(fields(records[0])))) > 1:
        return from_records(records, known)
    return csv_parquet.with_blank_columns(pl.DataFrame(), list(top))


def _columns(top: Mapping[str, Raw], names: list[str]) -> dict[str, list[Any]] | None:
    """Give the columns, if all are lists of one length, or all are objects with the same row labels."""
    values = [_decode(top[name], object) for name in names]
    lists = [value for value in values if isinstance(value, list)]
    labelled = [value for value in values if isinstance(value, dict)]
    if labelled and all(column.keys() == labelled[0].keys() for column in labelled) and not lists:
        lists = [[column[label] for label in labelled[0]] for column in labelled]
    if len(lists) == len(names) and len(set(map(len, lists))) == 1:
        return dict(zip(names, lists, strict=True))
    return None


def _decode(value: Raw | bytes, shape: type[Shape], what: str = "the reply") -> Shape:
    return responses.decode(bytes(value), shape, what)


def _batches(values: Sequence[Raw], shape: type[Shape], what: str) -> Iterator[Shape]:
    """Decode a few values at a time, since they take many times their size as Python objects."""
    for start in range(0, len(values), _RECORDS_AT_ONCE):
        yield _decode(b"[%b]" % b",".join(values[start : start + _RECORDS_AT_ONCE]), shape, what)


def _as_text(columns: Mapping[str, list[Any]]) -> pl.DataFrame:
    texts = {
        name: [None if cell in (None, "") else str(cell) for cell in cells] for name, cells in columns.items()
    }
    return pl.DataFrame(texts, dict.fromkeys(texts, pl.String))
