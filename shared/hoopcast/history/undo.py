"""Removes games, and undoes an import or a removal. A dry run does the work and rolls it back."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import polars as pl
from psycopg.types.json import Jsonb

from hoopcast.errors import HoopcastError
from hoopcast.history import copies, injuries, stored_lines, stored_lineups, stored_tables, writing
from hoopcast.history.connection import Connection
from hoopcast.history.games import write_lock
from hoopcast.history.scores import delete_scores, restore_scores


@dataclass(frozen=True)
class Change:
    """This is an import, a pull or a removal that can be undone."""

    number: int
    kind: str
    subject: str
    made_at: dt.datetime


@dataclass(frozen=True)
class GameEffect:
    """Tells what becomes of one game. It is shown as it will be or, if it is taken out, as it was."""

    effect: Literal["taken out", "brought back", "changed"]
    game_id: str
    date: dt.date | None
    home_team: str
    away_team: str
    home_score: int | None
    away_score: int | None


@dataclass(frozen=True)
class Effects:
    """Tells what a removal or an undo does."""

    rows: list[GameEffect]
    lines_changed: int = 0
    scores_deleted: int = 0
    scores_restored: int = 0
    injury_reports_deleted: int = 0


def list_changes(connection: Connection) -> list[Change]:
    """List the changes that stand, newest first."""
    rows = connection.execute("SELECT id, kind, subject, made_at FROM changes ORDER BY id DESC")
    return [Change(*row) for row in rows]


def find_change(connection: Connection, number: int | None = None) -> Change:
    """Find the change with this number, or else the latest that a user made."""
    for change in list_changes(connection):
        if change.number == number or (number is None and change.kind != "catch-up"):
            return change
    if number is None:
        raise HoopcastError("there is no import, pull or removal to undo")
    raise HoopcastError(f"there is no change {number} to undo: `hoopcast history log` lists them")


def remove(connection: Connection, game_ids: Sequence[str], *, dry_run: bool = False) -> Effects:
    """Take out the games that go by these ids, with all their copies and scores. Their lines stay."""
    if not game_ids:
        raise HoopcastError("name at least one game to remove")
    with connection.transaction(force_rollback=dry_run), write_lock(connection):
        known = copies.around(connection, "game_id = ANY(%s)", [list(game_ids)])
        named = pl.col("game_id").is_in(game_ids) & pl.col("removed_by").is_null()
        stored_ids = known.filter(named)["stored_as"].drop_nulls()
        leaving = named | pl.col("stored_as").is_in(stored_ids.implode()).fill_null(False)
        scores = _delete_scores_of(connection, known.filter(leaving))
        for game_id in sorted(set(game_ids).difference(known.filter(named)["game_id"])):
            # A game can have been scored and never stored.
            if not (its_scores := delete_scores(connection, [game_id], None, None)):
                raise HoopcastError(f"the history has no game {game_id!r}: nothing was removed")
            scores += its_scores
        [(removal,)] = connection.execute(
            "INSERT INTO changes (kind, subject, scores) VALUES ('removal', %s, %s) RETURNING id",
            [" ".join(game_ids), Jsonb(scores)],
        )
        removed_by = pl.when(leaving).then(pl.lit(removal, pl.Int32)).otherwise("removed_by")
        rewritten = writing.rewrite(connection, known, known.with_columns(removed_by=removed_by))
        stored_lineups.store_due(connection)
        wrongly_stored = known.filter(named, pl.col("fault").is_not_null(), set_aside=True)
        wrongly_stored = wrongly_stored.join(rewritten.before, on="game_id", how="anti")
        rows = _game_effects(known, rewritten) + _shown("taken out", wrongly_stored)
        return Effects(rows, scores_deleted=len(scores))


def undo(connection: Connection, number: int | None = None, *, dry_run: bool = False) -> Effects:
    """Take back a change, by default the latest, and leave the merge of the copies that remain."""
    with connection.transaction(force_rollback=dry_run), write_lock(connection):
        change = find_change(connection, number)
        effects = (_undo_removal if change.kind == "removal" else _undo_import)(connection, change.number)
        connection.execute("DELETE FROM changes WHERE id = %s", [change.number])
        if not dry_run:
            stored_lineups.store_due(connection)
        return effects


def _undo_removal(connection: Connection, removal: int) -> Effects:
    known = copies.around(connection, "removed_by = %s", [removal])
    others = pl.when(pl.col("removed_by") != removal).then("removed_by")
    rewritten = writing.rewrite(connection, known, known.with_columns(removed_by=others))
    [(scores,)] = connection.execute("SELECT scores FROM changes WHERE id = %s", [removal])
    restore_scores(connection, scores)
    return Effects(_game_effects(known, rewritten), scores_restored=len(scores))


def _undo_import(connection: Connection, change: int) -> Effects:
    places = _places_without(connection, change, "game_copies")
    known = copies.around(connection, "copy = ANY(%s)", [places["copy"].to_list()])
    wanted = known.update(places, on="copy", include_nulls=True).drop_nulls("place")
    rewritten = writing.rewrite(connection, known, wanted)
    rows = _game_effects(known, rewritten)
    gone = [row.game_id for row in rows if row.effect == "taken out"]
    scores = _delete_scores_of(connection, known.filter(pl.col("stored_as").is_in(gone)))
    # Ingest looks at those days again, as it may have passed over games that the import had given.
    stored_tables.delete(connection, "checked_days", "date", {row.date for row in rows if row.date})
    lines_changed = stored_lines.move_copies(connection, _places_without(connection, change, "line_copies"))
    reports = injuries.take_back(connection, change)
    return Effects(rows, lines_changed, scores_deleted=len(scores), injury_reports_deleted=reports)


def _places_without(connection: Connection, change: int, table: str) -> pl.DataFrame:
    """List the copies that an import held, each with its place in the first other import that holds it."""
    rows = connection.execute(
        f"""SELECT copy, min(place) FILTER (WHERE change <> %(change)s)
        FROM imported_files, unnest({table}) AS copy GROUP BY copy HAVING bool_or(change = %(change)s)""",
        {"change": change},
    )
    return pl.DataFrame(rows.fetchall(), {"copy": pl.Int64, "place": pl.Int64}, orient="row")


def _delete_scores_of(connection: Connection, leaving: pl.DataFrame) -> list[dict[str, Any]]:
    """Delete the scores that these copies' games have under any of their ids and dates."""
    # A game stored as `ID:DATE` is scored under its feed's own id.
    feed_id = pl.col("game_id").str.strip_suffix(pl.format(":{}", "date")).fill_null(pl.col("game_id"))
    ids = pl.concat([leaving, leaving.with_columns(game_id=feed_id)])
    rows = connection.execute("SELECT DISTINCT game_id, date FROM scores").fetchall()
    scored = pl.DataFrame(rows, {"game_id": pl.String, "date": pl.Date}, orient="row")
    ids = ids.filter(pl.any_horizontal(pl.col(name).is_in(scored[name].implode()) for name in scored.columns))
    return [
        score
        for day, home, away, game_ids in ids.group_by("date", "home_team", "away_team").agg("game_id").rows()
        for score in delete_scores(connection, game_ids, day, (home, away))
    ]


def _game_effects(known: pl.DataFrame, rewritten: writing.Rewritten) -> list[GameEffect]:
    """Say what became of each game. One that keeps any of its copies has only changed, whatever its id."""
    staying = known.drop_nulls("stored_as").join(rewritten.copies.drop_nulls("stored_as"), on="copy")
    game_id = pl.col("game_id")
    stays = game_id.is_in([*staying["stored_as"], *rewritten.after["game_id"]])
    was_there = game_id.is_in([*staying["stored_as_right"], *rewritten.before["game_id"]])
    return [
        *_shown("taken out", rewritten.before.remove(stays)),
        *_shown("brought back", rewritten.after.remove(was_there)),
        *_shown("changed", rewritten.after.filter(was_there, game_id.is_in(list(rewritten.changed)))),
    ]


def _shown(effect: Literal["taken out", "brought back", "changed"], games: pl.DataFrame) -> list[GameEffect]:
    facts = games.select("game_id", "date", "home_team", "away_team", "home_score", "away_score")
    return [GameEffect(effect, *row) for row in facts.iter_rows()]
