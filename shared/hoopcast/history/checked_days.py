"""Records which days the history has in full, so that ingest fetches only the results that were missed."""

import datetime as dt

from hoopcast.history.connection import Connection, first_column


def checked_days(connection: Connection) -> set[dt.date]:
    return set(first_column(connection, "SELECT date FROM checked_days"))


def mark_checked(connection: Connection, day: dt.date) -> None:
    connection.execute("INSERT INTO checked_days VALUES (%s) ON CONFLICT DO NOTHING", [day])


def whole_results(connection: Connection, day: dt.date) -> list[dict[str, int]]:
    """Give each team's points, for those of the day's games that are stored with plays and a box score."""
    rows = connection.execute(
        """SELECT home_team, home_score, away_team, away_score FROM games
        WHERE date = %s
            AND game_id IN (SELECT game_id FROM game_plays)
            AND game_id IN (SELECT game_id FROM box_scores)""",
        [day],
    )
    return [{home: home_score, away: away_score} for home, home_score, away, away_score in rows]
