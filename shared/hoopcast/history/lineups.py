"""Each game's stints and appearances, kept in step with its plays."""

import datetime as dt
from functools import partial

from hoopcast.game.archive import Archive
from hoopcast.game.lineups import PLAY_COLUMNS, Lineups
from hoopcast.history import tables, writing
from hoopcast.history.connection import Connection
from hoopcast.ratings.players.history import PlayerHistory

_DUE = "SELECT game_id FROM game_plays WHERE lineups_due AND player IS NOT NULL LIMIT %s"
_GAMES_AT_ONCE = 1500


def player_history(connection: Connection, known: Archive, starters: bool = True) -> PlayerHistory:
    """It reads the stored line-ups when it first needs them, so the connection must stay open."""
    return PlayerHistory(known, partial(load, connection), starters)


def load(connection: Connection, after: dt.date, until: dt.date) -> Lineups:
    """Of the finished games later than one day, up to and including another."""
    rebuild_due(connection)
    chosen, days = "WHERE date > %s AND date <= %s AND home_score IS NOT NULL", [after, until]
    theirs = f"WHERE game_id IN (SELECT game_id FROM games {chosen})"
    with connection.transaction():
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        return Lineups(
            tables.select(connection, "games", chosen, days),
            tables.select(connection, "stints", theirs, days).sort("game_id", "start"),
            tables.select(connection, "appearances", theirs, days).sort("game_id", "side", "player"),
        )


def rebuild_due(connection: Connection) -> None:
    """Rebuild the line-ups of games whose plays have changed."""
    while connection.execute(_DUE, [1]).rowcount:
        with writing.sole_writer(connection):
            game_ids = [game_id for (game_id,) in connection.execute(_DUE, [_GAMES_AT_ONCE])]
            rebuilt = Lineups.of(
                tables.select_games(connection, "game_id = ANY(%s)", [game_ids], PLAY_COLUMNS)
            )
            tables.insert(connection, "stints", rebuilt.stints)
            tables.insert(connection, "appearances", rebuilt.appearances)
            connection.execute(
                "UPDATE game_plays SET lineups_due = false WHERE game_id = ANY(%s)", [game_ids]
            )
