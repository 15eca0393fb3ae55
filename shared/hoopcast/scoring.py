"""Scores forecasts by Brier score, log loss and calibration, with intervals. Lower scores are better.

`happened` is one outcome for all the forecasts, or one for each.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from msgspec import Struct

from hoopcast.game.arrays import Bools, Floats, Ints

# Nothing is certain before the final. A feed that says so anyway is scored as if it had said this.
LEAST, MOST = 0.0001, 0.9999
BINS = 10
_RESAMPLES, _RESAMPLES_AT_ONCE = 2000, 50


def squared_errors(p: Floats, happened: Bools | bool) -> Floats:
    return np.square(p - happened)


def log_losses(p: Floats, happened: Bools | bool) -> Floats:
    losses: Floats = -np.log(np.maximum(np.where(happened, p, 1 - p), LEAST))
    return losses


def brier(p: Floats, happened: Bools | bool) -> float:
    return float(squared_errors(p, happened).mean())


def log_loss(p: Floats, happened: Bools | bool) -> float:
    return float(log_losses(p, happened).mean())


@dataclass(frozen=True)
class ReliabilityBins:
    """The bins are totals for each tenth of the probability, which add up across games."""

    forecasts: Ints
    p_sum: Floats
    happened: Floats

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.forecasts + other.forecasts, self.p_sum + other.p_sum, self.happened + other.happened
        )

    def curve(self) -> tuple[Floats, Floats]:
        """Give the mean forecast and the observed frequency, in each tenth that has any forecasts."""
        used = self.forecasts > 0
        return self.p_sum[used] / self.forecasts[used], self.happened[used] / self.forecasts[used]


def reliability(p: Floats, happened: Bools | bool) -> ReliabilityBins:
    """Count whether things that were given a 70% chance, say, happened 70% of the time."""
    tenth = np.minimum((p * BINS).astype(np.intp), BINS - 1)

    def total(values: Floats | Bools) -> Floats:
        return np.bincount(tenth, values, BINS).astype(np.float64)

    return ReliabilityBins(
        np.bincount(tenth, minlength=BINS), total(p), total(np.broadcast_to(happened, p.shape))
    )


class Interval(Struct):
    """This is a mean over games with its 95% interval, which needs at least two games."""

    mean: float
    low: float | None
    high: float | None


def resampled_mean(totals: Floats, counts: Ints | None = None) -> Interval:
    """Give the mean of one value for each game, or the pooled mean of games that total `counts` values each.

    The seconds of one game share a result, so whole games are resampled. The resampling is seeded, so the
    same games always give the same interval.
    """
    if counts is None:
        counts = np.ones(len(totals), dtype=np.intp)
    totals, counts = totals[counts > 0], counts[counts > 0]
    mean = float(totals.sum() / counts.sum())
    if len(totals) < 2:
        return Interval(mean, None, None)
    random = np.random.default_rng(0)
    shape = _RESAMPLES_AT_ONCE, len(totals)
    samples = (random.integers(len(totals), size=shape) for _ in range(_RESAMPLES // _RESAMPLES_AT_ONCE))
    means = [totals[games].sum(axis=1) / counts[games].sum(axis=1) for games in samples]
    low, high = np.quantile(means, [0.025, 0.975])
    return Interval(mean, float(low), float(high))
