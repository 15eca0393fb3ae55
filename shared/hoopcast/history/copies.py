"""Finds and keeps each game's copies, which are what one file or feed said of it, as `GAME_COPIES`."""

from collections.abc import Sequence

import polars as pl
from psycopg.abc import Params

from hoopcast.history import stored_tables
from hoopcast.history.connection import Connection, first_column
from hoopcast.history.stored_tables import GAME_COPIES, PARTS
from hoopcast.sources.merge import SCORE, describe
from hoopcast.tables.game_tables import TEAM_PAIR, GameTables

# The copies that are merged. The others are kept only so that they can be listed or brought back.
IN_USE = pl.col("removed_by").is_null() & ~pl.col("set_aside")

_NO_COPIES = GAME_COPIES.to_frame()
_KEYS = ("game_id", "season", "date", "home_team", "away_team", "home_score", "away_score")
# OFFSET 0 keeps each look-up on its index, though the table has grown since it was last analysed.
_SHARING_A_KEY = f"""SELECT copy, {", ".join(_KEYS)} FROM game_copies WHERE copy = ANY(ARRAY(
    SELECT found.copy
    FROM unnest(%s::text[], %s::text[], %s::date[], %s::text[], %s::text[], %s::int2[], %s::int2[])
        AS given (game_id, season, date, home_team, away_team, home_score, away_score),
    LATERAL (
        SELECT copy FROM game_copies WHERE game_id = given.game_id
        UNION ALL
        SELECT copy FROM game_copies WHERE date = given.date
            AND ARRAY[home_team, away_team] @> ARRAY[given.home_team, given.away_team]
        UNION ALL
        SELECT copy FROM game_copies WHERE (season, home_team, away_team, home_score, away_score)
            = (given.season, given.home_team, given.away_team, given.home_score, given.away_score)
        OFFSET 0
    ) AS found
))"""


def from_tables(tables: GameTables, source: str, place: int, **more: object) -> pl.DataFrame:
    """Describe each game as a copy. `more` sets other columns, and without it `copy` is null."""
    copies = describe(tables).lazy()
    for part in PARTS:
        if not (rows := getattr(tables, part)).is_empty():
            # A sum of running sums depends on the order of the rows, which matters only for plays.
            hashes = pl.col(part).cum_sum() if part == "plays" else pl.col(part)
            digests = pl.LazyFrame({"game_id": rows["game_id"], part: rows.hash_rows()})
            digests = digests.group_by("game_id").agg(hashes.sum().reinterpret(signed=True))
            copies = copies.join(digests, on="game_id", how="left", maintain_order="left")
    values = dict.fromkeys(stored_tables.COPY_FLAGS, False) | {"source": source, "place": place} | more
    copies = copies.with_columns(
        pl.lit(value, GAME_COPIES[name]).alias(name) for name, value in values.items()
    )
    return copies.match_to_schema(GAME_COPIES, missing_columns="insert").collect()


def numbered(connection: Connection, copies: pl.DataFrame) -> pl.DataFrame:
    """Give each copy a new number."""
    return copies.with_columns(copy=stored_tables.copy_numbers(connection, copies.height))


def around(connection: Connection, condition: str, params: Params) -> pl.DataFrame:
    """Find the copies that meet `condition`, and all that are `related` to them."""
    return related(connection, stored_tables.select(connection, "game_copies", f"WHERE {condition}", params))


def related(connection: Connection, games: pl.DataFrame) -> pl.DataFrame:
    """Find every copy that a chain of shared ids, match-ups or results links to `games`, and so may merge."""
    found: dict[int, tuple[object, ...]] = {}
    asked = unasked = set(zip(*(games[name] for name in _KEYS), strict=True))
    while unasked:
        rows = connection.execute(_SHARING_A_KEY, [list(keys) for keys in zip(*unasked, strict=True)])
        found |= {row[0]: row[1:] for row in rows}
        unasked = set(found.values()) - asked
        asked |= unasked
    if not found:
        return _NO_COPIES
    copies = stored_tables.select(connection, "game_copies", "WHERE copy = ANY(%s)", [list(found)])
    return _without_deleted_games(connection, copies)


def split_repeats(
    known: pl.DataFrame, arrived: pl.DataFrame, subject: Sequence[str | pl.Expr], same: Sequence[str]
) -> tuple[list[int], pl.DataFrame]:
    """Give the numbers of the known copies that were only repeated, and the arrivals that are new.

    An arrival repeats the latest copy of its `subject`, a game or a line, if the columns `same` agree.
    """
    latest = known.filter(pl.col("place") == pl.col("place").max().over(*subject))
    return (
        latest.join(arrived, on=same, how="semi", nulls_equal=True)["copy"].to_list(),
        arrived.join(latest, on=same, how="anti", nulls_equal=True),
    )


def kept_out_if_removed(known: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Mark as removed the `new` copies of a removed game, unless an import has brought it back.

    Under another id, a game with another result is kept: what was removed may have been a false final.
    """
    if known["removed_by"].is_null().all():
        return new
    matchup = pl.format("{} {}", "date", TEAM_PAIR)
    standing = known.drop_nulls("stored_as")
    removed = known.drop_nulls("removed_by").filter(
        ~pl.col("game_id").is_in(standing["game_id"].implode()),
        ~matchup.is_in(standing.select(matchup).to_series().implode()).fill_null(False),
    )
    result = pl.format("{} {}", matchup, SCORE)
    for theirs, ours in [
        (pl.col("game_id"),) * 2,
        (result, result),
        (matchup, pl.when(SCORE.is_null()).then(matchup)),
    ]:
        removals = dict(removed.select(theirs.alias("key"), "removed_by").drop_nulls().iter_rows())
        found = ours.replace_strict(removals, default=None, return_dtype=pl.Int32)
        new = new.with_columns(pl.col("removed_by").fill_null(found))
    return new


def forget(connection: Connection, copies: pl.DataFrame) -> None:
    """Delete all the copies of some games, with their spare parts, and leave `games` as it is."""
    stored_tables.delete(connection, "game_copies", "copy", copies["copy"])
    for part, table in zip(PARTS, ["spare_plays", "spare_players", "box_score_copies"], strict=True):
        if digests := copies[part].drop_nulls().to_list():
            connection.execute(
                f"""DELETE FROM {table} WHERE digest IN (
                    SELECT unnest(%s::int8[]) EXCEPT SELECT {part} FROM game_copies)""",
                [digests],
            )


def _without_deleted_games(connection: Connection, copies: pl.DataFrame) -> pl.DataFrame:
    """Forget each game that someone deleted with SQL, so that its files can bring it back."""
    gone = "SELECT id FROM unnest(%s::text[]) AS id WHERE NOT EXISTS (SELECT FROM games WHERE game_id = id)"
    if not (deleted := first_column(connection, gone, [copies["stored_as"].drop_nulls().unique().to_list()])):
        return copies
    forget(connection, copies.filter(pl.col("stored_as").is_in(deleted)))
    return copies.remove(pl.col("stored_as").is_in(deleted))
