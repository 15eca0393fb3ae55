"""Columns of text to columns of values, however a provider or a spreadsheet spelled them.

Each parser gives null for a cell that it cannot read.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import wraps

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.teams import team_code
from hoopcast.sources.notes import Notes

Parser = Callable[[pl.Series], pl.Series]

_MOST_UNREADABLE = 0.01
_BLANK = r"(?i)^\s*(#?n/?a|nan|null|none|-)?\s*$"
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


@dataclass(frozen=True)
class Layout:
    """A table's columns, named in lower case, and how each is read."""

    required: Mapping[str, Parser]
    optional: Mapping[str, Parser] = field(default_factory=dict)

    def parse(self, table: pl.DataFrame, notes: Notes) -> pl.DataFrame:
        """The columns as values. A few unreadable rows are set aside, and many are an error."""
        if missing := [name for name in self.required if name not in table]:
            raise HoopcastError(f"it lacks the column {', '.join(missing)}")
        table = table.filter(pl.any_horizontal(pl.all().is_not_null()))
        if table.is_empty():
            raise HoopcastError("it has a header and no rows")
        blank = pl.Series(dtype=pl.String).clear(table.height)
        columns, unreadable = [], blank.is_not_null()
        for name, parser in {**self.required, **self.optional}.items():
            cells = table.get_column(name, default=blank)
            columns.append(values := parser(cells).alias(name))
            if values.null_count() > cells.null_count():
                unreadable |= _unreadable(cells, values, parser.__name__.replace("_", " "), notes)
        return pl.DataFrame(columns).filter(~unreadable)


def _unreadable(cells: pl.Series, values: pl.Series, expected: str, notes: Notes) -> pl.Series:
    failed = values.is_null() & ~cells.str.contains(_BLANK).fill_null(True)
    if count := failed.sum():
        example = f"{cells.filter(failed)[0][:40]!r} in column {cells.name} is not a {expected}"
        if count > _MOST_UNREADABLE * len(cells):
            raise HoopcastError(example)
        notes.append(f"set aside, rows that cannot be read: {count:,} ({example})")
    return failed


def _each_spelling_once(parser: Parser) -> Parser:
    """A season repeats a few hundred spellings in half a million rows."""

    @wraps(parser)
    def parse_column(cells: pl.Series) -> pl.Series:
        spellings = cells.unique().drop_nulls()
        values = parser(spellings.str.normalize("NFKC").str.replace("\u2212", "-").str.strip_chars())
        return values.gather(cells.cast(pl.Enum(spellings)).to_physical())

    return parse_column


def text(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().replace("", None)


@_each_spelling_once
def word(cells: pl.Series) -> pl.Series:
    return cells.str.to_lowercase().str.strip_suffix(".")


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
    codes = pl.Series([team_code(re.sub(r"\.0?$", "", cell)) for cell in cells], dtype=pl.String)
    return codes.str.extract(r"^(\w[\w .'/-]{0,31})$")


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


def moment(column: str) -> pl.Expr:
    """A column of ISO times. They only annotate plays, so one that cannot be read is just left out."""
    return pl.col(column).str.to_datetime("%+", time_unit="us", time_zone="UTC", strict=False)
