"""Supplies what forecasts rest on: the day's ratings, the series model, and the live model at tip-off."""

from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl

from hoopcast.game.arrays import Floats
from hoopcast.game.fold import fold
from hoopcast.game.league import League
from hoopcast.game.plays import PlayColumns
from hoopcast.game.prior import Prior
from hoopcast.game.snapshots import Snapshots
from hoopcast.models.derived.projection import projection
from hoopcast.models.interface import PriorColumns
from hoopcast.models.registry import DEFAULT
from hoopcast.models.versions import shipped
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.playoffs.series_results import played_series
from hoopcast.rating.playoffs.series_rules import hosts_next
from hoopcast.rating.playoffs.strength import Strength, shipped_strength, with_differences
from hoopcast.rating.priors import priors_for, series_games
from hoopcast.rating.team_ratings import shipped_days


def rating_priors(games: pl.DataFrame, rater: PlayerRater) -> pl.DataFrame:
    """Return the priors of `games` from earlier days alone, with no line, starters or total."""
    return priors_for(games, rater.known, "rating", replace(rater, starters=False), totals=False)


def rated_series(series: pl.DataFrame, rater: PlayerRater) -> pl.DataFrame:
    """Return a table of series `with_differences`, and with the `source` and `last_game` of each rating.

    `p_next` is the chance of the team with home court in the next game, as `pregame` would give it.
    """
    league = rater.known.league
    hosting = pl.Series(hosts_next(series))
    both = rating_priors(series_games(series), rater)  # in one walk
    priors = both[: series.height]
    p_host = pl.Series(_p_home_at_tip_off(both[series.height :], league))
    p_next = pl.when(hosting).then(p_host).otherwise(1 - p_host)
    series = series.with_columns(priors["source"], last_game=priors["as_of"].dt.date(), p_next=p_next)
    # An injury report is about the next game, and not about the whole series.
    reported = priors["injuries"].struct.field("margin_change").fill_null(0)
    return with_differences(series, priors["expected_margin"] - reported, rater.known.games, league)


def rated_with_strengths(
    series: pl.DataFrame, rater: PlayerRater
) -> tuple[pl.DataFrame, dict[str, Strength]]:
    """Return `rated_series`, and the series model of each of their seasons, which has seen no later one."""
    games, league = rater.known.games, rater.known.league
    # The shipped weights were fitted on the playoffs up to the first shipped ratings' day.
    past = set(series.filter(pl.col("date") <= shipped_days(league)[0])["season"])
    earlier = played_series(games.filter(pl.col("season") < max(past, default="")), league)
    both = rated_series(pl.concat([series, earlier], how="diagonal_relaxed"), rater)  # in one walk
    series, earlier = both[: series.height].drop("won"), both[series.height :]
    return series, {
        season: Strength.fit(earlier.filter(pl.col("season") < season), league)
        if season in past
        else shipped_strength(league)
        for season in series["season"].unique()
    }


def _p_home_at_tip_off(priors: pl.DataFrame, league: League) -> Floats:
    """Give the `p_home` that the stream would before the first play, for a table of priors."""
    tip_offs = replace(_tip_off(league)[np.zeros(priors.height, int)], game=np.arange(priors.height))
    return shipped(DEFAULT, league).p_home(tip_offs, PriorColumns.from_table(priors)).round(4)


@cache
def _tip_off(league: League) -> Snapshots:
    return fold(PlayColumns.from_plays([], league=league))


def at_tip_off(prior: Prior, league: League) -> dict[str, float]:
    """Return the `p_home` and the `projection` that the stream would give before the first play."""
    version, tip_off = shipped(DEFAULT, league), _tip_off(league)
    p_home = version.p_home(tip_off, PriorColumns.from_priors(prior))
    columns = {"p_home": p_home} | projection(tip_off, [prior], p_home, version.derived)
    return {name: round(float(column[0]), 4) for name, column in columns.items()}
