"""Every real regular season that has plays, read once for all the tests."""

from dataclasses import replace
from functools import cache

from hoopcast.analysis.samples import Selection, prior_columns, sample_of
from hoopcast.game.seasons import parse_seasons
from hoopcast.priors import priors_for
from hoopcast.sources.files import read

SEASONS = parse_seasons("2000-01:2024-25")


@cache
def real_samples(data, prior):
    """A `Sample` by the name of each season."""
    known, samples = _read(data)
    priors = known.games.select("game_id").hstack(priors_for(known.games, known, prior))

    def with_priors(sample):
        games = sample.games.select(known.games.columns).join(priors, on="game_id", maintain_order="left")
        return replace(sample, games=games, season=replace(sample.season, priors=prior_columns(games)))

    return {sample.season.name: with_priors(sample) for sample in samples}


@cache
def _read(data):
    known = read([data / "game_logs", data / "lines.csv"])
    games = Selection(SEASONS).of(known.games)
    games = games.hstack(priors_for(games, known, "none"))
    files = {path.stem: path for folder in ("possessions", "plays_v2") for path in (data / folder).iterdir()}
    return known, [sample_of(name, games.filter(season=name), read([files[name]]).plays) for name in SEASONS]
