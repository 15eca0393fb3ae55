"""Stores a `RatingCache`'s entries. Whoever may not read or write them computes the ratings instead."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property

import polars as pl
from psycopg import errors

from hoopcast.history.connection import Connection, lock
from hoopcast.rating.cache import DIGESTS, ENTRIES, code_digest

_WANTED = "rating_cache JOIN unnest(%s::int8[], %s::int8[]) AS wanted (key, basis) USING (key, basis)"
# Line-ups follow from the plays and players of a game, and its copies have a digest of each.
_LINEUPS = """SELECT games.date,
    sum(hashtextextended((games, copy.plays, copy.players, gives_plays, gives_players)::text, 0) >> 16)::int8
FROM games LEFT JOIN game_copies AS copy ON stored_as = games.game_id AND (gives_plays OR gives_players)
WHERE games.home_score IS NOT NULL GROUP BY 1 ORDER BY 1"""


@dataclass(frozen=True)
class RatingCacheTable:
    """Reads and writes the table `rating_cache` over one connection."""

    connection: Connection

    @cached_property
    def lineups(self) -> pl.DataFrame | None:
        """Give a digest of each day's line-ups as they were when first asked for, if they may be read."""
        with self._if_allowed():
            return self._lineups_now()
        return None

    def held(self, wanted: pl.DataFrame) -> list[int]:
        return [key for (key,) in self._select("key", wanted)]

    def get(self, wanted: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame(self._select("key, basis, value", wanted), ENTRIES, orient="row")

    def put(self, entries: pl.DataFrame, rest_on_lineups: bool) -> None:
        with self._if_allowed():
            # Line-ups that changed during the walk would be stored under the digest of the old ones.
            if rest_on_lineups and (self.lineups is None or not self.lineups.equals(self._lineups_now())):
                return
            lock(self.connection, "rating cache")
            self._drop_other_releases()
            self.connection.execute(
                "DELETE FROM rating_cache WHERE key IN (SELECT unnest(%s::int8[]))", [_array(entries["key"])]
            )
            with self.connection.cursor().copy("COPY rating_cache FROM STDIN (FORMAT binary)") as copy:
                copy.set_types(["int8", "int8", "bytea"])
                for row in entries.iter_rows():
                    copy.write_row(row)

    def _drop_other_releases(self) -> None:
        """Empty the table if another release wrote last, as key 0 tells, since its keys may never recur."""
        ours = "SELECT FROM rating_cache WHERE key = 0 AND basis = %s"
        if not self.connection.execute(ours, [code_digest()]).rowcount:
            self.connection.execute("DELETE FROM rating_cache")
            self.connection.execute("INSERT INTO rating_cache VALUES (0, %s, '')", [code_digest()])

    def _lineups_now(self) -> pl.DataFrame:
        return pl.DataFrame(self.connection.execute(_LINEUPS).fetchall(), DIGESTS, orient="row")

    def _select(self, columns: str, wanted: pl.DataFrame) -> list[tuple[int, ...]]:
        with self._if_allowed():
            params = [_array(wanted["key"]), _array(wanted["basis"])]
            query = f"SELECT {columns} FROM {_WANTED}"
            return self.connection.execute(query, params, binary=True, prepare=False).fetchall()
        return []

    @contextmanager
    def _if_allowed(self) -> Iterator[None]:
        with (
            suppress(errors.InsufficientPrivilege, errors.ReadOnlySqlTransaction),
            self.connection.transaction(),
        ):
            yield


def _array(numbers: pl.Series) -> str:
    """Write an array as text, which for a long one is far quicker than psycopg's way with a list."""
    return f"{{{numbers.cast(pl.String).str.join(',').item()}}}"
