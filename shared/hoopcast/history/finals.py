"""Finals from the `plays` topic. A replay sends a season of them in seconds, so most take one query."""

from dataclasses import replace

import polars as pl
from msgspec import structs

from hoopcast.game.archive import Archive
from hoopcast.game.convert import archive_of
from hoopcast.game.fold import fold, whole_games
from hoopcast.game.plays import PlayColumns
from hoopcast.game.record import Game
from hoopcast.game.seasons import season_of
from hoopcast.game.teams import CODES, team_code
from hoopcast.history import writing
from hoopcast.history.connection import Connection
from hoopcast.history.copies import absorb, stored_copies

_SAME_TEAMS = "least(home_team, away_team) = %(first)s AND greatest(home_team, away_team) = %(second)s"
_SAME_GAME = f"{_SAME_TEAMS} AND (date = %(date)s OR date IS NULL AND game_id = %(game_id)s)"
_UNDATED_MEETING = f"{_SAME_TEAMS} AND date IS NULL AND season = %(season)s"
_AS_OF = "SELECT as_of FROM live_finals WHERE date = %(date)s AND teams = ARRAY[%(first)s, %(second)s]"


def admitted(game: Game) -> Game | None:
    """The game with the history's team codes and season, if it is a real, dated final between NBA teams."""
    header = game.header
    home, away = team_code(header.home_team), team_code(header.away_team)
    real = header.origin != "simulated" and home != away and home in CODES and away in CODES
    if not (real and game.status == "final" and header.date):
        return None
    header = structs.replace(header, home_team=home, away_team=away, season=season_of(header.date))
    return structs.replace(game, header=header)


def is_news(connection: Connection, game: Game) -> bool:
    if game.header.origin == "live":
        query = f"{_AS_OF} AND as_of >= %(as_of)s"
    else:
        query = f"""SELECT FROM games JOIN game_plays USING (game_id)
        WHERE {_SAME_GAME} AND games.home_score IS NOT NULL"""
    return not connection.execute(query, _identity(game)).rowcount


def write(connection: Connection, game: Game) -> bool:
    """Store an `admitted` game, unless it has no winner or part of it is missing."""
    if not whole_games(fold(PlayColumns.of_game(game.plays)))[0]:
        return False
    identity = _identity(game)
    maybe_stored, id_taken, settled_before = connection.execute(
        f"""SELECT EXISTS (SELECT FROM games WHERE {_SAME_GAME} OR {_UNDATED_MEETING}),
        EXISTS (SELECT FROM games WHERE game_id = %(game_id)s AND ({_SAME_GAME}) IS NOT TRUE),
        EXISTS ({_AS_OF})""",
        identity,
    ).fetchall()[0]
    if id_taken:  # by another game: a user's feed may well number its games afresh each day
        game = structs.replace(game, game_id=f"{game.game_id}:{game.header.date}")
    final = writing.storable(archive_of([game]))
    if final.games["home_score"].has_nulls():
        return False
    if maybe_stored:
        stored = stored_copies(connection, final.games)
        absorb(connection, stored, [_superseded(stored, game) if settled_before else stored, final])
    else:
        writing.insert_games(connection, final)
    if game.header.origin == "live":
        connection.execute(
            """INSERT INTO live_finals VALUES (%(date)s, ARRAY[%(first)s, %(second)s], %(as_of)s)
            ON CONFLICT (date, teams) DO UPDATE SET as_of = excluded.as_of""",
            identity,
        )
    return True


def _superseded(stored: Archive, game: Game) -> Archive:
    """What `game` leaves of an older final: not its result, however official, nor its own feed's plays."""
    result = pl.when(pl.col("date").ne_missing(game.header.date)).then(pl.col("home_score", "away_score"))
    plays = stored.plays.filter(pl.col("game_id") != game.game_id)
    return replace(stored, games=stored.games.with_columns(result), plays=plays)


def _identity(game: Game) -> dict[str, object]:
    first, second = sorted([game.header.home_team, game.header.away_team])
    return {
        "game_id": game.game_id,
        "date": game.header.date,
        "season": game.header.known_season,
        "first": first,
        "second": second,
        "as_of": game.as_of,
    }
