"""Stores regular seasons' schedules. The latest counts, so undoing an import restores the one before."""

import datetime as dt

import polars as pl

from hoopcast.history.connection import Connection
from hoopcast.tables.schedule import SCHEDULE


def store(connection: Connection, schedule: pl.DataFrame, change: int | None = None) -> None:
    """Add each season of `schedule`, in place of any that was stored with the same `change`."""
    with connection.transaction():
        for (season,), games in schedule.group_by("season"):
            connection.execute(
                "DELETE FROM schedules WHERE season = %s AND change IS NOT DISTINCT FROM %s", [season, change]
            )
            connection.execute(
                """INSERT INTO schedules (change, season, dates, home_teams, away_teams, neutral)
                VALUES (%s, %s, %s, %s, %s, %s)""",
                [change, season, *(games[name].to_list() for name in SCHEDULE.names()[1:])],
            )


def load(connection: Connection, season: str) -> pl.DataFrame:
    """Load the season's latest schedule, which is empty if there is none."""
    rows = connection.execute(
        """SELECT season, game.* FROM schedules, unnest(dates, home_teams, away_teams, neutral) AS game
        WHERE id = (SELECT max(id) FROM schedules WHERE season = %s)""",
        [season],
    )
    return pl.DataFrame(rows.fetchall(), SCHEDULE, orient="row")


def stored_within(connection: Connection, season: str, age: dt.timedelta) -> bool:
    recent = "SELECT FROM schedules WHERE season = %s AND stored_at > now() - %s"
    return bool(connection.execute(recent, [season, age]).rowcount)
