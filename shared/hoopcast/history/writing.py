"""Makes the stored games the merge of their copies, and writes only the rows that differ."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress

import polars as pl

from hoopcast.history import play_arrays, stored_lineups, stored_tables
from hoopcast.history.connection import Connection
from hoopcast.history.copies import IN_USE
from hoopcast.sources.merge import MergePlan, choose, under_kept_ids, warn_of_wrong_teams
from hoopcast.tables.game_tables import GAMES, PLAYERS, GameTables

# Each part has a table for the copies that games use, a table for the rest, and the same columns in both.
_TABLES = {
    "plays": ("game_plays", "spare_plays", stored_tables.PACKED),
    "players": ("players", "spare_players", ", ".join(PLAYERS)),
}
_NOTHING = GameTables()
_OF_NO_GAME = IN_USE & pl.col("stored_as").is_null()


@dataclass(frozen=True)
class Rewritten:
    """Holds some stored games before and after a change of their copies."""

    before: pl.DataFrame
    after: pl.DataFrame
    copies: pl.DataFrame
    changed: set[str]  # the games of `after` that are new, or differ in any part
    moved: set[str]  # the games whose plays or players differ


def storable(tables: GameTables) -> GameTables:
    """Put spaces for NUL, which Postgres refuses in text, and for newlines, which separate packed plays."""
    cleaned = pl.col("^(id|text|name)$").str.replace_all("[\n\0]", " ")
    return replace(
        tables,
        **{name: table.with_columns(cleaned) for name, table in vars(tables).items() if table.height},
    )


def rewrite(
    connection: Connection, known: pl.DataFrame, wanted: pl.DataFrame, arrived: GameTables = _NOTHING
) -> Rewritten:
    """Replace the copies `known` by `wanted`, and their games by the merge of those.

    The caller is the sole writer. `known` holds every related copy, and `arrived` the parts of new ones.
    """
    plan = choose(wanted.filter(IN_USE))
    wanted = wanted.with_columns(
        stored_as=pl.col("copy").replace_strict(*plan.members, default=None, return_dtype=pl.String),
        **{f"gives_{part}": pl.col("copy").is_in(plan.games[part].implode()) for part in _TABLES},
    )
    if plan.members.height < wanted.height:
        warn_of_wrong_teams(wanted.filter(_OF_NO_GAME).join(known.filter(_OF_NO_GAME), on="copy", how="anti"))
    _replace_rows(connection, "game_copies", "copy", known, wanted)

    stored_ids = known["stored_as"].drop_nulls().unique().to_list()
    stored = stored_tables.select_by_id(connection, stored_ids, ()) if stored_ids else _NOTHING
    games = plan.games.select(GAMES.names())
    changed = _replace_rows(connection, "games", "game_id", stored.games, games, has_copies=True)
    if wanted["boxed"].any() or known["boxed"].any():
        box_scores = _box_scores(connection, known, wanted, arrived, plan)
        changed |= _replace_rows(connection, "box_scores", "game_id", stored.box_scores, box_scores)
    # Parts move between tables as they came, so any whose sides were swapped are first swapped back.
    was_swapped, swapped = _swapped(known, stored.games), _swapped(wanted, games)
    moved = _swap_sides(connection, was_swapped.items() - swapped.items())
    moved |= {game_id for part in _TABLES for game_id in _move_part(connection, part, known, wanted, arrived)}
    moved |= _swap_sides(connection, swapped.items() - was_swapped.items())
    stored_lineups.outdate(connection, list(moved.intersection(stored_ids)))
    return Rewritten(stored.games, games, wanted, (changed | moved).intersection(games["game_id"]), moved)


def _replace_rows(
    connection: Connection, table: str, key: str, before: pl.DataFrame, after: pl.DataFrame, **more: bool
) -> set[str]:
    """Rewrite the rows of each `key` that differs, and return those keys."""
    if before.is_empty():
        differing = after[key]
    else:
        both = pl.concat([before, after])
        differing = both[key].filter(both.is_unique()).unique()
        stored_tables.delete(connection, table, key, differing)
        after = after.filter(pl.col(key).is_in(differing.implode()))
    stored_tables.insert(connection, table, after.with_columns(**more))
    return set(differing)


def _swapped(copies: pl.DataFrame, games: pl.DataFrame) -> dict[str, tuple[int | None, ...]]:
    """Find the games whose plays or players are stored with sides swapped, and give those parts' digests."""
    home_teams = dict(zip(games["game_id"], games["home_team"], strict=True))
    swapped: dict[str, tuple[int | None, ...]] = {}
    for part in _TABLES:
        rows = zip(copies["game_id"], copies["home_team"], copies[part], copies[f"gives_{part}"], strict=True)
        for game_id, home_team, digest, gives in rows:
            if gives and home_team != home_teams.get(game_id):
                swapped[game_id] = (*swapped.get(game_id, ()), digest)
    return swapped


def _swap_sides(connection: Connection, games: Iterable[tuple[str, object]]) -> set[str]:
    """Exchange home and away in the stored plays and players of these games, and return their ids."""
    if game_ids := [game_id for game_id, _ in games]:
        swapped = GameTables(
            plays=stored_tables.select_plays(connection, game_ids, play_arrays.COLUMNS),
            players=stored_tables.select(connection, "players", "WHERE game_id = ANY(%s)", [game_ids]),
        ).with_sides_swapped(pl.Series(game_ids))
        stored_tables.delete(connection, "game_plays", "game_id", game_ids)
        stored_tables.delete(connection, "players", "game_id", game_ids)
        stored_tables.insert_plays(connection, swapped.plays)
        stored_tables.insert(connection, "players", swapped.players)
    return set(game_ids)


def _digests(copies: pl.DataFrame, part: str, given_only: bool = False) -> dict[int, str]:
    """Map each digest of this part to its game's id."""
    rows = zip(copies[part], copies["game_id"], strict=True)
    chosen = compress(rows, copies[f"gives_{part}"]) if given_only else rows
    return {digest: game_id for digest, game_id in chosen if digest is not None}


def _rows_of(table: pl.DataFrame, game_ids: list[str]) -> pl.DataFrame:
    return table.filter(pl.col("game_id").is_in(game_ids)) if game_ids else table.clear()


def _with_digests(table: pl.DataFrame, digests: dict[str, int]) -> pl.DataFrame:
    rows = _rows_of(table, list(digests))
    return rows.with_columns(digest=pl.col("game_id").replace_strict(digests, return_dtype=pl.Int64))


def _move_part(
    connection: Connection, part: str, known: pl.DataFrame, wanted: pl.DataFrame, arrived: GameTables
) -> set[str]:
    """Put the chosen plays or players in their table and the rest in the spare one, and name their games."""
    table, spare, columns = _TABLES[part]
    held, needed = _digests(known, part), _digests(wanted, part)
    was_used, used = _digests(known, part, given_only=True), _digests(wanted, part, given_only=True)
    leaving, entering = was_used.keys() - used, used.keys() - was_used

    if kept := list(leaving & needed.keys()):
        connection.execute(
            f"""INSERT INTO {spare} (digest, {columns}) SELECT digest, {columns}
            FROM unnest(%s::int8[], %s::text[]) AS kept (digest, game_id) JOIN {table} USING (game_id)""",
            [kept, [held[digest] for digest in kept]],
        )
    stored_tables.delete(connection, table, "game_id", (held[digest] for digest in leaving))
    if returning := list(entering & held.keys()):
        connection.execute(
            f"INSERT INTO {table} ({columns}) SELECT {columns} FROM {spare} WHERE digest = ANY(%s)",
            [returning],
        )
    stored_tables.delete(connection, spare, "digest", [*returning, *held.keys() - needed])

    rows = getattr(arrived, part)
    new_rows = _rows_of(rows, [needed[digest] for digest in entering - held.keys()])
    new_spares = {needed[digest]: digest for digest in needed.keys() - held - used.keys()}
    if part == "plays":
        stored_tables.insert_plays(connection, new_rows)
        stored_tables.insert_plays(connection, _rows_of(rows, list(new_spares)), new_spares)
    else:
        stored_tables.insert(connection, table, new_rows)
        if new_spares:
            stored_tables.insert(connection, spare, _with_digests(rows, new_spares))
    return {held[digest] for digest in leaving} | {needed[digest] for digest in entering}


def store_box_scores(connection: Connection, box_scores: pl.DataFrame, digests: dict[str, int]) -> None:
    """Keep these games' box scores as they came, under each game's digest."""
    if digests:
        stored_tables.insert(connection, "box_score_copies", _with_digests(box_scores, digests))


def _box_scores(
    connection: Connection, known: pl.DataFrame, wanted: pl.DataFrame, arrived: GameTables, plan: MergePlan
) -> pl.DataFrame:
    """Keep the box score of every copy, and return those of the merged games."""
    held, needed = _digests(known, "box_scores"), _digests(wanted, "box_scores")
    stored_tables.delete(connection, "box_score_copies", "digest", held.keys() - needed)
    new = {needed[digest]: digest for digest in needed.keys() - held}
    store_box_scores(connection, arrived.box_scores, new)
    givers = wanted.filter(pl.col("copy").is_in(plan.games["box_scores"].implode()))
    digests = list(_digests(givers, "box_scores"))
    chosen = stored_tables.select(connection, "box_score_copies", "WHERE digest = ANY(%s)", [digests])
    return under_kept_ids(chosen, wanted, plan)
