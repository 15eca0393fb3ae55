"""Upgrades the games that hoopcast 0.1 stored. Each is checked, and becomes its own first copy."""

from dataclasses import replace

import polars as pl

from hoopcast.history import copies, stored_lineups, stored_tables, writing
from hoopcast.history.connection import Connection, first_column
from hoopcast.tables.game_tables import TEAM_PAIR, GameTables
from hoopcast.tables.verdicts import judge_tables

_WITHOUT_COPIES = "SELECT game_id FROM games WHERE NOT has_copies LIMIT %s"
_GAMES_AT_ONCE = 1500  # a season; it bounds the plays that are in memory


def add_missing_copies(connection: Connection) -> None:
    """Check each game that has no copy, and give it one. The caller is the sole writer."""
    while game_ids := first_column(connection, _WITHOUT_COPIES, [_GAMES_AT_ONCE]):
        _add_copies(connection, game_ids)


def can_add_copies(connection: Connection) -> bool:
    """Tell whether some game has no copy, and the connection may write."""
    allowed = """SELECT WHERE has_table_privilege('game_copies', 'INSERT')
        AND NOT current_setting('transaction_read_only')::boolean"""
    return bool(connection.execute(allowed).rowcount and connection.execute(_WITHOUT_COPIES, [1]).rowcount)


def with_known_dates(connection: Connection, games: pl.DataFrame) -> pl.DataFrame:
    """Date those of `games` that were merged under another provider's id before copies were kept."""
    undated = games.filter(pl.col("date").is_null())["game_id"].to_list()
    rows = connection.execute("SELECT game_id, date FROM other_ids WHERE game_id = ANY(%s)", [undated])
    dates = pl.DataFrame(rows.fetchall(), {"game_id": pl.String, "date": pl.Date}, orient="row")
    return games.update(dates, on="game_id")


def _add_copies(connection: Connection, game_ids: list[str]) -> None:
    # An older hoopcast that is still running may have rewritten a game that had copies.
    outdated = stored_tables.select(connection, "game_copies", "WHERE stored_as = ANY(%s)", [game_ids])
    copies.forget(connection, outdated)
    tables = stored_tables.select_by_id(connection, game_ids)
    first = copies.numbered(connection, copies.from_tables(tables, "upgrade", place=0))
    first = _with_faults(_with_live_finals(connection, first), tables).with_columns(
        stored_as="game_id", gives_plays=pl.col("plays").is_not_null(), gives_players=True
    )
    stored_tables.insert(connection, "game_copies", first)
    box_digests = dict(first.select("game_id", "box_scores").drop_nulls().iter_rows())
    stored_tables.delete(connection, "box_score_copies", "digest", box_digests.values())
    writing.store_box_scores(connection, tables.box_scores, box_digests)
    connection.execute("UPDATE games SET has_copies = true WHERE game_id = ANY(%s)", [game_ids])
    if faulty := first.filter(pl.col("fault").is_not_null())["game_id"].to_list():
        # Plays that fail the check must not rate their players, even where the result stands.
        stored_lineups.outdate(connection, faulty)
        connection.execute("UPDATE game_plays SET lineups_due = false WHERE game_id = ANY(%s)", [faulty])
    if not (wrong := first.filter("set_aside")).is_empty():
        writing.rewrite(connection, wrong, wrong)
        stored_tables.delete(connection, "checked_days", "date", wrong["date"].drop_nulls())


def _with_live_finals(connection: Connection, first: pl.DataFrame) -> pl.DataFrame:
    """Mark as streamed each game that has no box score, and whose final was seen live."""
    rows = connection.execute("SELECT date, array_to_string(teams, ' '), as_of FROM live_finals").fetchall()
    finals = pl.DataFrame(rows, {"date": pl.Date, "teams": pl.String, "as_of": pl.Float64}, orient="row")
    first = first.with_columns(teams=pl.when(~pl.col("official")).then(TEAM_PAIR))
    first = first.update(finals, on=["date", "teams"]).drop("teams")
    return first.with_columns(streamed=pl.col("as_of").is_not_null())


def _with_faults(first: pl.DataFrame, tables: GameTables) -> pl.DataFrame:
    """Give each copy its fault, and set it aside if not even its result can be trusted."""
    # Hoopcast 0.1 took any league's games, so the provider is no proof that an unlisted team is a new one.
    unproven = replace(tables, games=tables.games.with_columns(provider=pl.lit(None, pl.String)))
    verdicts = judge_tables(unproven, tables.league.calendar.today())
    points = tables.box_scores.select("game_id", "team", "pts")
    boxed = tables.games
    for side in ("home", "away"):
        theirs = points.rename({"team": f"{side}_team", "pts": f"{side}_pts"})
        boxed = boxed.join(theirs, on=["game_id", f"{side}_team"], how="left", maintain_order="left")
    # A final from the stream could replace an official result, but not the box score that came with it.
    replaced = (pl.col("home_pts") != pl.col("home_score")) | (pl.col("away_pts") != pl.col("away_score"))
    reason = pl.format(
        "its result, {}-{}, is not its box score's, {}-{}", "away_score", "home_score", "away_pts", "home_pts"
    )
    overwritten = boxed.select(pl.when(replaced).then(reason)).to_series()
    return first.with_columns(
        fault=overwritten.fill_null(verdicts["reason"]),
        set_aside=overwritten.is_not_null() | (verdicts["keeps"] == "nothing"),
    )
