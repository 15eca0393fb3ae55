"""Reads the sheets of an Excel workbook (.xlsx) as CSV."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import fastexcel
import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.sources.containers import limits

_DAY_OF_A_BARE_TIME = r"^(1899-12-3[01]|1904-01-01) "
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,10})"[^>/]*>')
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[ />]")
_USE_OF_SHARED_TEXT = re.compile(rb't="s"[^>]*>\s*<(?:\w+:)?v>(\d{1,10})')
_BYTES_A_CELL = 32


def is_workbook(file: Path | IO[bytes]) -> bool:
    with zipfile.ZipFile(file) as archive:
        return "xl/workbook.xml" in archive.namelist()


def sheets_as_csv(content: bytes) -> dict[str, bytes]:
    """Give each sheet that has anything in it, by name."""
    _check_size(content)
    try:
        workbook = fastexcel.read_excel(content)
        sheets = {
            name: workbook.load_sheet(name, header_row=None, dtypes="string").to_polars()
            for name in workbook.sheet_names
        }
    except fastexcel.FastExcelError as error:
        raise HoopcastError(f"the workbook is damaged: {str(error).splitlines()[0][:200]!r}") from None
    filled = {name: _as_csv(sheet) for name, sheet in sheets.items() if not sheet.is_empty()}
    if not filled:
        raise HoopcastError("the workbook is empty")
    return filled


def _as_csv(sheet: pl.DataFrame) -> bytes:
    """Write the sheet. A clock of `11:45`, which Excel takes for a time of day, becomes `11:45:00`."""
    cells = sheet.select(pl.all().cast(pl.String).str.replace(_DAY_OF_A_BARE_TIME, ""))
    cells.write_csv(csv := io.BytesIO(), include_header=False)
    return csv.getvalue()


def _check_size(content: bytes) -> None:
    """Refuse sheets that are too large as loaded: a full grid, with a copy of each shared text."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = archive.infolist()
        limits.check_unpacked_size(sum(part.file_size for part in parts), len(content))
        lengths = {
            b"%d" % number: len(text)
            for part in parts
            if part.filename.lower().endswith("sharedstrings.xml")
            for number, text in enumerate(_SHARED_TEXT.split(archive.read(part))[1:])
        }
        loaded = 0
        for part in parts:
            rows = columns = 0
            for xml in _chunks(archive, part):
                if cells := _FILLED_CELL.findall(xml):
                    letters, numbers = zip(*cells, strict=True)
                    columns = max(columns, *map(_column_number, set(letters)))
                    rows = max(rows, *map(int, set(numbers)))
                loaded += sum(lengths.get(number, 0) for number in _USE_OF_SHARED_TEXT.findall(xml))
                limits.check_columns(columns)
                limits.check_inflation(loaded + rows * columns * _BYTES_A_CELL, len(content))
            loaded += rows * columns * _BYTES_A_CELL


def _chunks(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """Yield chunks that each repeat the end of the one before, so that no cell is cut in two."""
    with archive.open(part) as file:
        chunk = b""
        while more := file.read(1_000_000):
            yield (chunk := chunk[-200:] + more)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
