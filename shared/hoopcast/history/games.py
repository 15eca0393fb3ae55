"""Games into the history, and out of it. However many copies of a game arrive, it is stored once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import polars as pl

from hoopcast.game.archive import Archive
from hoopcast.game.record import Game
from hoopcast.history import finals, lineups, packing, tables, writing
from hoopcast.history.connection import Connection
from hoopcast.history.copies import absorb, stored_copies, with_known_dates
from hoopcast.history.seasons import require_seasons

_PLAY_COLUMNS = {"all": packing.COLUMNS, "fold": packing.FOLD_COLUMNS, "none": ()}
_GAMES_AT_ONCE = 1500  # a season; it bounds the stored plays that are in memory during a merge


@dataclass(frozen=True)
class Changes:
    games: int  # new, or different from what was stored
    lines: int


def load(
    connection: Connection,
    seasons: Sequence[str] | None = None,
    *,
    plays: Literal["all", "fold", "none"] = "all",
) -> Archive:
    """The finished games of `seasons`, or of all, in order of date; and every line.

    With `plays="fold"` the plays have only the columns that `Archive.fold` reads, and there are no players.
    A season with no games, or with no plays when those are asked for, is an error that names it.
    """
    with connection.transaction():
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        if seasons:
            require_seasons(connection, seasons, with_plays=plays != "none")
        chosen = "home_score IS NOT NULL AND (%s OR season = ANY(%s))"
        params = [seasons is None, list(seasons or [])]
        archive = tables.select_games(connection, chosen, params, _PLAY_COLUMNS[plays])
        return replace(archive, lines=tables.select(connection, "lines", "ORDER BY date, home_team"))


def load_plays(connection: Connection, games: pl.DataFrame, plays: Literal["all", "fold"]) -> pl.DataFrame:
    """The plays of `games`, in their order, with the columns that `load` would give."""
    return tables.select_plays(connection, games["game_id"].to_list(), _PLAY_COLUMNS[plays])


def store(connection: Connection, archive: Archive, *, wins_ties: bool = True) -> Changes:
    """Merge `archive` into the history, all or nothing, by the rule that merges files.

    Where it and the history hold equally good copies of a game or a line, `wins_ties` decides.
    """
    changed = 0
    with writing.sole_writer(connection):
        for batch in with_known_dates(connection, archive.games).iter_slices(_GAMES_AT_ONCE):
            incoming = writing.storable(archive.with_games(batch))
            stored = stored_copies(connection, batch)
            changed += absorb(connection, stored, [stored, incoming] if wins_ties else [incoming, stored])
        lineups.rebuild_due(connection)
        return Changes(changed, writing.upsert_lines(connection, archive.lines, replacing=wins_ties))


def add_final(connection: Connection, game: Game) -> bool:
    """Store `game` if it is a real, dated and whole final that is news to the history; and say if it was.

    The newest `as_of` of the live stream wins, and a replay never replaces stored plays.
    """
    final = finals.admitted(game)
    if final is None or not finals.is_news(connection, final):
        return False
    with writing.sole_writer(connection):
        added = finals.is_news(connection, final) and finals.write(connection, final)
        if game.header.origin == "live":  # a replay's are rebuilt together, when they are next read
            lineups.rebuild_due(connection)
        return added
