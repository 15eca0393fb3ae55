"""Stores each game's prior, so that no reader has to rate the seasons before it."""

import datetime as dt
from collections.abc import Callable
from dataclasses import replace

import msgspec
import polars as pl

from hoopcast.game.prior import Prior
from hoopcast.history import games, stored_tables
from hoopcast.history.connection import Connection, first_column
from hoopcast.history.season_cache import SeasonCache
from hoopcast.history.stored_lineups import load_player_rater
from hoopcast.rating.cache import code_digest
from hoopcast.rating.priors import fill_cache, priors_for, priors_from_table
from hoopcast.tables.game_tables import GameTables

_COLUMNS = pl.Schema(
    {"source": pl.String(), "as_of": pl.Datetime("us", "UTC")}
    | dict.fromkeys(
        ["expected_margin", "net_pie", "expected_total", "line_margin", "line_total"], pl.Float64()
    )
)
# A prior rests on the code, and on every game, line, injury report and checked day up to its own date.
_STALE = """WITH
    facts (date, fact) AS (
        SELECT date, games::text FROM games WHERE home_score IS NOT NULL
        UNION ALL SELECT date, lines::text FROM lines
        UNION ALL SELECT date, (team, reported_at AT TIME ZONE 'UTC', complete, players)::text
        FROM injury_reports
        UNION ALL SELECT date, date::text FROM checked_days
        UNION ALL SELECT games.date, (plays, players, box_scores, gives_plays, gives_players)::text
        FROM game_copies JOIN games ON games.game_id = stored_as
    ),
    days AS (
        SELECT date, hashtext(%s) + sum(sum(hashtextextended(fact, 0))) OVER (ORDER BY date) AS basis
        FROM facts GROUP BY date
    )
SELECT game_id, days.basis FROM games JOIN game_plays USING (game_id)
    JOIN days ON coalesce(days.date, 'infinity') = coalesce(games.date, 'infinity')
    LEFT JOIN game_priors AS stored USING (game_id)
WHERE games.home_score IS NOT NULL AND stored.basis IS DISTINCT FROM days.basis"""
# Finding the stale priors reads the whole history, so a reader trusts those that no write has put in doubt.
_TRUSTED = """prior IS NOT NULL
    AND (coalesce(date, 'infinity') < (SELECT min(date) FROM prior_invalidations)) IS NOT FALSE"""

_decode = msgspec.json.Decoder(Prior).decode
_untrusted = SeasonCache[dict[str, Prior]]()


def find_stale(connection: Connection) -> dict[str, object]:
    """Give the games whose priors are missing or outdated, each with the digest of what it now rests on."""
    return dict(connection.execute(_STALE, [str(code_digest())]).fetchall())


def refresh(connection: Connection, on_rating: Callable[[int], object] = lambda _: None) -> int:
    """Store the priors that are missing or that a change has outdated, and return how many there were.

    Their ratings are stored too, even where a line is the prior, so that no later command has to wait.
    """
    # No lock is held while rating. A write that comes meanwhile keeps its invalidation.
    priors, invalidations = {}, first_column(connection, "SELECT id FROM prior_invalidations")
    if stale := find_stale(connection):
        on_rating(len(stale))
        priors = _compute(connection, list(stale), fills_cache=True)
    with games.write_lock(connection):
        connection.execute(
            """DELETE FROM game_priors WHERE game_id IN (SELECT unnest(%s::text[]))
            OR NOT EXISTS (SELECT FROM game_plays WHERE game_plays.game_id = game_priors.game_id)""",
            [list(priors)],
        )
        rows = [(key, str(stale[key]), msgspec.json.encode(prior).decode()) for key, prior in priors.items()]
        stored_tables.insert(
            connection, "game_priors", pl.DataFrame(rows, ["game_id", "basis", "prior"], orient="row")
        )
        stored_tables.delete(connection, "prior_invalidations", "id", invalidations)
    return len(priors)


def load(connection: Connection, game_ids: list[str]) -> dict[str, Prior]:
    """Give the priors of these finished games. One that is missing or outdated is worked out."""
    priors = _stored(connection, game_ids, _TRUSTED)
    if missing := [game_id for game_id in game_ids if game_id not in priors]:
        seasons = "SELECT DISTINCT season FROM games WHERE game_id = ANY(%s)"
        for season in first_column(connection, seasons, [missing]):
            priors = _untrusted_in(connection, season) | priors
    return {game_id: priors[game_id] for game_id in game_ids if game_id in priors}


def with_stored_priors(connection: Connection, tables: GameTables) -> GameTables:
    """Keep the games of `tables` that have plays, and give each the columns of its prior."""
    played = tables.games.filter(tables.has_plays())
    return with_prior_columns(replace(tables, games=played), load(connection, played["game_id"].to_list()))


def with_prior_columns(tables: GameTables, priors: dict[str, Prior]) -> GameTables:
    """Put each game's prior beside it, as `probabilities` needs it."""
    theirs = [priors[game_id] for game_id in tables.games["game_id"]]
    columns = pl.DataFrame({name: [getattr(prior, name) for prior in theirs] for name in _COLUMNS}, _COLUMNS)
    return replace(tables, games=tables.games.hstack(columns))


def _stored(connection: Connection, game_ids: list[str], condition: str = "true") -> dict[str, Prior]:
    query = f"""SELECT game_id, prior::text FROM game_priors JOIN games USING (game_id)
    WHERE game_id = ANY(%s) AND {condition}"""
    return {game_id: _decode(prior) for game_id, prior in connection.execute(query, [game_ids])}


def _untrusted_in(connection: Connection, season: str | None) -> dict[str, Prior]:
    """Give all of a season's priors that are missing or in doubt. They cost little more than one."""
    query = f"""SELECT game_id FROM games LEFT JOIN game_priors USING (game_id)
    WHERE season IS NOT DISTINCT FROM %s AND NOT ({_TRUSTED}) ORDER BY game_id"""
    game_ids = first_column(connection, query, [season])

    def check_or_compute() -> dict[str, Prior]:
        current = _stored(connection, list(set(game_ids).difference(find_stale(connection))))
        lacking = [game_id for game_id in game_ids if game_id not in current]
        return current | _compute(connection, lacking) if lacking else current

    return _untrusted.get(connection, season, game_ids, check_or_compute)


def _compute(connection: Connection, game_ids: list[str], fills_cache: bool = False) -> dict[str, Prior]:
    known = games.load(connection, plays="none")
    asked = known.games.filter(pl.col("game_id").is_in(game_ids))
    players = load_player_rater(connection, known)
    if fills_cache:
        fill_cache(players, min(asked["date"].drop_nulls(), default=dt.date.max))
    priors = priors_for(asked, known, "line", players)
    return dict(zip(asked["game_id"], priors_from_table(priors), strict=True))
