"""Stores the finals of the `plays` topic, for the evaluator. One that is already known takes one query."""

from collections.abc import Sequence
from itertools import accumulate
from math import inf

import numpy as np
import polars as pl
import structlog
from msgspec import structs
from numpy.typing import NDArray

from hoopcast.game.admission import is_made_up, judge_game
from hoopcast.game.fold import fold
from hoopcast.game.game import Game
from hoopcast.game.plays import Kind, PlayColumns
from hoopcast.history import copies, stored_lines, stored_lineups, stored_tables, writing
from hoopcast.history.connection import Connection
from hoopcast.history.games import write_lock
from hoopcast.tables.convert import tables_from_games
from hoopcast.tables.game_tables import GAMES, GameTables

_SAME_TEAMS = "least(home_team, away_team) = %(first)s AND greatest(home_team, away_team) = %(second)s"
_SAME_GAME = f"{_SAME_TEAMS} AND (date = %(date)s OR date IS NULL AND game_id = %(game_id)s)"
_OWN_FINAL = "streamed AND game_id IN (%(game_id)s, %(dated_id)s)"
_OPENING_PLAYS = 30

log = structlog.get_logger(__name__)


def follow(connection: Connection, games: Sequence[Game]) -> None:
    """Apply `add_final` or `reopen` to each record in turn, storing a replay's new games together."""
    seen: set[object] = set()
    together, alone = [], []
    for game in games:
        final = _normalised(game)
        # Only an id or the teams can link two copies, and then their order matters.
        links = {game.game_id, final and frozenset([final.header.home_team, final.header.away_team])}
        is_plain = game.header.origin == "replay" and game.status == "final" and not game.box_scores
        if not (is_plain and seen.isdisjoint(links)):
            alone.append(game)
        elif admitted := _admitted(connection, game):
            together.append(admitted)
        seen |= links
    if together:
        with write_lock(connection):
            tables = writing.storable(tables_from_games(together))
            if copies.related(connection, tables.games).is_empty():
                _insert_only_copies(connection, together, tables)
            else:
                for final in together:
                    _write(connection, final)
    for game in alone:
        (add_final if game.status == "final" else reopen)(connection, game)


def add_final(connection: Connection, game: Game) -> bool:
    """Keep a real, dated final that passes the check whole, and say whether the stored games changed.

    It replaces the older final of its own id, and never an imported official result. A replay adds only a
    game that has no plays yet. If another game has its id, it is stored as `ID:DATE`.
    """
    if not (final := _admitted(connection, game)):
        return False
    with write_lock(connection):
        return _write(connection, final)


def reopen(connection: Connection, game: Game) -> bool:
    """Take back the final that a newer live record shows to have been early, and say if there was one."""
    reopening = game.header.origin == "live" and game.status in ("live", "postponed")
    if not (reopening and (record := _normalised(game))):
        return False
    older = f"{_OWN_FINAL} AND {_SAME_TEAMS} AND as_of < %(as_of)s AND NOT set_aside"
    if not connection.execute(f"SELECT FROM game_copies WHERE {older}", _identity(record)).rowcount:
        return False
    with write_lock(connection):
        game_id = _stored_id(connection, record)
        known = copies.around(connection, "streamed AND game_id = %s", [game_id])
        early = pl.col("streamed") & (pl.col("game_id") == game_id) & (pl.col("as_of") < game.as_of)
        # The copy stays, set aside, so that the early final is known for old news if it comes again.
        reopened = known.filter(early).with_columns(set_aside=True, as_of=pl.lit(game.as_of, pl.Float64))
        writing.rewrite(connection, known, pl.concat([known.remove(early), reopened]))
        stored_lineups.store_due(connection)
        return not reopened.is_empty()


def _admitted(connection: Connection, game: Game) -> Game | None:
    """Give the game as it would be stored, if it is a new final that passes the check."""
    final = _normalised(game) if game.status == "final" else None
    if final is None or not _is_newer(connection, final):
        return None
    league = game.header.rules
    verdict = judge_game(game, fold(PlayColumns.from_plays(game.plays, league)), league.calendar.today())
    if verdict.keeps != "whole":
        log.warning("a final was not stored", game_id=game.game_id, reason=verdict.reason)
        return None
    return final


def _normalised(game: Game) -> Game | None:
    """Give the game today's team codes and its date's season, unless it is undated or made up."""
    header, league = game.header, game.header.rules
    home, away = (league.teams.code(team, header.date) for team in (header.home_team, header.away_team))
    if header.date is None or home == away or is_made_up(header):
        return None
    season = league.calendar.season_of(header.date)
    return structs.replace(
        game, header=structs.replace(header, home_team=home, away_team=away, season=season)
    )


def _is_newer(connection: Connection, game: Game) -> bool:
    if game.header.origin == "live":
        query = f"""SELECT FROM game_copies WHERE {_OWN_FINAL} AND {_SAME_GAME} AND as_of >= %(as_of)s
        UNION ALL SELECT FROM live_finals
        WHERE date = %(date)s AND teams = ARRAY[%(first)s, %(second)s] AND as_of >= %(as_of)s"""
    else:
        query = f"""SELECT FROM games JOIN game_plays USING (game_id)
        WHERE {_SAME_GAME} AND games.home_score IS NOT NULL"""
    return not connection.execute(query, _identity(game)).rowcount


def _stored_id(connection: Connection, game: Game) -> str:
    """Give the record's id, or `ID:DATE` if another game has it, as a feed may use an id again each day."""
    identity = _identity(game)
    holders = connection.execute(
        f"""SELECT {_SAME_TEAMS}, {_SAME_GAME} OR home_score IS NULL
            OR (home_score, away_score) = (%(home_score)s, %(away_score)s)
        FROM game_copies WHERE game_id = %(game_id)s AND NOT set_aside""",
        identity,
    ).fetchall()
    if not holders or any(same_teams and same_game for same_teams, same_game in holders):
        return game.game_id
    resumed = any(same_teams for same_teams, _ in holders) and _opens_as_stored(connection, game)
    return game.game_id if resumed else str(identity["dated_id"])


def _opens_as_stored(connection: Connection, game: Game) -> bool:
    """Tell whether the game begins with the stored plays, as one does that is resumed on another day."""
    opening = [(play.period, play.clock, play.points) for play in game.plays[:_OPENING_PLAYS]]
    stored = stored_tables.select_plays(connection, [game.game_id], ["period", "clock", "points"])
    return len(opening) == _OPENING_PLAYS and stored.drop("game_id").head(_OPENING_PLAYS).rows() == opening


def _write(connection: Connection, game: Game) -> bool:
    game = structs.replace(game, game_id=_stored_id(connection, game))
    tables = writing.storable(tables_from_games([game]))
    known = copies.related(connection, tables.games)
    if known.is_empty() and tables.box_scores.is_empty():
        [number] = _insert_only_copies(connection, [game], tables)
    else:
        [number], as_of = stored_tables.copy_numbers(connection, 1), _as_of(game)
        final = copies.from_tables(
            tables, game.header.origin, number, copy=number, streamed=True, as_of=as_of
        )
        own = pl.col("streamed") & (pl.col("game_id") == game.game_id)
        newer = pl.col("as_of") >= (-inf if as_of is None else as_of)
        if known.filter(own, newer, pl.col("fault").is_null()).height:
            return False
        wanted = pl.concat([known.remove(own), copies.kept_out_if_removed(known, final)])
        if not writing.rewrite(connection, known, wanted, tables).changed:
            return False
    if game.header.origin == "live":
        stored_lines.add(connection, tables.lines, "live", number)
        stored_lineups.store_due(connection)  # A replay's are stored together, by the next writer.
    return True


def _insert_only_copies(connection: Connection, games: Sequence[Game], tables: GameTables) -> list[int]:
    """Store what `writing.rewrite` would, without its frames, as a replay sends a season in seconds.

    Gives the numbers of the copies.
    """
    numbers = stored_tables.copy_numbers(connection, len(games)).to_list()
    plays = _row_hashes(tables.plays, [len(game.plays) for game in games])
    players = _row_hashes(tables.players, [len(game.players) for game in games])
    own_columns = map(_only_copy, games, numbers, plays, players)
    rows = [row | own for row, own in zip(tables.games.iter_rows(named=True), own_columns, strict=True)]
    connection.cursor().executemany(
        f"""WITH copy AS (
            INSERT INTO game_copies ({", ".join(rows[0])}) VALUES ({", ".join(["%s"] * len(rows[0]))})
            RETURNING *
        ) INSERT INTO games ({", ".join(GAMES)}, has_copies) SELECT {", ".join(GAMES)}, true FROM copy""",
        [list(row.values()) for row in rows],
    )
    stored_tables.insert_plays(connection, tables.plays)
    stored_tables.insert(connection, "players", tables.players)
    return numbers


def _row_hashes(table: pl.DataFrame, rows_of_each_game: list[int]) -> list[NDArray[np.int64]]:
    hashes = table.hash_rows().to_numpy().view(np.int64)
    return np.split(hashes, list(accumulate(rows_of_each_game[:-1])))


def _only_copy(
    game: Game, number: int, play_hashes: NDArray[np.int64], player_hashes: NDArray[np.int64]
) -> dict[str, object]:
    """Give the columns that `game_copies` has beside those of `games`."""
    plays, clock = game.plays, game.header.rules.clock
    ends, periods, kinds = (
        clock.period_end.tolist(),
        {play.period for play in plays},
        {play.kind for play in plays},
    )
    return dict.fromkeys(["set_aside", "official", "boxed", "counts_shots"], False) | {
        "copy": number,
        "streamed": True,
        "as_of": _as_of(game),
        "source": game.header.origin,
        "place": number,
        "stored_as": game.game_id,
        "seconds_covered": max(ends[play.period] - play.clock for play in plays) - ends[min(periods) - 1],
        "play_by_play": Kind.POSSESSION not in kinds,
        "names_the_fouled": any(play.second_player is not None and play.kind == Kind.FOUL for play in plays),
        "length": ends[max(clock.periods, *periods)] // 60,
        "starters": any(player.starter for player in game.players) if game.players else None,
        # These are the digests that `copies.from_tables` gives.
        "plays": int(play_hashes.cumsum().sum()),
        "players": int(player_hashes.sum()) if game.players else None,
        "gives_plays": True,
        "gives_players": True,
    }


def _as_of(game: Game) -> float | None:
    """Give the time that ranks a live game's finals, or None for a replay, whose `as_of` is no time."""
    return game.as_of if game.header.origin == "live" else None


def _identity(game: Game) -> dict[str, object]:
    first, second = sorted([game.header.home_team, game.header.away_team])
    return {
        "game_id": game.game_id,
        "dated_id": f"{game.game_id}:{game.header.date}",
        "date": game.header.date,
        "first": first,
        "second": second,
        "home_score": game.home_score,
        "away_score": game.away_score,
        "as_of": game.as_of,
    }
