"""Refit the team ratings and the projection that come with the package."""

from collections import deque
from pathlib import Path

import cyclopts
import polars as pl

from hoopcast.analysis.samples import Selection, sample_of
from hoopcast.game.seasons import parse_seasons
from hoopcast.models.projection import SHIPPED_PROJECTION
from hoopcast.models.projection_fit import fit_projector
from hoopcast.models.registry import DEFAULT
from hoopcast.models.versions import shipped
from hoopcast.priors import priors_for
from hoopcast.ratings.results import counted
from hoopcast.ratings.teams import SHIPPED_RATINGS, day_by_day
from hoopcast.sources.files import read


def rebuild_shipped(*paths: Path, seasons: str) -> None:
    """Rate the teams on every game in PATHS, and fit the projection on the plays and lines of `--seasons`."""
    known = read(paths)
    (ratings,) = deque(day_by_day(counted(known.games)), maxlen=1)
    SHIPPED_RATINGS.write_text(ratings.to_json())

    games = Selection(parse_seasons(seasons)).of(known.games)
    games = games.hstack(priors_for(games, known)).filter(pl.col("expected_total").is_not_null())
    samples = [
        sample
        for name in parse_seasons(seasons)
        if (sample := sample_of(name, games.filter(season=name), known.plays))
    ]
    expected_totals = [sample.games["expected_total"].to_numpy() for sample in samples]
    projector = fit_projector([sample.season for sample in samples], expected_totals, shipped(DEFAULT).model)
    SHIPPED_PROJECTION.write_bytes(projector.to_json())


if __name__ == "__main__":
    cyclopts.run(rebuild_shipped)
