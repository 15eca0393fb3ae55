"""Checks model versions, compares them on unseen games, and promotes one that holds up."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from hoopcast.analysis.datasets import SeasonDataset, Selection, load_datasets, season_dataset
from hoopcast.analysis.scorecards import game_briers
from hoopcast.analysis.training import fit
from hoopcast.database import History, HistoryLike, use_history
from hoopcast.errors import HoopcastError
from hoopcast.game.arrays import Floats
from hoopcast.game.seasons import Seasons, describe_seasons
from hoopcast.history import model_versions
from hoopcast.history.games import load_plays
from hoopcast.models.checks import ModelCheck, run_checks
from hoopcast.models.registry import ModelSpec, plugin_problems
from hoopcast.models.versions import ModelVersion
from hoopcast.rating.priors import priors_for
from hoopcast.reports.formatting import bounds
from hoopcast.scoring import Interval, resampled_mean

FEWEST_GAMES, MOST_GAMES = 50, 1200
# With this many games played since the versions were trained, older ones are left out.
_ENOUGH_LATER_GAMES = 300


@dataclass(frozen=True)
class VersionComparison:
    """This sets a version's Brier score beside the default's, on games that neither trained on."""

    default: str
    games: int
    seasons: list[str]
    brier: float
    versus_default: Interval  # paired by game; below 0 is better

    @property
    def verdict(self) -> str:
        low, high = self.versus_default.low or 0, self.versus_default.high or 0
        return "clearly worse" if low > 0 else "clearly better" if high < 0 else "no clear difference"

    def __str__(self) -> str:
        gap = self.versus_default
        return (
            f"Brier {self.brier:.4f}, {gap.mean:+.4f} against {self.default} (95%: {bounds(gap, '+.4f')})"
            f" on {self.games:,} unseen games of {describe_seasons(self.seasons)}"
        )


@dataclass(frozen=True)
class ListedVersion(model_versions.Listing):
    """This is a stored version, with its comparison or the reason that it has none."""

    comparison: VersionComparison | None
    unscored: str | None


@dataclass(frozen=True)
class ModelList:
    """This lists every stored version, and what is wrong with any installed package of models."""

    versions: list[ListedVersion]
    problems: list[str]


@dataclass(frozen=True)
class Promotion:
    """This names the versions that new games run, and compares any just promoted with the default."""

    default: str
    challengers: list[str]
    comparison: VersionComparison | None


def check_model(
    model: str | ModelVersion, *, train: Seasons | None = None, history: HistoryLike = None
) -> list[ModelCheck]:
    """Test that a model does not look ahead and shows good sense. A check that fails has a `problem`.

    A bare name is the version trained last, unless `train` names seasons to fit it on first. A
    `ModelVersion` needs no history.
    """
    if isinstance(model, ModelVersion):
        if train:
            raise HoopcastError(f"{model.ref} is already trained: to train it afresh, name only {model.name}")
        return run_checks(model)
    spec = ModelSpec.parse(model)
    with use_history(history) as opened:
        if train:
            selection = Selection(opened.league.calendar.parse_seasons(train))
            (seasons,) = load_datasets(opened, [selection], "line")
            version = fit(spec, seasons)
        else:
            version = model_versions.load(opened.connection, spec.ref, "newest")
    return run_checks(version)


def import_model(path: str | Path, *, history: HistoryLike = None) -> ModelVersion:
    """Store the version in a file that `train --output` wrote. It runs live only once promoted."""
    version = ModelVersion.from_file(path)
    with use_history(history) as opened:
        model_versions.save(opened.connection, version)
    return version


def list_models(*, history: HistoryLike = None) -> ModelList:
    """List the stored versions, each compared with the default on one set of games that none trained on."""
    with use_history(history) as opened:
        model_versions.save_shipped(opened.connection)
        listed = model_versions.versions(opened.connection)
        results = _compare(opened, [each.ref for each in listed])
    versions = [
        ListedVersion(**vars(each), comparison=None, unscored=result)
        if isinstance(result, str)
        else ListedVersion(**vars(each), comparison=result, unscored=None)
        for each, result in zip(listed, results, strict=True)
    ]
    return ModelList(versions, plugin_problems())


def promote(
    model: str | ModelVersion,
    *,
    challenger: bool = False,
    force: bool = False,
    history: HistoryLike = None,
) -> Promotion:
    """Make a version the default, or a challenger, in games not yet started.

    A bare name is the version trained last. Without `force`, a version cannot become the default if it fails
    an essential check, is clearly worse than the default on games that neither trained on, or is unscored.
    """
    with use_history(history) as opened:
        version = model_versions.load(opened.connection, model, "newest")
        comparison = None
        if not (challenger or force or version.ref == model_versions.promoted(opened.connection)[0]):
            comparison = _require_good_enough(opened, version)
        model_versions.promote(opened.connection, version, "challenger" if challenger else "default")
        return _running(opened, comparison)


def stop_challenger(model: str, *, history: HistoryLike = None) -> Promotion:
    """Leave a challenger, given as NAME or NAME:VERSION, out of games not yet started."""
    with use_history(history) as opened:
        model_versions.stop(opened.connection, model)
        return _running(opened)


def rollback(*, history: HistoryLike = None) -> Promotion:
    """Undo the latest `promote` or `stop_challenger` that still stands."""
    with use_history(history) as opened:
        model_versions.rollback(opened.connection)
        return _running(opened)


def _running(history: History, comparison: VersionComparison | None = None) -> Promotion:
    default, *challengers = model_versions.promoted(history.connection)
    return Promotion(default, challengers, comparison)


def _require_good_enough(history: History, version: ModelVersion) -> VersionComparison:
    if failed := [check for check in run_checks(version) if check.essential and check.problem]:
        problem = f"fails the check that it {failed[0].name}: {failed[0].problem}"
    elif isinstance(result := _compare(history, [version])[0], str):
        problem = f"is unscored: {result}"
    elif result.verdict == "clearly worse":
        problem = f"is clearly worse than the default: {result}"
    else:
        return result
    raise HoopcastError(
        f"{version.ref} {problem}. Run it beside the default with --challenger, or overrule this with --force"
    )


def _compare(history: History, models: Sequence[str | ModelVersion]) -> list[VersionComparison | str]:
    """Give each model's comparison with the default, or the reason that there is none."""
    default = _load(history, model_versions.promoted(history.connection)[0])
    if isinstance(default, str):
        return [f"the default cannot be loaded: {default}"] * len(models)
    versions = [_load(history, model) for model in models]
    games = _unseen_games(history, [default, *(each for each in versions if not isinstance(each, str))])
    if games is None or games.games.height < FEWEST_GAMES:
        lack = (
            f"a comparison needs {FEWEST_GAMES} games with plays that no version in it trained on, and the "
            f"history has {games.games.height if games else 0}: add later ones with `hoopcast history pull`"
        )
        return [each if isinstance(each, str) else lack for each in versions]
    baseline, seasons = _briers(default, games), games.games["season"].unique().sort().to_list()

    def compare(version: ModelVersion) -> VersionComparison | str:
        briers = baseline if version.ref == default.ref else _briers(version, games)
        if isinstance(briers, str):
            return briers
        if isinstance(baseline, str):
            return f"the default cannot be scored: {baseline}"
        return VersionComparison(
            default.ref, len(briers), seasons, float(briers.mean()), resampled_mean(briers - baseline)
        )

    return [each if isinstance(each, str) else compare(each) for each in versions]


def _load(history: History, model: str | ModelVersion) -> ModelVersion | str:
    try:
        return model_versions.load(history.connection, model)
    except HoopcastError as error:
        return str(error)


def _briers(version: ModelVersion, games: SeasonDataset) -> Floats | str:
    try:
        briers = game_briers(version, [games])
    except Exception as error:  # One package's fault must not hide the other versions.
        return f"it raised {error!r}"
    return "it does not always give a probability" if np.isnan(briers).any() else briers


def _unseen_games(history: History, versions: Sequence[ModelVersion]) -> SeasonDataset | None:
    """Give the newest finished games with plays that none of the versions trained on."""
    players = history.player_rater()
    known = players.known
    games = known.games.filter(pl.col("game_id").is_in(model_versions.games_with_plays(history.connection)))
    games = Selection(games["season"].drop_nulls().unique().to_list(), playoffs=True).filter(games)
    seen = [
        any(each.trained_on(*game) for each in versions) for game in games["season", "stage", "date"].rows()
    ]
    games = games.filter(~pl.Series(seen, dtype=pl.Boolean))
    later = games.filter(pl.col("date") > max(each.last_game or dt.date.min for each in versions))
    games = (later if later.height >= _ENOUGH_LATER_GAMES else games).sort("season", "date", "game_id")
    if (games := games.tail(MOST_GAMES)).is_empty():
        return None
    games = games.hstack(priors_for(games, known, "line", players))
    return season_dataset("unseen", games, load_plays(history.connection, games, "fold"), known.league)
