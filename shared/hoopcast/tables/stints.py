"""Finds stints, the stretches of a game between substitutions, and the ten players on the floor."""

import numpy as np
import polars as pl

from hoopcast.game.arrays import Floats
from hoopcast.game.clock import GameClock
from hoopcast.game.plays import FREE_THROWS, Kind
from hoopcast.tables.on_court import FIVE, period_end, time_on_court

SIDES = ("home", "away")
ON_THE_FLOOR = [f"{side}_{place}" for side in SIDES for place in range(1, FIVE + 1)]

SHOT, SCORED = pl.col("kind") == Kind.SHOT, pl.col("points") > 0
_THREE = SHOT & (pl.col("shot_value") == 3)
_FREE_THROW = pl.col("kind").is_in(FREE_THROWS)
SHOOTING = {
    "pts": pl.col("points"),
    "fg3m": _THREE & SCORED,
    "fg3a": _THREE,
    "ftm": _FREE_THROW & SCORED,
    "fta": _FREE_THROW,
}

_LONGEST_QUIET_ENDING = 60
_GAMES_APART = 10_000  # more seconds than any game has


def stints(plays: pl.DataFrame, clock: GameClock) -> pl.DataFrame:
    """From `timed` plays, list the stints of each `game` that rebuilds to five a side throughout.

    A play belongs to the stint that ends at its clock, so free throws go to those who saw the foul.
    """
    ends = _ends(plays, clock)
    stays = time_on_court(plays, clock).join(ends, on="game").filter(pl.col("start") < pl.col("end"))
    bounds = np.unique(np.concatenate([_on_one_axis(stays, "start"), _on_one_axis(stays, "finish")]))
    first, last = (np.searchsorted(bounds, _on_one_axis(stays, edge)) for edge in ("start", "finish"))
    floor = (
        stays.select("side", "player", stint=pl.int_ranges(pl.Series(first), pl.Series(last)))
        .explode("stint")
        .drop_nulls()
    )
    at_home = pl.col("side") == "home"
    counts = floor.group_by("stint").agg(home=at_home.sum(), away=(~at_home).sum())
    full = counts.filter(home=FIVE, away=FIVE)["stint"].sort()
    players = floor.filter(pl.col("stint").is_in(full.implode())).sort("stint", "side", "player")["player"]

    game, start = np.divmod(bounds[full], _GAMES_APART)
    table = pl.DataFrame(
        {"game": game.astype(np.int32), "start": start, "finish": bounds[full + 1] % _GAMES_APART}
        | dict(zip(ON_THE_FLOOR, players.to_numpy().reshape(-1, len(ON_THE_FLOOR)).T, strict=True))
        | {name: count[full] for name, count in _shooting(plays, bounds).items()}
    )
    covered = (pl.col("finish") - pl.col("start")).sum().over("game").round()
    return (
        table.join(ends, on="game", maintain_order="left")
        .filter(covered == pl.col("end"))
        .with_columns(pl.col("start", "finish").round(1))
        .drop("end")
    )


def _ends(plays: pl.DataFrame, clock: GameClock) -> pl.DataFrame:
    """Find the second at which each game ends, unless its plays stop short of that."""
    periods = pl.col("period").filter(SHOT).max().clip(clock.periods)
    games = plays.group_by("game").agg(periods, pl.max("elapsed")).drop_nulls()
    games = games.with_columns(end=period_end(clock, pl.col("period")))
    return games.filter(pl.col("elapsed") >= pl.col("end") - _LONGEST_QUIET_ENDING).select("game", "end")


def _shooting(plays: pl.DataFrame, bounds: Floats) -> dict[str, Floats]:
    """Add up each side's totals between each of `bounds` and the next."""
    totals: dict[str, Floats] = {}
    for side in SIDES:
        attempts = plays.filter(SHOT | _FREE_THROW | SCORED, side=side)
        attempts = attempts.select("game", pl.col("elapsed").clip(0.05), **SHOOTING)
        following = np.searchsorted(bounds, _on_one_axis(attempts, "elapsed"))
        for name in SHOOTING:
            between = np.bincount(following, attempts[name], len(bounds) + 1)[1:]
            totals[f"{side}_{name}"] = between.astype(np.float64)
    return totals


def _on_one_axis(rows: pl.DataFrame, seconds: str) -> Floats:
    """Put the `seconds` of all games on one line of time."""
    return (rows["game"].cast(pl.Float64) * _GAMES_APART + rows[seconds]).to_numpy()
