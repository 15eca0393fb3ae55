"""Changing the stored games: one writer at a time, and only the rows that differ."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from hoopcast.game.archive import Archive
from hoopcast.history import tables
from hoopcast.history.connection import Connection

_LOCK = int.from_bytes(b"hoopgame")
_TABLES = {"games": "games", "plays": "game_plays", "box_scores": "box_scores", "players": "players"}


@contextmanager
def sole_writer(connection: Connection) -> Iterator[None]:
    """A transaction during which no one else changes a game. Readers do not wait for it."""
    with connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
        yield


def storable(archive: Archive) -> Archive:
    """Postgres takes no NUL in text, and a packed play's text takes one line."""
    cleaned = pl.col("^(id|text|name)$").str.replace_all("[\n\0]", " ")
    return Archive(**{name: table.with_columns(cleaned) for name, table in vars(archive).items()})


def insert_games(connection: Connection, archive: Archive) -> None:
    tables.insert(connection, "games", archive.games)
    tables.insert_plays(connection, archive.plays)
    tables.insert(connection, "box_scores", archive.box_scores)
    tables.insert(connection, "players", archive.players)


def rewrite_games(connection: Connection, before: Archive, after: Archive) -> int:
    """Turn the stored games `before` into `after`. Returns how many are new or changed."""
    changed, new_rows = set(), {}
    for name, table in _TABLES.items():
        rows = getattr(after, name)
        game_ids = _differing(getattr(before, name), rows, in_order=name == "plays")
        connection.execute(f"DELETE FROM {table} WHERE game_id = ANY(%s)", [list(game_ids)])
        if name in ("plays", "players"):
            _outdate_lineups(connection, list(game_ids))
        new_rows[name] = rows.filter(pl.col("game_id").is_in(game_ids))
        changed |= game_ids
    insert_games(connection, Archive(**new_rows))
    return len(changed.intersection(after.games["game_id"]))


def upsert_lines(connection: Connection, lines: pl.DataFrame, replacing: bool) -> int:
    """Add `lines`, perhaps `replacing` stored ones, though never by a blank. Returns how many changed."""
    same_sides = "CASE lines.home_team WHEN excluded.home_team THEN 1 ELSE -1 END"
    margin = f"coalesce(excluded.line_margin, lines.line_margin * {same_sides})"
    total = "coalesce(excluded.line_total, lines.line_total)"
    key = "date, least(home_team, away_team), greatest(home_team, away_team)"
    return connection.execute(
        f"""INSERT INTO lines
        SELECT DISTINCT ON ({key}) date, home_team, away_team, line_margin, line_total
        FROM unnest(%s::date[], %s::text[], %s::text[], %s::float8[], %s::float8[])
            WITH ORDINALITY AS given (date, home_team, away_team, line_margin, line_total, place)
        ORDER BY {key}, place DESC
        ON CONFLICT ({key}) DO UPDATE
        SET (home_team, away_team, line_margin, line_total)
            = (excluded.home_team, excluded.away_team, {margin}, {total})
        WHERE %s AND (lines.line_margin, lines.line_total) IS DISTINCT FROM ({margin}, {total})""",
        [*(column.to_list() for column in lines), replacing],
    ).rowcount


def _outdate_lineups(connection: Connection, game_ids: list[str]) -> None:
    for change in (
        "DELETE FROM stints",
        "DELETE FROM appearances",
        "UPDATE game_plays SET lineups_due = true",
    ):
        connection.execute(f"{change} WHERE game_id = ANY(%s)", [game_ids])


def _differing(before: pl.DataFrame, after: pl.DataFrame, in_order: bool) -> set[str]:
    if before.is_empty():
        return set(after["game_id"].unique())
    place = pl.int_range(pl.len()).over("game_id") if in_order else pl.lit(0)
    rows = pl.concat(
        table.select("game_id", row=pl.struct(pl.all(), place=place).hash()) for table in (before, after)
    )
    return set(rows.filter(pl.col("row").is_unique())["game_id"].unique())
