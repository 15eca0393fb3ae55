"""Finding the stored copies of games that arrive, and making one game of them."""

from collections.abc import Sequence

import polars as pl

from hoopcast.game.archive import Archive
from hoopcast.history import packing, tables, writing
from hoopcast.history.connection import Connection
from hoopcast.sources.merge import merge

_SAME_GAME = """game_id IN (
    WITH given AS (
        SELECT * FROM unnest(%s::text[], %s::text[], %s::date[], %s::text[], %s::text[], %s::int[], %s::int[])
            AS given (game_id, season, date, home_team, away_team, home_score, away_score)
    )
    SELECT game_id FROM given
    UNION ALL
    SELECT games.game_id FROM given JOIN games USING (date)
    WHERE least(games.home_team, games.away_team) = least(given.home_team, given.away_team)
        AND greatest(games.home_team, games.away_team) = greatest(given.home_team, given.away_team)
    UNION ALL
    SELECT games.game_id FROM given JOIN games USING (season, home_team, away_team, home_score, away_score)
    WHERE games.date IS NULL OR given.date IS NULL
)"""


def with_known_dates(connection: Connection, games: pl.DataFrame) -> pl.DataFrame:
    """Date those of `games` that are stored under another provider's id."""
    undated = games.filter(pl.col("date").is_null())["game_id"].to_list()
    rows = connection.execute("SELECT game_id, date FROM other_ids WHERE game_id = ANY(%s)", [undated])
    dates = pl.DataFrame(rows.fetchall(), {"game_id": pl.String, "date": pl.Date}, orient="row")
    return games.update(dates, on="game_id")


def stored_copies(connection: Connection, games: pl.DataFrame) -> Archive:
    """The stored games that share with one of `games` its id, its date and teams or, undated, its result."""
    given = games.select("game_id", "season", "date", "home_team", "away_team", "home_score", "away_score")
    return tables.select_games(
        connection, _SAME_GAME, [column.to_list() for column in given], packing.COLUMNS
    )


def absorb(connection: Connection, stored: Archive, copies: Sequence[Archive]) -> int:
    """Replace the games `stored` by the merger of `copies`. Returns how many are new or changed."""
    merged = merge(copies)
    renamed = pl.concat(copy.games for copy in copies).join(merged.games, on="game_id", how="anti")
    connection.execute(
        "INSERT INTO other_ids SELECT * FROM unnest(%s::text[], %s::date[]) ON CONFLICT DO NOTHING",
        [column.to_list() for column in renamed.select("game_id", "date").drop_nulls()],
    )
    return writing.rewrite_games(connection, stored, merged)
