"""Stores betting lines. A stored line is the merge of its copies, in their order of arrival."""

import polars as pl

from hoopcast.history import copies, stored_tables
from hoopcast.history.connection import Connection
from hoopcast.sources.merge import merge_lines
from hoopcast.tables.game_tables import LINES, TEAM_PAIR

_MATCH_UP: list[str | pl.Expr] = ["date", TEAM_PAIR]
_ON_DATES = "WHERE date = ANY(%s::date[])"


def add(connection: Connection, lines: pl.DataFrame, source: str, place: int) -> tuple[list[int], int]:
    """Add `lines` as copies. Return their numbers, and how many stored lines are new or changed."""
    if lines.is_empty():
        return [], 0
    lines = merge_lines(lines)
    dates = lines["date"].unique().to_list()
    earlier = stored_tables.select(connection, "line_copies", f"{_ON_DATES} AND source = %s", [dates, source])
    repeated, new = copies.split_repeats(earlier, lines, _MATCH_UP, LINES.names())
    new = copies.numbered(connection, new).with_columns(source=pl.lit(source), place=place)
    stored_tables.insert(connection, "line_copies", new)
    return [*repeated, *new["copy"]], _merge_again(connection, lines)


def move_copies(connection: Connection, places: pl.DataFrame) -> int:
    """Give each `copy` its new `place`, or delete it if it has none. Return how many stored lines change."""
    numbers = places["copy"].to_list()
    moved = stored_tables.select(connection, "line_copies", "WHERE copy = ANY(%s::int8[])", [numbers])
    stored_tables.delete(connection, "line_copies", "copy", numbers)
    stored_tables.insert(connection, "line_copies", moved.drop("place").join(places.drop_nulls(), on="copy"))
    return _merge_again(connection, moved)


def _merge_again(connection: Connection, matchups: pl.DataFrame) -> int:
    """Make the lines of these dates and teams the merge of their copies, and count those that change."""
    dates = matchups["date"].unique().to_list()

    def theirs(table: str) -> pl.DataFrame:
        rows = stored_tables.select(connection, table, _ON_DATES, [dates])
        return rows.join(matchups, on=_MATCH_UP, how="semi")

    before, after = theirs("lines"), merge_lines(theirs("line_copies").sort("place"))
    outdated = before.join(after, on=LINES.names(), how="anti", nulls_equal=True)
    fresh = after.join(before, on=LINES.names(), how="anti", nulls_equal=True)
    if not outdated.is_empty():
        connection.execute(
            """DELETE FROM lines WHERE (date, home_team, away_team)
            IN (SELECT * FROM unnest(%s::date[], %s::text[], %s::text[]))""",
            [column.to_list() for column in outdated.select("date", "home_team", "away_team")],
        )
    stored_tables.insert(connection, "lines", fresh)
    return pl.concat([outdated, fresh]).select(_MATCH_UP).n_unique()
