"""Fits the numbers of `Derived` to a league: first the projection's, and then leverage's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hoopcast.game.arrays import Floats, changed
from hoopcast.game.snapshots import Snapshots
from hoopcast.models.derived.leverage import leverage
from hoopcast.models.derived.parameters import Derived
from hoopcast.models.derived.projection import QUANTILES, margin_terms, total_terms
from hoopcast.models.hoopcast import POINTS
from hoopcast.models.interface import Model, Season
from hoopcast.models.time_grid import sample_at
from hoopcast.models.versions import ModelVersion

_LAST_PERIOD = np.array([0, 3, 10, 24, 45, 80, 150, 300, 500.0])  # seconds left; earlier periods get two rows
_LATEST_SEASONS = 4  # scoring drifts
_REWEIGHTINGS = 40
_SMALL_MISS = 0.05
# These were chosen by log loss on 2017-18 to 2020-21.
_MARGIN_TAILS = 0.32, 0.7
_TOTAL_TAILS = 0.04, 3.0

_PLAYS_APART = 17
_NEAR_ENOUGH = 0.03


def fit_projection(seasons: Sequence[Season], expected_totals: Sequence[Floats], model: Model) -> Derived:
    """Fit, at each of a few times, quantile regressions of the points still to come.

    `expected_totals` has an array for each season, with NaN for a game that had none.
    """
    clock = seasons[0].snapshots.league.clock
    times = np.r_[_LAST_PERIOD, clock.period_seconds : clock.regulation + 1 : clock.period_seconds // 2]
    rows, margin, total, unaided = [], [], [], []
    for season, expected_total in list(zip(seasons, expected_totals, strict=True))[-_LATEST_SEASONS:]:
        usual_total = season.final_total.mean()
        expected_total = np.nan_to_num(expected_total, nan=usual_total)
        now, row = sample_at(season.snapshots, times)
        in_play = (row > 0) | (now.possession != 0)
        now, row = now[in_play], row[in_play]
        p_home = model.p_home(now, season.priors)
        expected_margin = season.priors.expected_margin[now.game]
        margin_to_come = season.final_margin[now.game] - now.lead
        total_to_come = season.final_total[now.game] - now.home_score - now.away_score
        rows.append(row)
        margin.append(
            np.vstack([margin_terms(now, p_home, expected_margin, Derived.free_throw_rate), margin_to_come])
        )
        total.append(np.vstack([total_terms(now, p_home, expected_total[now.game]), total_to_come]))
        unaided.append(np.vstack([total_terms(now, p_home, usual_total), total_to_come]))

    def by_row(tables: list[Floats]) -> Floats:
        table, row = np.hstack(tables), np.concatenate(rows)
        return np.array([_regress(table[:, row == each]) for each in range(len(times))])

    tables = by_row(margin), by_row(total), by_row(unaided)
    return Derived(times, *tables, np.array(usual_total), _MARGIN_TAILS, _TOTAL_TAILS, trust_tenths=True)


def _regress(table: Floats) -> Floats:
    """Regress each quantile of the last row of `table` on the rows above it, by reweighted least squares."""
    terms, outcome = table[:-1].T, table[-1]
    # Points are whole: spreading each over its unit gives quantiles that move smoothly.
    outcome = outcome + np.random.default_rng(0).uniform(-0.5, 0.5, len(outcome))
    fits = []
    for quantile in QUANTILES.ravel():
        weight = np.ones(len(outcome))
        for _ in range(_REWEIGHTINGS):
            weighted = terms.T * weight
            fit = np.linalg.solve(weighted @ terms + 0.1 * np.eye(terms.shape[1]), weighted @ outcome)
            miss = outcome - terms @ fit
            weight = np.where(miss > 0, quantile, 1 - quantile) / np.maximum(np.abs(miss), _SMALL_MISS)
        fits.append(fit)
    return np.array(fits).T


def fit_leverage(version: ModelVersion, derived: Derived, seasons: Sequence[Season]) -> Derived:
    """Keep the numbers of `derived` while leverage averages about 1, so that it compares across versions."""
    latest = seasons[-_LATEST_SEASONS:]

    def mean_leverage(trial: Derived) -> float:
        tried = replace(version, derived=trial)
        moments = [leverage(tried, season.snapshots[::_PLAYS_APART], season.priors) for season in latest]
        return float(np.concatenate(moments).mean())

    if abs(mean_leverage(derived) - 1) <= _NEAR_ENOUGH:
        return derived
    counts = np.sum([_possessions_by_points(season.snapshots) for season in latest], axis=0)
    seconds = sum(season.snapshots.lengths.sum() for season in latest)
    derived = replace(
        derived,
        possession_points=tuple((counts / counts.sum()).tolist()),
        possession_seconds=float(seconds / counts.sum()),
    )
    return replace(derived, average_swing=derived.average_swing * mean_leverage(derived))


def _possessions_by_points(plays: Snapshots) -> Floats:
    """Count the possessions that scored 0, 1, 2, and 3 or more. One ends when the ball changes hands."""
    held = plays[plays.possession != 0]
    starts = held[changed(held.game) | changed(held.period) | changed(held.possession)]
    points = np.where(starts.possession[:-1] > 0, np.diff(starts.home_score), np.diff(starts.away_score))
    in_one_game = np.diff(starts.game) == 0
    return np.bincount(points[in_one_game].clip(0, POINTS[-1]), minlength=len(POINTS)).astype(np.float64)
