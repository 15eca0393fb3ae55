"""Trains a model version on seasons, and gives the table on which to train a model of one's own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from hoopcast.analysis.datasets import SeasonDataset, Selection, load_datasets
from hoopcast.analysis.game_files import as_list
from hoopcast.analysis.probability_table import Every
from hoopcast.analysis.scorecards import score
from hoopcast.atomic_write import atomic_write, require_writable
from hoopcast.database import HistoryLike, league_of, use_history
from hoopcast.errors import require_choice
from hoopcast.game.seasons import Seasons
from hoopcast.game.seconds import every_second
from hoopcast.history import model_versions
from hoopcast.models.derived.fitting import fit_leverage, fit_projection
from hoopcast.models.interface import Season, features
from hoopcast.models.registry import DEFAULT, ModelSpec, require_made_for
from hoopcast.models.versions import ModelVersion, shipped
from hoopcast.rating.priors import PriorChoice


@dataclass(frozen=True)
class Training:
    """This is a version that was just trained, and the games that it learnt from."""

    version: ModelVersion
    games: int
    left_out: int  # games whose plays are missing, cut short or wrong


def train(
    *,
    seasons: Seasons,
    model: str = DEFAULT,
    prior: PriorChoice = "line",
    output: str | Path | None = None,
    history: HistoryLike = None,
) -> Training:
    """Fit a model on the regular-season games of `seasons`, such as "2000-01:2015-16".

    The version is stored in the history, or written to `output` instead. It runs live only once promoted.
    """
    league = league_of(history)
    spec, selection = ModelSpec.parse(model), Selection(league.calendar.parse_seasons(seasons))
    require_made_for(spec.name, league)
    if output:
        require_writable(Path(output))
    with use_history(history) as opened:
        (datasets,) = load_datasets(opened, [selection], prior)
        version = fit_and_score(spec, datasets)
        if output:
            with atomic_write(Path(output)) as draft:
                draft.write_bytes(version.to_bytes())
        else:
            model_versions.save(opened.connection, version)
    games, left_out = sum(each.games.height for each in datasets), sum(each.left_out for each in datasets)
    return Training(version, games, left_out)


def fit(spec: ModelSpec, seasons: Sequence[SeasonDataset]) -> ModelVersion:
    dates = pl.concat([season.games["date"] for season in seasons])
    names, last_game = tuple(season.name for season in seasons), None if dates.has_nulls() else max(dates)
    league = seasons[0].snapshots.league
    model, derived = spec.fit(seasons), shipped(DEFAULT, league).derived
    return ModelVersion(spec.name, model, names, last_game, spec.options, derived=derived, league=league)


def fit_and_score(spec: ModelSpec, seasons: Sequence[SeasonDataset]) -> ModelVersion:
    """Fit on every season. The scores are those of a fit without the last one, on that season."""
    *earlier, last = seasons
    version = fit(spec, seasons)
    ModelVersion.from_bytes(version.to_bytes())  # What cannot be stored and read back is refused at once.
    return replace(version, scores=score(fit(spec, earlier), [last]).means() if earlier else {})


def fit_default(seasons: Sequence[SeasonDataset]) -> ModelVersion:
    """Fit the version that a league ships, whose projection and leverage every trained version borrows."""
    version = fit_and_score(ModelSpec.parse(DEFAULT), seasons)
    expected_totals = [season.games["expected_total"].to_numpy() for season in seasons]
    derived = fit_projection(seasons, expected_totals, version.model)
    return replace(version, derived=fit_leverage(version, derived, seasons))


def training_table(
    seasons: Seasons | Sequence[Season],
    *,
    every: Every = "play",
    prior: PriorChoice = "line",
    playoffs: bool = False,
    history: HistoryLike = None,
) -> pl.DataFrame:
    """Give a row for each play or second: its game, the columns of `features`, and the game's result.

    `seasons` is a range in the history, such as "2021-22:2024-25", or what a model's `fit` was given.
    Split the table by `game_id`, since the rows of one game share `home_won` and `final_margin`.
    """
    require_choice("every", every, Every)
    given = as_list(seasons)
    if not (given and all(isinstance(each, Season) for each in given)):
        with use_history(history) as opened:
            selection = Selection(opened.league.calendar.parse_seasons(given), playoffs)
            (given,) = load_datasets(opened, [selection], prior)
    return pl.concat(_training_rows(season, every) for season in given)


def _training_rows(season: Season, every: Every) -> pl.DataFrame:
    rows = season.snapshots if every == "play" else every_second(season.snapshots)
    if isinstance(season, SeasonDataset):
        games = season.games.select("game_id", "season", "date", prior="source")
    else:
        games = pl.DataFrame({"game_id": [f"{season.name}:{n}" for n in range(len(season.final_margin))]})
    results = pl.DataFrame({"home_won": season.home_won, "final_margin": season.final_margin})
    columns = pl.DataFrame(features(rows, season.priors))
    return games[rows.game].hstack(columns).hstack(results[rows.game])
