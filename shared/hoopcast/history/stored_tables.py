"""Moves the frames of `GameTables` to and from the tables of the same names in Postgres."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice

import polars as pl
from psycopg.abc import Params

from hoopcast.history import play_arrays
from hoopcast.history.connection import Connection, connected_league, first_column
from hoopcast.sources.merge import DESCRIPTIONS
from hoopcast.tables.game_tables import BOX_SCORES, GAMES, LINES, PLAYERS, PLAYS, GameTables
from hoopcast.tables.lineups import APPEARANCES, STINTS

# The parts of a copy that are stored under a digest of their rows.
PARTS = ("plays", "players", "box_scores")
COPY_FLAGS = ("set_aside", "gives_plays", "gives_players")
_ORIGIN = {"copy": pl.Int64(), "source": pl.String(), "place": pl.Int64()}
GAME_COPIES = pl.Schema(
    _ORIGIN
    | {"stored_as": pl.String(), "removed_by": pl.Int32()}
    | DESCRIPTIONS
    | dict.fromkeys(PARTS, pl.Int64())
    | dict.fromkeys(COPY_FLAGS, pl.Boolean())
)

_SCHEMAS = {
    "game_copies": GAME_COPIES,
    "box_score_copies": BOX_SCORES,
    "line_copies": pl.Schema(_ORIGIN | LINES),
    "games": GAMES,
    "box_scores": BOX_SCORES,
    "players": PLAYERS,
    "lines": LINES,
    "stints": STINTS,
    "appearances": APPEARANCES,
}
_GAMES_AT_ONCE = 1000

PACKED = ", ".join(["game_id", "plays", *play_arrays.COLUMNS])


def select_games(
    connection: Connection, condition: str, params: Params, play_columns: Sequence[str]
) -> GameTables:
    """Read the games that meet `condition`, by date. Players come only with plays that name them."""
    games = select(connection, "games", f"WHERE {condition} ORDER BY season, date, game_id", params)
    game_ids = games["game_id"].to_list()
    theirs = "WHERE game_id = ANY(%s) ORDER BY 1, 2"
    details = {"box_scores": select(connection, "box_scores", theirs, [game_ids])}
    if play_columns:
        details["plays"] = select_plays(connection, game_ids, play_columns)
    if "player" in play_columns:
        details["players"] = select(connection, "players", theirs, [game_ids])
    return GameTables(games, **details, league=connected_league(connection))


def select_by_id(
    connection: Connection, game_ids: Sequence[str], play_columns: Sequence[str] = play_arrays.COLUMNS
) -> GameTables:
    """Read these games as `select_games` does, by default with all that is known of their plays."""
    return select_games(connection, "game_id = ANY(%s)", [list(game_ids)], play_columns)


@contextmanager
def snapshot(connection: Connection) -> Iterator[None]:
    """Begin a transaction that sees one state of the history, and can change nothing."""
    with connection.transaction():
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield


def select(connection: Connection, table: str, clauses: str, params: Params | None = None) -> pl.DataFrame:
    """Read a table's rows. They come as one value of CSV, which is several times as fast as row by row."""
    schema = _SCHEMAS[table]
    row = ", ',', ".join(_csv_cell(name, kind) for name, kind in schema.items())
    # An aggregate keeps the order of a sorted subquery, as long as nothing is joined to it.
    statement = f"""COPY (
        SELECT string_agg(concat({row}), chr(10))
        FROM (SELECT {", ".join(schema)} FROM {table} {clauses}) AS chosen
    ) TO STDOUT (FORMAT binary)"""
    with connection.cursor().copy(statement, params) as copy:
        copy.set_types(["bytea"])
        [(text,)] = copy.rows()
    return pl.read_csv(text, schema=schema, has_header=False) if text else schema.to_frame()


def _csv_cell(name: str, kind: pl.DataType) -> str:
    """Give the SQL for a column's CSV cell. A null is empty, and a boolean is `true` rather than `t`."""
    return f"""'"' || replace({name}, '"', '""') || '"'""" if kind == pl.String else f"{name}::text"


def delete(connection: Connection, table: str, column: str, values: Iterable[object]) -> None:
    if values := list(values):
        connection.execute(f"DELETE FROM {table} WHERE {column} = ANY(%s)", [values])


def copy_numbers(connection: Connection, count: int) -> pl.Series:
    """Take rising numbers that no copy has had."""
    numbers = first_column(connection, "SELECT nextval('copy_numbers') FROM generate_series(1, %s)", [count])
    return pl.Series(numbers, dtype=pl.Int64)


def insert(connection: Connection, table: str, rows: pl.DataFrame) -> None:
    if not rows.is_empty():
        statement = f"COPY {table} ({', '.join(rows.columns)}) FROM STDIN (FORMAT csv)"
        with connection.cursor().copy(statement) as copy:
            copy.write(rows.write_csv(include_header=False))


def insert_plays(connection: Connection, plays: pl.DataFrame, spare: Mapping[str, int] | None = None) -> None:
    """Store the plays of games or, given each game's digest as `spare`, plays that no game uses."""
    if not plays.is_empty():
        table = f"spare_plays ({PACKED}, digest)" if spare else f"game_plays ({PACKED})"
        with connection.cursor().copy(f"COPY {table} FROM STDIN (FORMAT binary)") as copy:
            copy.set_types(_packed_types(play_arrays.COLUMNS) + (["bigint"] if spare else []))
            for row in play_arrays.pack(plays):
                copy.write_row((*row, spare[row[0]]) if spare else row)


def select_plays(connection: Connection, game_ids: Sequence[str], columns: Sequence[str]) -> pl.DataFrame:
    """Read these columns of the games' plays, with the games in the order given."""
    statement = f"""COPY (
        SELECT game_id, plays, {", ".join(columns)}
        FROM unnest(%s::text[]) WITH ORDINALITY AS asked (game_id, place) JOIN game_plays USING (game_id)
        ORDER BY place
    ) TO STDOUT (FORMAT binary)"""
    batches = [PLAYS.to_frame().select("game_id", *columns)]
    with connection.cursor().copy(statement, [list(game_ids)]) as copy:
        copy.set_types(_packed_types(columns))
        rows = copy.rows()
        while batch := list(islice(rows, _GAMES_AT_ONCE)):
            batches.append(play_arrays.unpack(batch, columns))
    return pl.concat(batches)


def _packed_types(columns: Sequence[str]) -> list[str]:
    # Called `bytea`, a cell passes through psycopg untouched, whatever its type in the table.
    return ["text", "integer", *["bytea"] * len(columns)]
