"""Finding the stored copies of games that arrive, and making one game of them."""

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


def misfiled(incoming: pl.DataFrame, stored: pl.DataFrame) -> tuple[list[str], list[str]]:
    """Where an id has two pairs of teams, the incoming and the stored games that are wrong.

    The stored one is right, unless only the incoming one is dated, and so comes from a schedule.
    """
    teams = pl.concat_list("home_team", "away_team").list.sort()
    both = incoming.with_columns(teams=teams).join(stored.with_columns(teams=teams), on="game_id")
    clashes = both.filter(pl.col("teams") != pl.col("teams_right"))
    scheduled = pl.col("date").is_not_null() & pl.col("date_right").is_null()
    return clashes.filter(~scheduled)["game_id"].to_list(), clashes.filter(scheduled)["game_id"].to_list()


def absorb(connection: Connection, incoming: Archive, stored: Archive, kept: Archive) -> int:
    """Replace `stored` by what is `kept` of it, merged with `incoming`. Returns how many games changed."""
    merged = merge([kept, writing.storable(incoming)])
    copies = pl.concat([kept.games, incoming.games])
    renamed = copies.join(merged.games, on="game_id", how="anti").drop_nulls("date")
    connection.execute(
        "INSERT INTO other_ids SELECT * FROM unnest(%s::text[], %s::date[]) ON CONFLICT DO NOTHING",
        [renamed["game_id"].to_list(), renamed["date"].to_list()],
    )
    return writing.rewrite_games(connection, stored, merged)
