"""Stores other people's forecasts as they arrive. Storing one twice, or out of order, changes nothing."""

import datetime as dt

from msgspec.structs import asdict

from hoopcast.errors import HoopcastError
from hoopcast.history.connection import Connection, first_column, lock
from hoopcast.history.predictions import RunGame
from hoopcast.history.published import run_game
from hoopcast.messages.outside import (
    MAX_FORECASTS,
    MAX_SOURCES,
    Published,
    ReceivedForecast,
    SourceCurve,
    source_curves,
)

SOURCE_IDLE_DAYS = 30  # after which a source gives up its place


def store(connection: Connection, forecast: ReceivedForecast) -> None:
    """Store a forecast in the caller's transaction, or raise `HoopcastError` if it is past a limit."""
    _admit_source(connection, forecast)
    row = asdict(forecast)
    [(others,)] = connection.execute(
        """SELECT count(*) FROM outside_forecasts
        WHERE (run, game_id, source) = (%(run)s, %(game_id)s, %(source)s) AND made_at <> %(made_at)s""",
        row,
    )
    if others >= MAX_FORECASTS:
        raise HoopcastError(f"{forecast.source} has reached the limit of {MAX_FORECASTS:,} forecasts a game")
    connection.execute(
        """INSERT INTO outside_forecasts AS known VALUES
            (%(arrived_at)s, %(offset)s, %(run)s, %(game_id)s, %(source)s, %(made_at)s, %(p_home)s)
        ON CONFLICT (run, game_id, source, made_at) DO UPDATE
        SET (arrived_at, "offset", p_home) = (excluded.arrived_at, excluded."offset", excluded.p_home)
        WHERE (excluded.arrived_at, excluded."offset") < (known.arrived_at, known."offset")""",
        row,
    )


def sources(connection: Connection) -> list[str]:
    """List the sources that hold a place, of which there are at most `MAX_SOURCES`."""
    return first_column(connection, "SELECT source FROM outside_sources ORDER BY source")


def received(connection: Connection, game: RunGame) -> list[ReceivedForecast]:
    """Give every source's forecasts for a game."""
    rows = connection.execute(
        "SELECT * FROM outside_forecasts WHERE run = %s AND game_id = %s", [game.run, game.game_id]
    )
    return [ReceivedForecast(*row) for row in rows]


def published(connection: Connection, game: RunGame) -> list[Published]:
    """Give the game's updates in order, to put other forecasts beside."""
    columns = ", ".join(Published.__struct_fields__)
    rows = connection.execute(
        f"SELECT {columns} FROM run_updates WHERE run_game = %s ORDER BY seq", [game.id]
    )
    return [Published(*row) for row in rows]


def stored_curves(connection: Connection, run: str, game_id: str) -> list[SourceCurve]:
    """Give the curves of the feed and of each source, for a game that went through the stream."""
    game = run_game(connection, run, game_id)
    return (
        source_curves(published(connection, game), received(connection, game), game.provider) if game else []
    )


def _admit_source(connection: Connection, forecast: ReceivedForecast) -> None:
    source, arrived_at = forecast.source, forecast.arrived_at
    renewal = "UPDATE outside_sources SET last_arrived_at = greatest(last_arrived_at, %s) WHERE source = %s"
    if connection.execute(renewal, [arrived_at, source]).rowcount:
        return
    # Two evaluators may want the last place.
    lock(connection, "outside sources")
    idle_since = arrived_at - dt.timedelta(SOURCE_IDLE_DAYS)
    connection.execute("DELETE FROM outside_sources WHERE last_arrived_at < %s", [idle_since])
    if len({source, *sources(connection)}) > MAX_SOURCES:
        raise HoopcastError(
            f"no place for the source {source!r}: the limit is {MAX_SOURCES} in {SOURCE_IDLE_DAYS} days"
        )
    connection.execute(
        "INSERT INTO outside_sources VALUES (%s, %s) ON CONFLICT DO NOTHING", [source, arrived_at]
    )
