"""Reads columns of text as values, however a provider or a spreadsheet spelled them.

Each parser gives null for a cell that it cannot read. Those at the end read one value of a live reply.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache, wraps

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.league import League
from hoopcast.sources.notes import ImportWarnings

Parser = Callable[[pl.Series], pl.Series]
Cell = str | int | float | None  # one value of a reply, however it is written

_MOST_UNREADABLE = 0.01
_ROWS_THAT_NEED_WORDS = 50
_BLANK = r"(?i)^\s*(#?n/?a|nan|null|none|-)?\s*$"
_WEEKDAY_OR_TIME = r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+|[T ]\d\d?:.*"
_DATE_SPELLINGS = ("%Y/%m/%d", "%Y%m%d", "%m/%d/%y", "%d/%m/%y", "%m/%d/%Y", "%d/%m/%Y")
_DATE_SPELLINGS_WITH_A_NAME = ("%B/%d/%Y", "%d/%B/%y", "%d/%B/%Y")
_TRUTH = dict.fromkeys(["true", "t", "yes", "1"], True) | dict.fromkeys(["false", "f", "no", "0"], False)
_SIDES = dict.fromkeys(["home", "h"], "home") | dict.fromkeys(["away", "a", "visitor", "v"], "away")


@dataclass(frozen=True)
class Layout:
    """Lists a table's columns, named in lower case, and how each is read."""

    required: Mapping[str, Parser]
    optional: Mapping[str, Parser] = field(default_factory=dict)
    if_absent: Mapping[str, str] = field(default_factory=dict)  # an optional column's cells, if not blanks

    @property
    def parsers(self) -> dict[str, Parser]:
        return {**self.required, **self.optional}

    def parse(self, table: pl.DataFrame, notes: ImportWarnings, league: League) -> pl.DataFrame:
        """Read the columns as values. A few unreadable rows are set aside, and many are an error."""
        if missing := [name for name in self.required if name not in table]:
            raise HoopcastError(f"it lacks the column {', '.join(missing)}")
        table = table.filter(pl.any_horizontal(pl.all().is_not_null()))
        if table.is_empty():
            raise HoopcastError("it has a header and no rows")
        absent = (name for name in self.optional if name not in table)
        table = table.with_columns(pl.lit(self.if_absent.get(name), pl.String).alias(name) for name in absent)
        columns, unreadable = [], pl.repeat(False, table.height, eager=True)
        for name, parser in self.parsers.items():
            cells = table[name]
            values = team_codes(cells, league) if parser is team else parser(cells)
            columns.append(values.alias(name))
            if values.null_count() > cells.null_count():
                failed = values.is_null() & ~cells.str.contains(_BLANK).fill_null(True) & ~unreadable
                expected = parser.__name__.replace("_", " ")
                note_or_refuse(cells.filter(failed).to_list(), len(cells), f"column {name}", expected, notes)
                unreadable |= failed
            # Points and kinds are read from words, so with none every play would be misread.
            needed = name in self.required and parser in (text, word) and len(cells) >= _ROWS_THAT_NEED_WORDS
            if needed and values.null_count() == len(values):
                raise HoopcastError(f"the column {name} is blank in every row")
        return pl.DataFrame(columns).filter(~unreadable)


def note_or_refuse(
    unreadable: list[str], rows: int, place: str, expected: str, notes: ImportWarnings
) -> None:
    """Note a few unreadable cells, and refuse many. One is never too many: a live game starts with few."""
    if failed := len(unreadable):
        example = f"{unreadable[0][:40]!r} in {place} is not a {expected}"
        if failed == rows or failed > max(1, _MOST_UNREADABLE * rows):
            raise HoopcastError(example)
        notes.append(f"set aside, rows that cannot be read: {failed:,} ({example})")


def map_distinct(
    rows: pl.DataFrame,
    rule: Callable[..., tuple[object, ...]],
    columns: Sequence[str | pl.Expr],
    results: Mapping[str, pl.DataType],
) -> pl.DataFrame:
    """Give the `results` of `rule` for each row's `columns`, with one call for each distinct combination."""
    given = rows.select(**{f"_{number}": column for number, column in enumerate(columns)})
    distinct = given.unique()
    answers = pl.DataFrame([rule(*values) for values in distinct.iter_rows()], results, orient="row")
    known = distinct.hstack(answers)
    return given.join(known, on=given.columns, nulls_equal=True, maintain_order="left").select(*results)


def _each_spelling_once(parser: Parser) -> Parser:
    """Parse each distinct cell once, since a season has a few hundred in half a million rows."""

    @wraps(parser)
    def parse_column(cells: pl.Series) -> pl.Series:
        spellings = cells.unique().drop_nulls()
        values = parser(spellings.str.normalize("NFKC").str.replace("\u2212", "-").str.strip_chars())
        return values.gather(cells.cast(pl.Enum(spellings)).to_physical())

    return parse_column


def text(cells: pl.Series) -> pl.Series:
    stripped = cells.str.strip_chars()
    return stripped.set(stripped == "", None)


@_each_spelling_once
def word(cells: pl.Series) -> pl.Series:
    return cells.str.to_lowercase().str.strip_suffix(".").replace("", None)


def home_or_away_side(cells: pl.Series) -> pl.Series:
    return word(cells).replace_strict(_SIDES, default=None, return_dtype=pl.String)


@_each_spelling_once
def number(cells: pl.Series) -> pl.Series:
    values = cells.str.replace(r",(\d\d?)$", ".$1").cast(pl.Float64, strict=False)
    return values.set(~values.is_finite().fill_null(True), None)


def whole_number(cells: pl.Series) -> pl.Series:
    values = cells.cast(pl.Float64, strict=False)
    if values.null_count() > cells.null_count():
        values = number(cells)
    # `201.143` may be written with a point for its thousands, so it is not cut to 201.
    return values.set((values != values.floor()).fill_null(False), None).cast(pl.Int64, strict=False)


@_each_spelling_once
def truth_value(cells: pl.Series) -> pl.Series:
    return cells.str.to_lowercase().replace_strict(_TRUTH, default=None, return_dtype=pl.Boolean)


@_each_spelling_once
def game_id(cells: pl.Series) -> pl.Series:
    """Read the NBA's ten digits, with any zeros that were lost."""
    return cells.str.extract(r"^0*(\d{8,10})(?:[.,]0+)?$").str.zfill(10)


@_each_spelling_once
def full_id(cells: pl.Series) -> pl.Series:
    """Read an id of any length. Rounded to `4.01586E+08`, the ids of many games would be one."""
    return cells.str.extract(r"^(\d+)(?:[.,]0+)?$")


@_each_spelling_once
def team(cells: pl.Series) -> pl.Series:
    """Read a team as it is written. A `Layout` goes on to give such a column its league's codes."""
    return cells.str.to_uppercase().str.replace(r"\.0?$", "")


def team_codes(cells: pl.Series, league: League) -> pl.Series:
    """Give today's codes, except that a former name is left for `with_todays_codes` to date."""

    @_each_spelling_once
    def codes(spellings: pl.Series) -> pl.Series:
        written = team(spellings)
        known = pl.Series([league.teams.code(cell) for cell in written], dtype=pl.String)
        return written.zip_with(
            written.is_in(league.teams.former_aliases), known.str.extract(r"^(\w[\w .'/-]{0,31})$")
        )

    return codes(cells)


@_each_spelling_once
def clock(cells: pl.Series) -> pl.Series:
    """Read as seconds `11:40`, `PT11M40.00S`, `23.1`, or the `11:40:00` and `00:11:40` of spreadsheets."""
    with_hours = cells.str.contains(r"^00?:\d\d:\d\d$").all()
    cells = cells.str.replace(r"^00?:(\d\d:\d\d)$" if with_hours else r"^(\d+:\d\d):00$", "$1")
    cells = cells.str.replace(",", ".")
    if not cells.str.contains(":").any():
        # The last minute is counted in tenths, so `11.41` is minutes, written in some other way.
        cells = cells.set(cells.str.contains(r"^\d+\.\d[1-9]$"), None)
    return pl.Series([seconds(cell) for cell in cells], dtype=pl.Float64)


def game_clock(cells: pl.Series) -> pl.Series:
    """Read any spelling of a clock or, if that fits no more cells, seconds left such as 397.8."""
    as_clock, as_seconds = clock(cells), number(cells)
    return as_seconds if (as_seconds > 60).any() and as_seconds.count() >= as_clock.count() else as_clock


@_each_spelling_once
def date(cells: pl.Series) -> pl.Series:
    """Read dates in whichever one spelling fits the most cells. A weekday or a time of day is ignored."""
    days = cells.str.replace_all(_WEEKDAY_OR_TIME, "").str.replace_all(r"[-., ]+", "/")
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


def timestamps(column: str) -> pl.Expr:
    """Read a column of ISO times. They only annotate plays, so one that cannot be read is just left out."""
    return pl.col(column).str.to_datetime("%+", time_unit="us", time_zone="UTC", strict=False)


# Each poll of a game repeats nearly every value of the poll before.
@lru_cache(maxsize=2**14)
def timestamp(cell: str | None) -> datetime | None:
    try:
        time = datetime.fromisoformat(cell or "")
        return time.astimezone(UTC) if time.tzinfo else None
    except (ValueError, OverflowError):
        return None


@lru_cache(maxsize=2**14)
def seconds(cell: Cell) -> float | None:
    """Give the seconds of `11:40`, `PT11M40.00S` or `23.1`."""
    parts = re.fullmatch(r"(?ai)(?:PT)?(?:(\d{1,9})[:M])?(\d\d?(?:\.\d\d?)?)S?", str(cell).strip())
    return round(int(parts[1] or 0) * 60 + float(parts[2]), 2) if parts else None


def _whole_numbers_from(lowest: int, highest: int) -> Callable[[Cell], int | None]:
    @lru_cache(maxsize=2**14)
    def parse_cell(cell: Cell) -> int | None:
        try:
            value = float("" if cell is None else cell)
        except (ValueError, OverflowError):
            return None
        return int(value) if value.is_integer() and lowest <= value <= highest else None

    return parse_cell


SCORES, PLAYER_IDS = (0, 999), (1, 2**31 - 1)
count, player_id = _whole_numbers_from(*SCORES), _whole_numbers_from(*PLAYER_IDS)
integer = _whole_numbers_from(-(2**53), 2**53)


@lru_cache(maxsize=2**14)
def play_id(cell: Cell) -> str:
    """Give a play's number as its id, which is empty if it has none."""
    return "" if (value := integer(cell)) is None else str(value)
