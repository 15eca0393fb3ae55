"""Runs Kayhan and Watkins's two checks of how much a score owes to the choice of seasons."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from hoopcast.analysis.datasets import OnProgress
from hoopcast.analysis.scorecards import Scorecard, game_briers
from hoopcast.game.arrays import Floats
from hoopcast.models.interface import Season
from hoopcast.models.registry import ModelSpec
from hoopcast.models.versions import ModelVersion

Split = tuple[tuple[str, ...], tuple[str, ...]]  # the seasons to fit on, and those to score

_TRAINING_SIZES = (1, 2, 3, 5, 7, 10, 15, 20)
_MOST_FITS_AT_ONCE = 4  # Each takes a few hundred megabytes.


@dataclass(frozen=True)
class Anova:
    """This is a test of whether the test seasons' Brier scores differ from the rest."""

    f: float
    degrees_of_freedom: int
    p: float


@dataclass(frozen=True)
class Study:
    by_training_size: dict[int, float]  # the test seasons' Brier, from the latest so many training seasons
    by_season_left_out: dict[str, float]  # each season's Brier, from all the others
    anova: Anova


def studies(
    models: Mapping[str, tuple[ModelSpec, Scorecard]],
    train: Sequence[Season],
    test: Sequence[Season],
    on_fit: OnProgress,
) -> dict[str, Study]:
    """Study each model, given with its scores on `test` after a fit on all of `train`."""
    seasons = {season.name: season for season in sorted([*train, *test], key=lambda season: season.name)}
    trained, tested = (tuple(season.name for season in group) for group in (train, test))
    sizes = [*(size for size in _TRAINING_SIZES if size < len(train)), len(train)]
    by_size: dict[int, Split] = {size: (trained[-size:], tested) for size in sizes}
    left_out: dict[str, Split] = {
        name: (tuple(other for other in seasons if other != name), (name,)) for name in seasons
    }

    def refit(job: tuple[str, Split]) -> Floats:
        model, (fit_on, score_on) = job
        spec, _ = models[model]
        fitted = spec.fit([seasons[name] for name in fit_on])
        version = ModelVersion(spec.name, fitted, fit_on, league=test[0].snapshots.league)
        return game_briers(version, [seasons[name] for name in score_on])

    briers = {
        (model, (trained, tested)): card.games["brier"].to_numpy() for model, (_, card) in models.items()
    }
    splits = [*by_size.values(), *left_out.values()]
    jobs = [(model, split) for model in models for split in splits if (model, split) not in briers]
    # Whole fits share out the cores better than the threads of one small matrix do.
    with (
        threadpool_limits(1, "blas"),
        ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_FITS_AT_ONCE)) as pool,
    ):
        for done, each in enumerate(pool.map(refit, jobs)):
            briers[jobs[done]] = each
            on_fit(done + 1, len(jobs))

    def study(model: str) -> Study:
        groups = ([briers[model, left_out[name]] for name in names] for names in (tested, trained))
        return Study(
            {size: float(briers[model, split].mean()) for size, split in by_size.items()},
            {name: float(briers[model, split].mean()) for name, split in left_out.items()},
            _anova(*map(np.concatenate, groups)),
        )

    return {model: study(model) for model in models}


def _anova(tested: Floats, rest: Floats) -> Anova:
    from scipy.stats import f_oneway  # It takes a second to import.

    f, p = f_oneway(tested, rest)
    return Anova(float(f), len(tested) + len(rest) - 2, float(p))
