"""Every format that is read, and how a file's contents tell which it is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.archive import Archive
from hoopcast.sources import (
    espn,
    espn_tables,
    game_logs,
    lines,
    nba_actions,
    nba_live,
    nba_v2,
    nba_v3,
    possessions,
    replies,
)
from hoopcast.sources.cells import Layout
from hoopcast.sources.notes import Notes
from hoopcast.sources.replies import Report
from hoopcast.sources.tables import known_columns, scan


class UnknownFormatError(HoopcastError):
    """Not a damaged file of games, but some other file."""

    def __init__(self) -> None:
        super().__init__(
            "it holds no plays, game logs or lines in a known layout of CSV, Parquet or JSON"
            " (a workbook, or text in UTF-16, must be saved as UTF-8 CSV)"
        )


@dataclass(frozen=True)
class Table:
    name: str
    layout: Layout
    translate: Callable[[pl.DataFrame, Notes], Archive]

    def share_present(self, table: pl.DataFrame) -> float:
        return sum(name in table for name in self.layout.required) / len(self.layout.required)


TABLES = (
    Table("NBA play-by-play V2", nba_v2.LAYOUT, nba_v2.translate),
    Table("NBA play-by-play V3", nba_v3.LAYOUT, nba_v3.translate),
    Table("NBA live play-by-play", nba_actions.LAYOUT, nba_actions.translate),
    Table("NBA game log", game_logs.LAYOUT, game_logs.translate),
    Table("pbpstats possessions", possessions.LAYOUT, possessions.translate),
    Table("ESPN play-by-play", espn_tables.SEASON, espn_tables.translate_season),
    Table("ESPN team box scores", espn_tables.TEAM_BOX, espn_tables.translate_team_box),
    Table("ESPN schedule", espn_tables.SCHEDULE, espn_tables.translate_schedule),
    Table("betting lines", lines.LAYOUT, lines.translate),
)
_KNOWN_COLUMNS = {name for table in TABLES for name in (*table.layout.required, *table.layout.optional)}
_RESEMBLANCE = 0.7


class _ResultSet(replies.Camel):
    headers: list[str]
    row_set: list[list[Any]]


class _StatsReply(replies.Camel):
    result_sets: list[_ResultSet]


def translate(content: bytes, notes: Notes) -> tuple[str, Archive]:
    """The name of the format, and what the contents hold."""
    if content[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        return _translate_reply(content, notes)
    return _translate_table(scan(content, _KNOWN_COLUMNS), notes)


def _translate_table(rows: pl.LazyFrame, notes: Notes) -> tuple[str, Archive]:
    table = known_columns(rows, _KNOWN_COLUMNS)
    nearest = max(TABLES, key=lambda candidate: candidate.share_present(table))
    if nearest.share_present(table) < _RESEMBLANCE:
        raise UnknownFormatError
    try:
        table = nearest.layout.parse(table, notes)
        return nearest.name, nearest.translate(table, notes)
    except HoopcastError as error:
        raise HoopcastError(f"as {nearest.name}, {error}") from None


def _translate_reply(reply: bytes, notes: Notes) -> tuple[str, Archive]:
    def reported(report: Report) -> Archive:
        notes.extend(report.notes)
        return report.archive

    match replies.decode(reply, dict[str, Any], "the reply"):
        case {"header": {"competitions": _}}:
            return "ESPN summary", reported(espn.summary(reply))
        case {"events": _}:
            return "ESPN scoreboard", espn.scoreboard(reply).results(notes)
        case {"scoreboard": _}:
            return "NBA scoreboard", nba_live.scoreboard(reply).results(notes)
        case {"game": {"actions": _}}:
            return _translate_table(nba_live.actions(reply).lazy(), notes)
        case {"game": {"homeTeam": _}}:
            return "NBA box score", reported(nba_live.game(None, reply))
        case {"resultSets": [_, *_]}:
            first = replies.decode(reply, _StatsReply, "the reply").result_sets[0]
            if not first.row_set:
                raise HoopcastError("the reply is empty: it lists no rows")
            rows = [dict(zip(first.headers, row, strict=False)) for row in first.row_set]
            return _translate_table(replies.table(rows).lazy(), notes)
    raise UnknownFormatError
