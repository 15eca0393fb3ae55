"""Keeps ratings that were worked out before, each under a digest of all that it rests on.

There are two sorts: the answer for one game, and a checkpoint, from which a walk through the games resumes.
Nothing is ever marked as outdated. Other games or other code give another digest, which finds nothing.
"""

import datetime as dt
import hashlib
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import polars as pl

from hoopcast.tables.game_tables import GAMES

Arrays = Mapping[str, Any]

DIGESTS = pl.Schema({"date": pl.Date(), "digest": pl.Int64()})
ENTRIES = pl.Schema({"key": pl.Int64(), "basis": pl.Int64(), "value": pl.Binary()})

_PACKAGE = Path(__file__).parents[1]
_RATING_CODE = tuple(_PACKAGE / name for name in ("game", "tables", "rating"))


class CacheTable(Protocol):
    """A cache table keeps `ENTRIES`. `wanted` has a `key` and a `basis`, and both must match."""

    @property
    def lineups(self) -> pl.DataFrame | None:
        """These are the `DIGESTS` of the stored line-ups. Without them nothing can be looked up."""

    def held(self, wanted: pl.DataFrame) -> list[int]: ...
    def get(self, wanted: pl.DataFrame) -> pl.DataFrame: ...
    def put(self, entries: pl.DataFrame, rest_on_lineups: bool) -> None: ...


@cache
def code_digest(folders: tuple[Path, ...] = _RATING_CODE) -> int:
    """Digest the code, the settings and the shipped ratings, so that no release uses another's answers."""
    digest = hashlib.sha256(pl.__version__.encode())  # Another version may hash rows in another way.
    for path in sorted(path for folder in folders for path in folder.rglob("*")):
        if path.suffix in (".py", ".json", ".npz"):
            digest.update(path.read_bytes())
    return int.from_bytes(digest.digest()[:7])


@dataclass(frozen=True)
class RatingCache:
    """This is what `table` holds of one kind of rating. With no table, nothing is found or kept."""

    table: CacheTable | None
    kind: str
    # The rating rests on these games, on these tables, which have a `date` or a `game_id`, and on any stored
    # line-ups with these `DIGESTS`.
    games: pl.DataFrame
    tables: Sequence[pl.DataFrame] = ()
    lineups: pl.DataFrame | None = None

    def answers(
        self, games: pl.DataFrame, schema: pl.Schema, work_out: Callable[[pl.DataFrame], pl.DataFrame]
    ) -> pl.DataFrame:
        """Give `work_out(games)`, whose every row must follow from its game and the facts up to that day."""
        if self.table is None:
            return work_out(games)
        wanted = self._wanted(games.select(GAMES.names()))
        found = wanted.join(self.table.get(wanted.unique()), ["key", "basis"], "left", maintain_order="left")
        values = found["value"].cast(pl.String)
        if (missing := values.is_null()).any():
            fresh = work_out(games.filter(missing)).select(schema.names()).to_struct().struct.json_encode()
            entries = wanted.filter(missing).with_columns(value=fresh.cast(pl.Binary))
            self.table.put(entries.unique("key"), self.lineups is not None)
            values.scatter(missing.arg_true(), fresh)
        return values.str.json_decode(pl.Struct(schema)).struct.unnest()

    def checkpoint_days(self, days: Iterable[dt.date]) -> list[dt.date]:
        """List those of `days` at whose end the state is held."""
        if self.table is None:
            return []
        wanted = self._wanted(asked := _dated(days))
        return asked["date"].filter(wanted["key"].is_in(self.table.held(wanted))).to_list()

    def checkpoint(self, day: dt.date) -> Arrays | None:
        """Give the state at the end of `day`, if it is still held."""
        if self.table is None or (found := self.table.get(self._wanted(_dated([day])))).is_empty():
            return None
        return dict(np.load(io.BytesIO(found["value"][0]), allow_pickle=False))

    def keep_checkpoints(self, states: Mapping[dt.date, Arrays]) -> None:
        """Keep every bit of each day's state, so that a resumed walk is the walk that never stopped."""
        if self.table:
            values = pl.Series(map(_to_bytes, states.values()))
            self.table.put(self._wanted(_dated(states)).with_columns(value=values), self.lineups is not None)

    @cached_property
    def _days(self) -> pl.DataFrame:
        """Give the `DIGESTS` of all that the rating rests on, with one row for each day, in order."""
        dates, parts = self.games.select("game_id", "date"), [] if self.lineups is None else [self.lineups]
        for table in self.games, *self.tables:
            if "date" not in table:  # The order of a game's plays matters.
                placed = table.with_columns(place=pl.int_range(pl.len()).over("game_id"))
                table = placed.join(dates, "game_id")
            parts.append(table.select("date", digest=table.hash_rows().reinterpret(signed=True)))
        return pl.concat(parts).drop_nulls().group_by("date").sum().sort("date")

    def _wanted(self, asked: pl.DataFrame) -> pl.DataFrame:
        """Give each row's `key`, and the `basis` of its `date`. Sums of digests wrap around."""
        so_far = pl.concat([pl.Series([code_digest()]), self._days["digest"]]).cum_sum()
        basis = so_far.gather(self._days["date"].search_sorted(asked["date"].fill_null(dt.date.max), "right"))
        key = asked.with_columns(kind=pl.lit(self.kind)).hash_rows().reinterpret(signed=True)
        return pl.DataFrame({"key": key, "basis": basis})


def _to_bytes(arrays: Arrays) -> bytes:
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


def _dated(days: Iterable[dt.date]) -> pl.DataFrame:
    return pl.DataFrame({"date": list(days)}, {"date": pl.Date})
