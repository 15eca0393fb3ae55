"""Columns of text to columns of values, however a provider or a spreadsheet spelled them.

Each parser gives null for a cell that it cannot read.
"""

import re
from collections.abc import Callable, Mapping
from functools import wraps

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.teams import team_code
from hoopcast.sources.notes import Notes

Parser = Callable[[pl.Series], pl.Series]
Layout = Mapping[str, Parser]

_MOST_UNREADABLE = 0.01
_DATE_SPELLINGS = ("%Y/%m/%d", "%Y%m%d", "%m/%d/%y", "%d/%m/%y", "%m/%d/%Y", "%d/%m/%Y")
_DATE_SPELLINGS_WITH_A_NAME = ("%B/%d/%Y", "%d/%B/%y", "%d/%B/%Y")
_TRUTH = {
    "true": True,
    "t": True,
    "yes": True,
    "1": True,
    "false": False,
    "f": False,
    "no": False,
    "0": False,
}


def parse(table: pl.DataFrame, layout: Layout, notes: Notes) -> pl.DataFrame:
    """The layout's columns as values, blank where absent. A few unreadable rows are set aside; many are an error."""
    columns = []
    readable = pl.repeat(True, table.height, eager=True)
    for name, parser in layout.items():
        cells = table.get_column(name, default=pl.repeat(None, table.height, eager=True)).cast(pl.String)
        columns.append(values := parser(cells).alias(name))
        if values.null_count() == cells.null_count():
            continue
        unreadable = values.is_null() & cells.str.contains(r"(?i)^\s*(nan?|null|none)?\s*$").not_().fill_null(
            False
        )
        if count := unreadable.sum():
            example = f"{cells.filter(unreadable)[0][:40]!r} in column {name}"
            if count > _MOST_UNREADABLE * table.height:
                raise HoopcastError(f"cannot read {example} as a {parser.__name__.replace('_', ' ')}")
            notes.append(f"set aside, rows that cannot be read: {count:,} ({example})")
            readable &= ~unreadable
    return pl.DataFrame(columns).filter(readable)


def _each_spelling_once(parser: Parser) -> Parser:
    """A season repeats a few hundred spellings in half a million rows."""

    @wraps(parser)
    def parse_column(cells: pl.Series) -> pl.Series:
        spellings = cells.unique().drop_nulls()
        values = parser(spellings.str.strip_chars())
        return values.gather(cells.cast(pl.Enum(spellings)).to_physical())

    return parse_column


def text(cells: pl.Series) -> pl.Series:
    return cells


@_each_spelling_once
def word(cells: pl.Series) -> pl.Series:
    return cells.str.to_lowercase()


@_each_spelling_once
def number(cells: pl.Series) -> pl.Series:
    values = cells.str.replace(r",(\d\d?)$", ".$1").cast(pl.Float64, strict=False)
    return values.set(~values.is_finite().fill_null(True), None)


def whole_number(cells: pl.Series) -> pl.Series:
    values = cells.cast(pl.Float64, strict=False)
    if values.null_count() > cells.null_count():
        values = number(cells)
    return values.cast(pl.Int64, strict=False)


@_each_spelling_once
def truth_value(cells: pl.Series) -> pl.Series:
    return cells.str.to_lowercase().replace_strict(_TRUTH, default=None, return_dtype=pl.Boolean)


@_each_spelling_once
def game_id(cells: pl.Series) -> pl.Series:
    """The NBA's ten digits, with any zeros that were lost."""
    return cells.str.extract(r"^0*(\d{8,10})(?:[.,]0+)?$").str.zfill(10)


@_each_spelling_once
def team(cells: pl.Series) -> pl.Series:
    return pl.Series([team_code(cell.removesuffix(".0")) or None for cell in cells], dtype=pl.String)


@_each_spelling_once
def clock(cells: pl.Series) -> pl.Series:
    """Seconds, from `11:40`, `PT11M40.00S`, `23.1`, or the `11:40:00` and `00:11:40` of spreadsheets."""
    with_hours = cells.str.contains(r"^00?:\d\d:\d\d$").all()
    cells = cells.str.replace(r"^00?:(\d\d:\d\d)$" if with_hours else r"^(\d+:\d\d):00$", "$1")
    parts = cells.str.replace(",", ".").str.extract_groups(
        r"(?i)^(?:PT)?(?:(\d+)[:M])?(\d\d?(?:\.\d\d?)?)S?$"
    )
    minutes, seconds = parts.struct.unnest().cast(pl.Float64)
    return (minutes.fill_null(0) * 60 + seconds).round(2)


@_each_spelling_once
def date(cells: pl.Series) -> pl.Series:
    """Dates in whichever one spelling fits the most cells. A time of day is ignored."""
    days = cells.str.replace(r"[T ]\d\d?:.*", "").str.replace_all(r"[-., ]+", "/")
    named = any(re.search("[A-Za-z]{3}/", day) for day in days)
    readings = [
        days.str.to_date(spelling, strict=False)
        for spelling in (_DATE_SPELLINGS_WITH_A_NAME if named else _DATE_SPELLINGS)
    ]
    readings = [dates.set(dates.dt.year().fill_null(0) < 1946, None) for dates in readings]
    best, second, *_ = sorted(readings, key=pl.Series.null_count)
    if best.null_count() == second.null_count() and (differ := best != second).any():
        raise HoopcastError(f"{cells.filter(differ)[0]!r} could be two dates: write dates like 2024-10-22")
    return best


def moment(cells: pl.Series) -> pl.Series:
    """A UTC time. It only annotates a play, so see `optional`."""
    spelled = (
        cells.str.replace(r"(Z|\+00:?00)$", "").str.replace(" ", "T").str.replace(r"(T\d\d:\d\d)$", "$1:00")
    )
    return spelled.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f", time_unit="us", time_zone="UTC", strict=False)
