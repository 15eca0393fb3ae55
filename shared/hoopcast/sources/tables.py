"""Parquet or CSV bytes to a table, however a spreadsheet saved it."""

import re
from collections import Counter
from collections.abc import Set

import polars as pl

from hoopcast.errors import HoopcastError

_SEPARATORS = r"[,;\t|]"
_LINE_ENDING_OF_OLD_MACS = re.compile(rb"[^\r\n]*\r+[^\r\n]")
_LINES_ABOVE_A_HEADER = 20


def scan(content: bytes, known: Set[str]) -> pl.LazyFrame:
    """A CSV's header is the line that names most of the `known` columns."""
    if content.startswith(b"PAR1"):
        return pl.scan_parquet(content)
    if _LINE_ENDING_OF_OLD_MACS.match(content):
        content = content.replace(b"\r", b"\n")
    lines = content[:100_000].decode(errors="replace").split("\n")[:_LINES_ABOVE_A_HEADER]
    named = [len(known & set(map(_plain, re.split(_SEPARATORS, line)))) for line in lines]
    if max(named) < 2:
        return pl.LazyFrame()
    above = named.index(max(named))
    [(separator, _)] = Counter(re.findall(_SEPARATORS, lines[above])).most_common(1)
    return pl.scan_csv(
        content, separator=separator, skip_lines=above, infer_schema=False, encoding="utf8-lossy"
    )


def known_columns(table: pl.LazyFrame, known: Set[str]) -> pl.DataFrame:
    """The `known` columns as text, whatever their letter case."""
    try:
        names = {name: _plain(name) for name in table.collect_schema() if _plain(name) in known}
        if repeated := [name for name, count in Counter(names.values()).items() if count > 1]:
            raise HoopcastError(f"there are two columns named {repeated[0]}")
        return table.select(*names).rename(names).cast(pl.String).collect()
    except pl.exceptions.PolarsError as error:
        raise HoopcastError(f"the table is damaged: {str(error).splitlines()[0][:200]!r}") from None


def _plain(name: str) -> str:
    return re.sub(r"[ -]", "_", name.strip(' "\r\ufeff\xa0').lower())
