"""Seasons to train on and to score: simulated ones, and games made to order."""

import datetime as dt
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl

from hoopcast.analysis.datasets import season_dataset
from hoopcast.game.league import NBA
from hoopcast.game.snapshots import Snapshots
from hoopcast.models.interface import PriorColumns, Season
from hoopcast.rating.priors import priors_for
from hoopcast.tables.convert import tables_from_games
from hoopcast.tables.game_tables import BOX_COUNTS, BOX_SCORES, GameTables
from hoopcast_ingest.simulator.night import simulate_night


@cache
def simulated_season(name, games=40):
    """A game a day from 1 November, with box scores of points alone. Only the first half have lines."""
    year = NBA.calendar.starting_year(name)
    night = simulate_night(year, games, NBA)
    tables = tables_from_games(night)
    days = [dt.date(year, 11, 1) + dt.timedelta(day) for day in range(games)]
    dated = tables.games.with_columns(season=pl.lit(name), date=pl.Series(days), provider=pl.lit("test"))
    counts = {"minutes": 48} | dict.fromkeys(BOX_COUNTS, 0)
    box_scores = pl.concat(
        dated.select("game_id", team=f"{side}_team", **counts | {"pts": pl.col(f"{side}_score")})
        for side in ("home", "away")
    )
    margins = pl.Series([game.header.prior.expected_margin for game in night])
    lines = dated.select("date", "home_team", "away_team", line_margin=margins, line_total=228.0)
    return replace(tables, games=dated, box_scores=box_scores.cast(BOX_SCORES), lines=lines[: games // 2])


def joined(*all_tables):
    return GameTables(
        **{table: pl.concat(vars(each)[table] for each in all_tables) for table in vars(GameTables())}
    )


@cache
def simulated_sample(name):
    tables = simulated_season(name)
    games = tables.games.hstack(priors_for(tables.games, tables))
    return season_dataset(name, games, tables.plays, NBA)


def moments(second, lead, *, game=0, period=None, momentum=0):
    """Snapshots at these seconds and leads, with nothing else known."""
    second, lead, game, momentum = np.broadcast_arrays(np.atleast_1d(second), lead, game, momentum)
    period = (
        NBA.clock.period_end.searchsorted(second, side="right")
        if period is None
        else np.full(len(second), period)
    )
    return Snapshots.from_columns(
        NBA,
        game=game,
        period=period,
        clock=NBA.clock.period_end[period] - second.astype(float),
        home_score=100 + lead,
        away_score=100,
        momentum=np.column_stack([momentum] * 3),
    )


def priors(expected_margin=0.0, net_pie=0.0):
    return PriorColumns(*np.broadcast_arrays(np.atleast_1d(expected_margin) * 1.0, np.array(net_pie) * 1.0))


def season_of(*games, net_pie=0.0):
    """Each game is a list of (second, lead), from 0-0, whose last lead is the final margin."""
    rows = [(number, *moment) for number, game in enumerate(games) for moment in [(0, 0), *game]]
    game, second, lead = np.array(rows).T
    margins = np.array([each[-1][1] for each in games])
    known = priors(np.zeros(len(games)), net_pie)
    return Season("2000-01", moments(second, lead, game=game), known, margins, margins + 200)
