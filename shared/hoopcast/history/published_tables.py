"""Reads what the runs published of real games as tables for an export, some games at a time."""

import datetime as dt
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl
from psycopg.postgres import types

from hoopcast.history.connection import Connection, connected_league, first_column

_GAMES_AT_ONCE = 50
_TYPES = {
    types[name].oid: kind
    for name, kind in {
        "int2": pl.Int16(),
        "int4": pl.Int32(),
        "int8": pl.Int64(),
        "float8": pl.Float64(),
        "date": pl.Date(),
    }.items()
}
_READ_AS_TEXT = {
    types["bool"].oid: lambda column: column == "t",
    types["timestamptz"].oid: lambda column: column.str.to_datetime(
        "%F %T%.f%#z", time_unit="us", time_zone="UTC"
    ),
}

_WANTED = """game.season = ANY(%(seasons)s) AND (%(since)s::date IS NULL OR game.date >= %(since)s)
    AND NOT EXISTS (
        SELECT FROM run_games WHERE (run, game_id, origin) = (game.run, game.game_id, 'simulated')
    ) AND NOT EXISTS (
        SELECT FROM game_copies WHERE game_id = game.game_id
        HAVING count(removed_by) > 0 AND count(stored_as) = 0
    )"""
# The history may keep the game under another feed's id.
_STORED_ID = """(
    SELECT stored_as FROM game_copies WHERE game_id IN (game.game_id, game.game_id || ':' || game.date)
        AND stored_as IS NOT NULL ORDER BY date = game.date DESC NULLS LAST LIMIT 1
) AS stored_game_id"""
_EVALUATIONS = f"""SELECT run, game_id, {_STORED_ID}, origin, date, stage, home_team, away_team,
        (evaluation ->> 'home_score')::int2 AS home_score, (evaluation ->> 'away_score')::int2 AS away_score,
        run_evaluations.seq, joined_late, evaluation ->> 'not_scored' AS not_scored, excitement, comeback,
        evaluation -> 'biggest_plays' AS biggest_plays, evaluation -> 'scores' AS scores,
        (evaluation ->> 'evaluated_at')::timestamptz AS evaluated_at
    FROM run_games AS game JOIN run_evaluations ON run_game = id WHERE id = ANY(%(ids)s) ORDER BY date, id"""
_UPDATES = f"""WITH asked AS MATERIALIZED (
        SELECT id, run, game_id, {_STORED_ID} FROM run_games AS game WHERE id = ANY(%(ids)s)
    ) SELECT stored_game_id, predictions.*, round((1 - p_home)::numeric, 5)::float8 AS p_away
    FROM asked JOIN predictions USING (run, game_id) ORDER BY date, id, seq"""


def scores(connection: Connection, seasons: Sequence[str], since: dt.date | None) -> Iterator[pl.DataFrame]:
    """Yield each model's score in each game."""
    query = f"""SELECT run, game_id, {_STORED_ID}, date, season, model, version, brier, log_loss,
        default_brier, trained_on_game
    FROM scores AS game WHERE {_WANTED} ORDER BY date, game_id, run, model"""
    for batch in [[season] for season in seasons] or [[]]:
        yield _frame(connection, query, {"seasons": batch, "since": since})


def evaluations(
    connection: Connection, seasons: Sequence[str], since: dt.date | None
) -> Iterator[pl.DataFrame]:
    """Yield each game's latest evaluation, with its lists as JSON."""
    return _by_game(connection, _EVALUATIONS, seasons, since)


def updates(connection: Connection, seasons: Sequence[str], since: dt.date | None) -> Iterator[pl.DataFrame]:
    """Yield every update but the heartbeats, as the view `predictions` has them."""
    return _by_game(connection, _UPDATES, seasons, since)


def _by_game(
    connection: Connection, query: str, seasons: Sequence[str], since: dt.date | None
) -> Iterator[pl.DataFrame]:
    wanted = f"SELECT id FROM run_games AS game WHERE {_WANTED} ORDER BY date, id"
    ids = first_column(connection, wanted, {"seasons": list(seasons), "since": since})
    for start in range(0, max(len(ids), 1), _GAMES_AT_ONCE):
        frame = _frame(connection, query, {"ids": ids[start : start + _GAMES_AT_ONCE]})
        yield frame.with_columns(league=pl.lit(connected_league(connection).name))


def _frame(connection: Connection, query: str, params: dict[str, Any]) -> pl.DataFrame:
    """Read a query's rows with the types that Postgres gives its columns. JSON stays text."""
    columns = connection.execute(f"{query} LIMIT 0", params).description or []
    with connection.cursor().copy(f"COPY ({query}) TO STDOUT (FORMAT csv, HEADER)", params) as copy:
        schema = {column.name: _TYPES.get(column.type_code, pl.String()) for column in columns}
        frame = pl.read_csv(b"".join(copy), schema=schema)
    return frame.with_columns(
        read(pl.col(column.name)) for column in columns if (read := _READ_AS_TEXT.get(column.type_code))
    )
