"""Every real regular season that has plays, read once for all the tests."""

from dataclasses import replace
from functools import cache

import polars as pl

from hoopcast.analysis.datasets import Selection, season_dataset
from hoopcast.game.league import NBA
from hoopcast.models.interface import PriorColumns
from hoopcast.rating.priors import priors_for
from hoopcast.sources.files import read
from hoopcast.tables.game_tables import GAMES, GameTables
from hoopcast.tables.lineups import Lineups

SEASONS = NBA.calendar.parse_seasons("2000-01:2024-25")
# A Brier score this far below its promise is likelier to come from a leak of the future than from skill.
TOO_GOOD = 0.002


@cache
def real_samples(data, prior):
    """A `SeasonDataset` by the name of each season. With no line its prior is the team rating."""
    samples = [_read(data, name)[0] for name in SEASONS]
    games = pl.concat(sample.games.select(GAMES.names()) for sample in samples)
    return samples_with(
        samples, games.hstack(priors_for(games, read([data / "game_logs", data / "lines.csv"]), prior))
    )


def samples_with(samples, games):
    """The samples by name, with the priors that `games` carry."""

    def with_priors(sample):
        own = sample.games.select("game_id").join(games, on="game_id", maintain_order="left")
        return replace(sample, games=own, priors=PriorColumns.from_table(own))

    return {sample.name: with_priors(sample) for sample in samples}


@cache
def real_lineups(data):
    return Lineups.joined(_read(data, name)[1] for name in SEASONS)


@cache
def _read(data, name):
    # Plays and log are read together, since on a neutral court only the plays tell the sides apart.
    folders = ("possessions", "plays_v2", "game_logs")
    season = read([path for folder in folders for path in (data / folder).glob(f"{name}.*")])
    games = Selection([name]).filter(season.games)
    games = games.hstack(priors_for(games, GameTables(), "none"))
    return season_dataset(name, games, season.plays, NBA), Lineups.from_tables(season)
