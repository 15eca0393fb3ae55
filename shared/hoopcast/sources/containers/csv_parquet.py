"""Reads Parquet or CSV bytes as a table, however a spreadsheet saved it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from contextlib import contextmanager
from functools import lru_cache

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.sources.containers import limits
from hoopcast.sources.containers.parquet_footer import decompressed_size

_SEPARATORS = r"[,;\t|]"
_LINE_ENDING_OF_OLD_MACS = re.compile(rb"[^\r\n]*\r+[^\r\n]")
_LINES_ABOVE_A_HEADER = 20
_BYTES_A_CELL = 8
_MOST_ABSENT_CELLS = 25_000_000
# sportsdataverse-py keeps the path that each value has in ESPN's reply.
_ALIASES = {f"participants{n}athleteid": f"athleteid{n + 1}" for n in range(3)}


def scan(content: bytes, known: Set[str]) -> pl.LazyFrame:
    """Open the table. A CSV's header is the line that names most of the `known` columns."""
    with _damage_reported():
        return _scan_parquet(content, known) if content.startswith(b"PAR1") else _scan_csv(content, known)


def headings(table: pl.LazyFrame) -> list[str]:
    with _damage_reported():
        return table.collect_schema().names()


def known_columns(table: pl.LazyFrame, known: Set[str]) -> pl.DataFrame:
    """Give the `known` columns as text, whatever their letter case and however their words are joined."""
    with _damage_reported():
        return table.select(**_columns(known, headings(table))).cast(pl.String).collect()


def names_among(known: Set[str], headings: list[str]) -> set[str]:
    """Give those of the `known` columns that the headings name."""
    written = set(map(_letters, headings))
    return {name for name in known if _letters(name) in written}


def headings_among(known: Set[str], headings: list[str]) -> list[str]:
    """Give those of the headings that name a `known` column."""
    wanted = set(map(_letters, known))
    return [heading for heading in headings if _letters(heading) in wanted]


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except pl.exceptions.PolarsError as error:
        raise HoopcastError(f"the table is damaged: {str(error).splitlines()[0][:200]!r}") from None


def _scan_parquet(content: bytes, known: Set[str]) -> pl.LazyFrame:
    table = pl.scan_parquet(content)
    rows, names = table.select(pl.len()).collect().item(), headings(table)
    limits.check(rows, limits.MOST_ROWS, "rows")
    limits.check_columns(len(names))
    read = headings_among(known, names)
    limits.check_inflation(max(decompressed_size(content), rows * len(read) * _BYTES_A_CELL), len(content))
    # A text that many rows repeat is stored once, and loaded once, but each row's would then be worked on.
    loaded = table.select(pl.selectors.by_name(read)).collect()
    texts = (column.cast(pl.String) for column in loaded if not column.dtype.is_numeric())
    size = sum(int(column.str.len_bytes().cast(pl.Int64).sum()) for column in texts)
    limits.check_inflation(size, len(content))
    return with_blank_columns(loaded, names)


def with_blank_columns(table: pl.DataFrame, headings: list[str]) -> pl.LazyFrame:
    """Give the table under all of `headings`, so that a message can name those which were never loaded."""
    return table.lazy().select(
        pl.nth(table.get_column_index(name)) if name in table else pl.lit(None).alias(name)
        for name in headings
    )


def _scan_csv(content: bytes, known: Set[str]) -> pl.LazyFrame:
    if _LINE_ENDING_OF_OLD_MACS.match(content):
        content = content.replace(b"\r", b"\n")
    lines = content[: limits.LONGEST_LINE].split(b"\n", _LINES_ABOVE_A_HEADER)[:_LINES_ABOVE_A_HEADER]
    cells = [
        re.split(_SEPARATORS, line.decode(errors="replace"), maxsplit=limits.MOST_COLUMNS) for line in lines
    ]
    named = [len(names_among(known, line)) for line in cells]
    above = named.index(max(named)) if max(named) > 1 else 0
    header = lines[above].decode(errors="replace")
    if len(cells[above]) < 2 or "\0" in header:
        return pl.LazyFrame()
    [(separator, count)] = Counter(re.findall(_SEPARATORS, header)).most_common(1)
    limits.check_columns(count + 1)
    if max(named) < 2:
        return pl.LazyFrame(schema=dict.fromkeys((cell.strip() for cell in cells[above]), pl.String))
    # A whole row has a separator for each cell, but a blank line takes as much memory.
    if limits.line_count(content) * named[above] > len(content) + _MOST_ABSENT_CELLS:
        raise limits.TooLargeError("millions of its lines are blank or cut short: take them out")
    return pl.scan_csv(
        content, separator=separator, skip_lines=above, infer_schema=False, encoding="utf8-lossy"
    )


def _columns(known: Set[str], headings: list[str]) -> dict[str, str]:
    alike = defaultdict(list)
    for heading in headings:
        as_written = heading.removesuffix("_duplicated_0")  # as polars renames the second of two
        alike[_letters(as_written)].append(as_written)
    found = {}
    for name in sorted(known):
        # A table may have both `game_id` and `gameId`, so the closer spelling comes first.
        candidates = alike[_letters(name)]
        closest = [heading for heading in candidates if heading.lower() == name] or candidates
        if len(closest) > 1:
            raise HoopcastError(f"there are two columns named {name}")
        if closest:
            found[name] = closest[0]
    return found


@lru_cache(maxsize=4096)
def _letters(name: str) -> str:
    letters = re.sub(r'[\s\ufeff"_.-]', "", name).lower()
    return _ALIASES.get(letters, letters)
