"""Stores each injury report once, with the imports that hold it. It stays until the last is undone."""

from dataclasses import dataclass

import polars as pl

from hoopcast.history import stored_tables
from hoopcast.history.connection import Connection, connected_league
from hoopcast.tables.injuries import INJURIES

_COLUMNS = ", ".join(INJURIES)
# Of two versions of one report, that of the later import counts.
_LATEST = """SELECT DISTINCT ON (date, team) * FROM injury_reports
ORDER BY date, team, reported_at DESC, changes[cardinality(changes)] DESC, tip_off, players"""


@dataclass(frozen=True)
class InjuryCoverage:
    """Counts a season's injury reports, and the finished games that have one."""

    season: str
    reports: int  # one is a team's list for a game at one time
    games: int


def store(connection: Connection, reports: pl.DataFrame, change: int | None = None) -> int:
    """Add `reports`, which undoing `change` takes back, and count those that are new."""
    if reports.is_empty():
        return 0
    each = pl.col("players").list.eval(pl.element().struct.json_encode()).list.join(",")
    with connection.transaction():
        connection.execute("CREATE TEMPORARY TABLE arrived_reports (LIKE injury_reports)")
        stored_tables.insert(connection, "arrived_reports", reports.with_columns(players="[" + each + "]"))
        [(new,)] = connection.execute(
            f"""WITH stored AS (
                INSERT INTO injury_reports SELECT DISTINCT {_COLUMNS}, %s::integer[] FROM arrived_reports
                ON CONFLICT (date, team, reported_at, tip_off, complete, md5(players::text))
                DO UPDATE SET changes = injury_reports.changes || excluded.changes
                RETURNING xmax = 0 AS is_new
            ) SELECT count(*) FILTER (WHERE is_new) FROM stored""",
            [None if change is None else [change]],
        )
        connection.execute("DROP TABLE arrived_reports")
    return int(new)


def take_back(connection: Connection, change: int) -> int:
    """Delete the reports that no import but `change` holds, and count them."""
    connection.execute(
        "UPDATE injury_reports SET changes = array_remove(changes, %s) WHERE %s = ANY(changes)",
        [change, change],
    )
    return connection.execute("DELETE FROM injury_reports WHERE changes = '{}'").rowcount


def load(connection: Connection) -> pl.DataFrame:
    """Load the report that counts for each team's game."""
    times = ", ".join(f"(extract(epoch FROM {name}) * 1e6)::int8" for name in ("reported_at", "tip_off"))
    rows = connection.execute(f"SELECT date, team, {times}, complete, players::text FROM ({_LATEST}) AS _")
    as_sent = dict(INJURIES) | {"reported_at": pl.Int64, "tip_off": pl.Int64, "players": pl.String}
    reports = pl.DataFrame(rows.fetchall(), as_sent, orient="row")
    return reports.with_columns(pl.col("players").str.json_decode(INJURIES["players"])).cast(INJURIES)


def coverage(connection: Connection) -> list[InjuryCoverage]:
    calendar = connected_league(connection).calendar
    days = connection.execute(
        """SELECT date, count(*), (
            SELECT count(*) FROM games WHERE games.date = reports.date AND home_score IS NOT NULL
                AND ARRAY[home_team, away_team] && array_agg(reports.team)
        ) FROM injury_reports AS reports GROUP BY date"""
    )
    rows = [(calendar.season_of(day), reports, games) for day, reports, games in days]
    counts = pl.DataFrame(rows, {"season": pl.String, "reports": pl.Int64, "games": pl.Int64}, orient="row")
    return [InjuryCoverage(*row) for row in counts.group_by("season").sum().sort("season").iter_rows()]
