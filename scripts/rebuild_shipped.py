"""Refit what comes with the package: the ratings, the pregame and default models, and the projection."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path

import cyclopts
import msgspec
import polars as pl

from hoopcast.analysis.datasets import Selection, season_dataset
from hoopcast.analysis.training import fit_default
from hoopcast.forecasts.inputs import rated_series
from hoopcast.game.league import League, choose_league
from hoopcast.models.versions import ship
from hoopcast.rating import pace
from hoopcast.rating.players import storage
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.playoffs.series_results import played_series
from hoopcast.rating.playoffs.strength import SHIPPED_STRENGTH, Strength
from hoopcast.rating.priors import priors_for
from hoopcast.rating.rated_games import counted, shipped_file, shipped_files
from hoopcast.rating.team_ratings import SHIPPED_RATINGS, day_by_day
from hoopcast.sources.faulty_games import admit_each
from hoopcast.sources.files import read_each
from hoopcast.sources.merge import merge
from hoopcast.tables.game_tables import GameTables


def rebuild_shipped(*paths: Path, seasons: str, league: str | None = None) -> None:
    """Rate teams and players to the end of `--seasons` and of PATHS, and fit the rest on `--seasons`."""
    known = read_admitted(paths, choose_league(league))
    names = known.league.calendar.parse_seasons(seasons)
    whole_seasons = known.where(pl.col("season") <= names[-1])
    for which, rated in enumerate([whole_seasons, known]):
        write_teams(rated, which)
        storage.write(PlayerRater(rated).rebuilt(), storage.shipped_paths(known.league)[which])
    write_strength(whole_seasons)
    write_model(whole_seasons, names)


def read_admitted(paths: Sequence[Path], league: League) -> GameTables:
    """Merge the files as an import would, without the games that it would set aside."""
    readings = admit_each(read_each(paths, league), paths, league.calendar.today())
    return merge([reading.tables for reading in readings if reading.format])


def write_teams(known: GameTables, which: int) -> None:
    """Write the teams' ratings and pace, as the first or the second of their `shipped_files`."""
    league, results = known.league, counted(known.games, known.league)
    (ratings,) = deque(day_by_day(league, results), maxlen=1)
    shipped_files(SHIPPED_RATINGS, league)[which].write_text(ratings.to_json())
    (scoring,) = deque(pace.day_by_day(known, results), maxlen=1)
    shipped_files(pace.SHIPPED_PACE, league)[which].write_bytes(scoring.to_json())
    print(f"Wrote the ratings of {ratings.day}.")


def write_strength(known: GameTables) -> None:
    series = rated_series(played_series(known.games, known.league), PlayerRater(known))
    strength = Strength.fit(series, known.league)
    shipped_file(SHIPPED_STRENGTH, known.league).write_bytes(msgspec.json.encode(strength))


def write_model(known: GameTables, seasons: list[str]) -> None:
    games = Selection(seasons).filter(known.games)
    games = games.hstack(priors_for(games, known))
    folded = (season_dataset(name, games.filter(season=name), known.plays, known.league) for name in seasons)
    version = fit_default([sample for sample in folded if sample])
    ship(version)
    print(f"Wrote {version.ref} and its projection.")


if __name__ == "__main__":
    cyclopts.run(rebuild_shipped)
