"""Parquet or CSV bytes to a table, however a spreadsheet saved it."""

import re
from collections import Counter, defaultdict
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
    wanted = set(map(_letters, known))
    named = [len(wanted.intersection(map(_letters, re.split(_SEPARATORS, line)))) for line in lines]
    if max(named) < 2:
        return pl.LazyFrame()
    above = named.index(max(named))
    [(separator, _)] = Counter(re.findall(_SEPARATORS, lines[above])).most_common(1)
    return pl.scan_csv(
        content, separator=separator, skip_lines=above, infer_schema=False, encoding="utf8-lossy"
    )


def known_columns(table: pl.LazyFrame, known: Set[str]) -> pl.DataFrame:
    """The `known` columns as text, whatever their letter case and however their words are joined."""
    try:
        return table.select(**_headings_of(known, table.collect_schema().names())).cast(pl.String).collect()
    except pl.exceptions.PolarsError as error:
        raise HoopcastError(f"the table is damaged: {str(error).splitlines()[0][:200]!r}") from None


def _headings_of(known: Set[str], headings: list[str]) -> dict[str, str]:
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


def _letters(name: str) -> str:
    return re.sub(r'[\s\ufeff"_-]', "", name).lower()
