"""Stores each game's stints and appearances, and keeps them in step with its plays."""

import datetime as dt
from collections.abc import Iterator
from functools import partial

from psycopg.abc import Params

from hoopcast.history import stored_tables
from hoopcast.history.checked_days import checked_days
from hoopcast.history.connection import Connection, first_column
from hoopcast.history.rating_cache import RatingCacheTable
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.tables.game_tables import GameTables
from hoopcast.tables.lineups import PLAY_COLUMNS, Lineups

_DUE = "SELECT game_id FROM game_plays WHERE lineups_due AND player IS NOT NULL"
_GAMES_AT_ONCE = 1500


def load_player_rater(connection: Connection, known: GameTables) -> PlayerRater:
    """Make a rater that reads the line-ups when it first needs them, so the connection must stay open."""
    checked = frozenset(checked_days(connection))
    return PlayerRater(known, partial(load, connection), checked=checked, cache=RatingCacheTable(connection))


def load(connection: Connection, after: dt.date, until: dt.date) -> Lineups:
    """Load the line-ups of the finished games later than one day, up to and including another."""
    chosen, days = "WHERE date > %s AND date <= %s AND home_score IS NOT NULL", [after, until]
    theirs = f"game_id IN (SELECT game_id FROM games {chosen})"
    with stored_tables.snapshot(connection):
        games = stored_tables.select(connection, "games", chosen, days)
        stored = Lineups(
            stints=stored_tables.select(connection, "stints", f"WHERE {theirs}", days),
            appearances=stored_tables.select(connection, "appearances", f"WHERE {theirs}", days),
        )
        found = Lineups.joined([stored, *due(connection, theirs, days)])
    return Lineups(
        games, found.stints.sort("game_id", "start"), found.appearances.sort("game_id", "side", "player")
    )


def due(connection: Connection, condition: str = "true", params: Params | None = None) -> Iterator[Lineups]:
    """Rebuild in memory the line-ups that no writer has stored yet, of the games that meet `condition`."""
    game_ids = first_column(connection, f"{_DUE} AND {condition}", params)
    for start in range(0, len(game_ids), _GAMES_AT_ONCE):
        batch = game_ids[start : start + _GAMES_AT_ONCE]
        yield Lineups.from_tables(stored_tables.select_by_id(connection, batch, PLAY_COLUMNS))


def store_due(connection: Connection, at_hand: GameTables | None = None) -> None:
    """Store the line-ups of games whose plays have changed. The caller is the sole writer.

    `at_hand` has such games as they are stored, which saves reading them back.
    """
    if at_hand and not at_hand.plays.is_empty():
        _store(connection, Lineups.from_tables(at_hand))
    for rebuilt in due(connection):
        _store(connection, rebuilt)


def _store(connection: Connection, rebuilt: Lineups) -> None:
    stored_tables.insert(connection, "stints", rebuilt.stints)
    stored_tables.insert(connection, "appearances", rebuilt.appearances)
    connection.execute(
        "UPDATE game_plays SET lineups_due = false WHERE game_id = ANY(%s)",
        [rebuilt.games["game_id"].to_list()],
    )


def outdate(connection: Connection, game_ids: list[str]) -> None:
    """Drop the line-ups of games whose plays or players have changed."""
    if game_ids:
        stored_tables.delete(connection, "stints", "game_id", game_ids)
        stored_tables.delete(connection, "appearances", "game_id", game_ids)
        connection.execute("UPDATE game_plays SET lineups_due = true WHERE game_id = ANY(%s)", [game_ids])
