"""Reads back what a run published of a game. Everything here only reads."""

import msgspec
from psycopg.rows import class_row, dict_row

from hoopcast.history.connection import Connection, connected_league
from hoopcast.history.predictions import PREGAME_COLUMNS, PROJECTION_COLUMNS, SERIES_COLUMNS, RunGame
from hoopcast.messages.curve import DECIMALS
from hoopcast.messages.past import MAX_CORRECTIONS, Correction
from hoopcast.messages.public import (
    Evaluation,
    PlayoffOdds,
    Pregame,
    Projection,
    Revision,
    SeriesOdds,
    Update,
)

# The game of the run `live` whose curve stands for a row of `games`. It ended on that date with that
# result, and has either its teams or its id, since feeds differ in both their codes and their ids.
_LIVE_GAME = """LATERAL (
    SELECT live.* FROM run_games AS live
    WHERE run = 'live' AND origin = 'live' AND status = 'final' AND not_scored IS NULL
        AND (live.date, live.home_score, live.away_score) = (games.date, games.home_score, games.away_score)
        AND (
            (live.home_team, live.away_team) = (games.home_team, games.away_team)
            OR games.game_id IN (live.game_id, live.game_id || ':' || live.date)
        )
    ORDER BY live.game_id = games.game_id DESC, id DESC LIMIT 1
)"""
_RUN_GAME = ", ".join(f"live.{name}" for name in RunGame.__dataclass_fields__)


def run_game(connection: Connection, run: str, game_id: str) -> RunGame | None:
    """Give the game as it stands in this run, if the run published it."""
    cursor = connection.cursor(row_factory=class_row(RunGame))
    query = f"SELECT {_RUN_GAME} FROM run_games AS live WHERE run = %s AND game_id = %s"
    return cursor.execute(query, [run, game_id]).fetchone()


def live_game(connection: Connection, stored_id: str) -> RunGame | None:
    """Give the stored game as it was followed live, if it was followed to its result."""
    cursor = connection.cursor(row_factory=class_row(RunGame))
    query = f"SELECT {_RUN_GAME} FROM games, {_LIVE_GAME} AS live WHERE games.game_id = %s"
    return cursor.execute(query, [stored_id]).fetchone()


def live_figures(connection: Connection, season: str) -> dict[str, tuple[float, float]]:
    """Give the excitement and comeback that were published for the season's games, by their stored ids."""
    rows = connection.execute(
        f"""SELECT games.game_id, excitement, comeback FROM games, {_LIVE_GAME} AS live, run_evaluations
        WHERE games.season = %s AND run_game = live.id""",
        [season],
    )
    return {game_id: (excitement, comeback) for game_id, excitement, comeback in rows}


def evaluation(connection: Connection, game: RunGame) -> Evaluation | None:
    query = "SELECT evaluation::text FROM run_evaluations WHERE run_game = %s"
    row = connection.execute(query, [game.id]).fetchone()
    return msgspec.json.decode(row[0], type=Evaluation) if row else None


def corrections(connection: Connection, game: RunGame) -> list[Correction]:
    """Give the game's latest corrections that changed the score or reopened its final, in order."""
    rows = connection.execute(
        """SELECT new.seq, new.period, new.clock, new.text,
            new.home_score - old.home_score, new.away_score - old.away_score
        FROM run_updates AS new
            JOIN run_updates AS old ON (old.run_game, old.seq) = (new.run_game, new.seq - 1)
        WHERE new.run_game = %s AND new.kind = 'correction' AND (
            (new.home_score, new.away_score) <> (old.home_score, old.away_score)
            OR old.status = 'final' AND new.status <> 'final'
        ) ORDER BY new.seq""",
        [game.id],
    )
    return [Correction(*row) for row in rows][-MAX_CORRECTIONS:]


def update(connection: Connection, game: RunGame, seq: int) -> Update:
    """Give one of the game's updates. Its `pregame` is None if the first release stored it."""
    query = "SELECT * FROM predictions WHERE run = %s AND game_id = %s AND seq = %s"
    [row] = connection.cursor(row_factory=dict_row).execute(query, [game.run, game.game_id, seq])

    def part(kind: type[msgspec.Struct], columns: dict[str, str]) -> object:
        values = [row[name] for name in columns]
        return None if values[0] is None else kind(*values)

    row |= {
        "p_away": round(1 - row["p_home"], DECIMALS),
        "league": connected_league(connection).name,
        "stage": game.stage or "regular",
        "pregame": part(Pregame, PREGAME_COLUMNS),
        "projection": part(Projection, PROJECTION_COLUMNS),
        "series": part(SeriesOdds, SERIES_COLUMNS),
        "revision": msgspec.convert(row["revision"], Revision | None),
        "playoffs": msgspec.convert(row["playoffs"], PlayoffOdds | None),
    }
    return Update(**{name: row[name] for name in Update.__struct_fields__ if name in row})
