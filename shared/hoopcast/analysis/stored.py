"""The history's games as samples, read a season at a time so that memory stays small."""

import polars as pl

from hoopcast.analysis.samples import Sample, Selection, sample_of
from hoopcast.errors import HoopcastError
from hoopcast.game.archive import Archive
from hoopcast.history import games as stored_games
from hoopcast.history.connection import Connection
from hoopcast.history.seasons import describe_seasons, require_seasons
from hoopcast.priors import PriorChoice, priors_for


def load_samples(
    connection: Connection, known: Archive, selection: Selection, prior: PriorChoice
) -> list[Sample]:
    """A sample for each selected season. `known` is the whole history, without its plays."""
    require_seasons(connection, selection.seasons, with_plays=True)
    games = selection.of(known.games)
    games = games.hstack(priors_for(games, known, prior))
    samples = {
        name: sample
        for name in selection.seasons
        if (sample := sample_of(name, games.filter(season=name), _plays(connection, name)))
    }
    if missing := set(selection.seasons) - set(samples):
        stage = "" if selection.playoffs else " regular-season"
        until = f" up to {selection.until}" if selection.until else ""
        raise HoopcastError(f"the history has no whole{stage} game of {describe_seasons(missing)}{until}")
    return list(samples.values())


def _plays(connection: Connection, season: str) -> pl.DataFrame:
    return stored_games.load(connection, [season], plays="fold").plays
