"""Parquet or CSV bytes to a table, however a spreadsheet saved it."""

import re
from collections import Counter
from collections.abc import Set

import polars as pl

from hoopcast.errors import HoopcastError

_SEPARATORS = r"[,;\t|]"
_LINES_ABOVE_A_HEADER = 20


def read_table(content: bytes, known: Set[str]) -> pl.DataFrame:
    """The `known` columns, whatever their letter case. A CSV's header is the line that names most of them."""
    try:
        table = pl.scan_parquet(content) if content.startswith(b"PAR1") else _scan_csv(content, known)
        names = {name: _plain(name) for name in table.collect_schema() if _plain(name) in known}
        if repeated := [name for name, count in Counter(names.values()).items() if count > 1]:
            raise HoopcastError(f"there are two columns named {repeated[0]}")
        return table.select(*names).rename(names).collect()
    except pl.exceptions.PolarsError as error:
        raise HoopcastError(f"the table is damaged: {str(error).splitlines()[0][:200]}") from None


def _scan_csv(content: bytes, known: Set[str]) -> pl.LazyFrame:
    lines = content[:100_000].decode(errors="replace").split("\n")[:_LINES_ABOVE_A_HEADER]
    named = [len(known & set(map(_plain, re.split(_SEPARATORS, line)))) for line in lines]
    above = named.index(max(named))
    separators = Counter(re.findall(_SEPARATORS, lines[above]))
    if max(named) < 2:
        return pl.LazyFrame()
    return pl.scan_csv(
        content,
        separator=separators.most_common(1)[0][0],
        skip_lines=above,
        infer_schema=False,
        encoding="utf8-lossy",
    )


def _plain(name: str) -> str:
    return re.sub(r"[ -]", "_", name.strip(' "\r\ufeff\xa0').lower())
