"""Stores each game's scores, and gives the rolling scores of a run."""

from collections.abc import Sequence
from datetime import date, datetime
from functools import lru_cache
from math import inf, lgamma, pi, sqrt
from typing import Any

import numpy as np
from psycopg.types.json import Jsonb

from hoopcast.history.connection import Connection, connected_league, first_column, lock
from hoopcast.history.predictions import RunGame
from hoopcast.messages.public import Interval, ModelScore, RollingScore


def delete_scores(
    connection: Connection, game_ids: Sequence[str], day: date | None, teams: tuple[str, str] | None
) -> list[dict[str, Any]]:
    """Delete every model's score of one game, in every run, and return the rows. Rolling scores follow."""
    # An id alone does not name a game, since a user's feed may number its games afresh each day.
    deletion = """DELETE FROM scores WHERE matchup = %(matchup)s
    OR game_id = ANY(%(ids)s) AND (date IS NULL OR %(date)s::date IS NULL OR date = %(date)s)
    RETURNING to_jsonb(scores)"""
    matchup = day and teams and _live_matchup(connection, day, teams)
    return first_column(connection, deletion, {"ids": list(game_ids), "date": day, "matchup": matchup})


def restore_scores(connection: Connection, rows: Sequence[dict[str, Any]]) -> None:
    """Put back rows from `delete_scores`, except where the game has been scored again."""
    connection.execute(
        "INSERT INTO scores SELECT * FROM jsonb_populate_recordset(NULL::scores, %s) ON CONFLICT DO NOTHING",
        [Jsonb(list(rows))],
    )


def replace_scores(connection: Connection, game: RunGame, scores: Sequence[ModelScore]) -> None:
    """Make these the game's only scores in its run, whichever provider it was scored from before."""
    matchup = game.game_id
    if game.origin == "live" and game.date:
        matchup = _live_matchup(connection, game.date, (game.home_team, game.away_team))
    lock(connection, f"scores {game.run} {matchup}")
    # A copy that is reopened or cannot be scored takes away only its own earlier score, under any date.
    connection.execute(
        "DELETE FROM scores WHERE run = %s AND (matchup = %s OR game_id = %s AND epoch = %s)",
        [game.run, matchup if scores else None, game.game_id, game.epoch],
    )
    rows = {}
    for score in scores:
        name, _, version = score.model.partition(":")
        label = score.model if name in rows else name
        rows[label] = (
            *(game.run, matchup, label, version or None, game.game_id, game.date, game.season),
            *(score.brier, score.log_loss, score.default_brier, score.trained_on_game, game.epoch),
        )
    connection.cursor().executemany(f"INSERT INTO scores VALUES ({', '.join(['%s'] * 12)})", rows.values())


def latest_runs(connection: Connection) -> list[tuple[str, str, datetime]]:
    """List each origin, the run that has its latest final, and when that was stored."""
    return connection.execute("SELECT origin, run, last_final_at FROM latest_runs").fetchall()


def rolling_scores(connection: Connection, run: str) -> tuple[datetime, list[RollingScore]]:
    """Give the run's rolling scores, and a time before which every score that was stored is in them."""
    [(now,)] = connection.execute("SELECT now()")
    rows = connection.execute(
        """SELECT model, "window", games, games_trained_on, brier, brier_sd, log_loss, log_loss_sd,
            versus_default, versus_default_sd
        FROM rolling_scores WHERE run = %s ORDER BY model, games, "window" """,
        [run],
    )
    return now, [
        RollingScore(
            model,
            window,
            games,
            trained_on,
            brier=_interval(games, *moments[0:2], least=0, most=1),
            log_loss=_interval(games, *moments[2:4], least=0),
            versus_default=_interval(games, *moments[4:6], least=-1, most=1),
        )
        for model, window, games, trained_on, *moments in rows
    ]


@lru_cache
def students_t(degrees_of_freedom: int) -> float:
    """Give the half-width of Student's 95% interval. SciPy would cost the evaluator 25 MB for it."""
    step, power = 0.002, (degrees_of_freedom + 1) / 2
    ends = np.arange(step, 13, step)
    at_zero = np.exp(lgamma(power) - lgamma(degrees_of_freedom / 2)) / sqrt(degrees_of_freedom * pi)
    density = at_zero * (1 + (ends - step / 2) ** 2 / degrees_of_freedom) ** -power
    return float(np.interp(0.95 / 2, density.cumsum() * step, ends))


def _live_matchup(connection: Connection, day: date, teams: tuple[str, str]) -> str:
    return " ".join([str(day), *sorted(connected_league(connection).teams.code(team, day) for team in teams)])


def _interval(
    games: int, mean: float, deviation: float | None, *, least: float, most: float = inf
) -> Interval:
    """Give Student's 95% interval for a mean over games, kept to the values that the score can take."""
    if deviation is None:
        return Interval(mean, None, None)
    margin = students_t(games - 1) * deviation / sqrt(games)
    return Interval(mean, max(mean - margin, least), min(mean + margin, most))
