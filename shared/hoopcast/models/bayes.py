"""Holds the dynamic Bayesian estimator of Maddox, Sides and Harvill, and their adjusted estimator.

Past games in a window around the time and lead update a beta prior. The paper's prior came from a poll of
experts that was not published, so ours is the curve of a Brownian motion (Stern 1994).

The adjusted estimator blends that with the pregame probability. The paper tuned its blend on the seasons that
it scored. Ours is fitted on training games, each forecast by an estimator that did not count it.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Literal, Self

import numpy as np

from hoopcast.game.arrays import Floats, Ints, changed
from hoopcast.game.snapshots import Snapshots
from hoopcast.models.count_table import StateRuns, count
from hoopcast.models.interface import PriorColumns, Season

Estimator = Literal["posterior", "mle"]

_MOST_LEAD = 60
_LEADS = np.arange(-_MOST_LEAD, _MOST_LEAD + 1)
_SECONDS_EITHER_SIDE = 3
# With so many seconds left, the window takes in so many points on either side.
_POINTS_EITHER_SIDE = {np.inf: 2, 180: 1, 60: 0}
# The prior's alpha + beta: how many games it is worth.
_PRIOR_GAMES = 20

_SNAPSHOTS_PER_SEASON = 8000


@dataclass(frozen=True)
class Bayes:
    estimates: Floats  # a row for each second of regulation, and a column for each lead

    @classmethod
    def fit(cls, seasons: Sequence[Season], *, estimator: Estimator = "posterior") -> Self:
        """Fit the estimates. `mle` is the paper's baseline: a window's share of wins, if it has games."""
        return cls.from_runs([_lead_runs(season) for season in seasons], _brownian_curve(seasons), estimator)

    @classmethod
    def from_runs(
        cls, seasons: Sequence[StateRuns], prior_mean: Floats, estimator: Estimator = "posterior"
    ) -> Self:
        games, wins = np.zeros((2, *prior_mean.shape))
        regulation = len(prior_mean)
        for left, points in _POINTS_EITHER_SIDE.items():
            since = int(max(regulation - left, 0))
            windows = [
                _windows_met(runs[runs.end + _SECONDS_EITHER_SIDE > since], points, regulation)
                for runs in seasons
            ]
            games[since:], wins[since:] = (each[since:] for each in count(windows, _LEADS, regulation))
        prior_games = _PRIOR_GAMES if estimator == "posterior" else games == 0
        return cls((wins + prior_games * prior_mean) / (games + prior_games))

    def p_home(self, snapshots: Snapshots, priors: PriorColumns) -> Floats:
        """Look up each snapshot. Overtime is read as the last five minutes of regulation."""
        second = len(self.estimates) - np.maximum(snapshots.seconds_left, 1).astype(np.intp)
        return self.estimates[second, _capped(snapshots.lead) + _MOST_LEAD]


def _lead_runs(season: Season) -> StateRuns:
    """Give each lead of regulation, and how long it lasted."""
    runs = StateRuns.from_snapshots(season.snapshots, _capped(season.snapshots.lead), season.home_won)
    return runs[runs.start < season.snapshots.league.clock.regulation]


def _brownian_curve(seasons: Sequence[Season]) -> Floats:
    """Give the chance at each second and lead, if leads drift and spread as these final margins did."""
    from scipy.special import ndtr

    margins = np.concatenate([season.final_margin for season in seasons])
    regulation = seasons[0].snapshots.league.clock.regulation
    left = np.arange(regulation, 0, -1)[:, np.newaxis] / regulation
    curve: Floats = ndtr((_LEADS + margins.mean() * left) / (max(margins.std(), 1) * np.sqrt(left)))
    return curve


def _capped(lead: Ints) -> Ints:
    return np.minimum(np.maximum(lead, -_MOST_LEAD), _MOST_LEAD)


def _windows_met(runs: StateRuns, points: int, regulation: int) -> StateRuns:
    """Find when each game was inside the window around each lead. A game counts once in a window."""
    offsets = np.arange(-points, points + 1, dtype=np.int16)
    centre = (runs.state[:, np.newaxis] + offsets).ravel()
    order = centre.argsort(kind="stable")
    met = replace(runs[order // len(offsets)], state=centre[order])
    end = np.minimum(met.end + _SECONDS_EITHER_SIDE, regulation)
    counted_until = np.where(changed(met.game) | changed(met.state), 0, np.roll(end, 1))
    start = np.maximum(met.start - _SECONDS_EITHER_SIDE, counted_until)
    return replace(met, start=start, end=end)[np.abs(met.state) <= _MOST_LEAD]


@dataclass(frozen=True)
class Blend:
    log_odds_per_point: float = 0.15  # of expected margin, which gives the pregame probability
    time_power: float = 1.0
    lead_scale: float = 15.0

    def __call__(self, estimate: Floats, expected_margin: Floats, share_left: Floats, lead: Floats) -> Floats:
        """Mix in the pregame probability, whose weight is 1 at tip-off and fades with time and the lead."""
        pregame = 1 / (1 + np.exp(-self.log_odds_per_point * expected_margin))
        early = share_left**self.time_power
        close = np.exp(-np.square(lead / self.lead_scale))
        blended: Floats = estimate + early * close * (pregame - estimate)
        return blended


@dataclass(frozen=True)
class BayesAdjusted:
    bayes: Bayes
    blend: Blend

    @classmethod
    def fit(cls, seasons: Sequence[Season]) -> Self:
        runs, prior_mean = [_lead_runs(season) for season in seasons], _brownian_curve(seasons)
        of_even_games = Bayes.from_runs([each[each.game % 2 == 0] for each in runs], prior_mean)
        held_out = np.hstack([_odd_games(of_even_games, season) for season in seasons])
        return cls(Bayes.from_runs(runs, prior_mean), _least_brier(held_out))

    def p_home(self, snapshots: Snapshots, priors: PriorColumns) -> Floats:
        return self.blend(*_inputs(self.bayes, snapshots, priors))


def _inputs(
    bayes: Bayes, snapshots: Snapshots, priors: PriorColumns
) -> tuple[Floats, Floats, Floats, Floats]:
    return (
        bayes.p_home(snapshots, priors),
        priors.expected_margin[snapshots.game],
        snapshots.seconds_left / snapshots.league.clock.regulation,
        snapshots.lead.astype(np.float64),
    )


def _odd_games(bayes: Bayes, season: Season) -> Floats:
    """Give the blend's inputs and then the result, at evenly spread plays."""
    rows = np.flatnonzero(season.snapshots.game % 2)
    sample = season.snapshots[rows[:: len(rows) // _SNAPSHOTS_PER_SEASON + 1]]
    return np.stack([*_inputs(bayes, sample, season.priors), season.home_won[sample.game]])


def _least_brier(held_out: Floats) -> Blend:
    from scipy.optimize import least_squares

    *inputs, home_won = held_out
    best = least_squares(
        lambda guess: Blend(*guess)(*inputs) - home_won,
        x0=astuple(Blend()),
        bounds=([0.01, 0.1, 1], [1, 10, 100]),
    )
    return Blend(*best.x.round(4).tolist())
