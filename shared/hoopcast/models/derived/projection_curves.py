"""Whole distributions from three quantiles, with a value in each array for each snapshot."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hoopcast.game.arrays import Bools, Floats

QUANTILES = np.array([[0.1], [0.5], [0.9]])

_LOG_ODDS_OF_HIGH = float(np.log(QUANTILES[2, 0] / QUANTILES[0, 0]))
_LEAST_SPREAD = 0.02


@dataclass(frozen=True)
class Curve:
    """A logistic distribution whose two halves have their own spreads."""

    middle: Floats
    spread_below: Floats
    spread_above: Floats
    # Overtime and late fouling make the far results likelier than one logistic allows, so `below` mixes in
    # this share of a second one, which is so many points wider.
    wide_share: Floats | float = 0.0
    extra_spread: float = 0.0

    @classmethod
    def from_quantiles(cls, quantiles: Floats) -> Self:
        below, above = np.maximum((quantiles[1:] - quantiles[:-1]) / _LOG_ODDS_OF_HIGH, _LEAST_SPREAD)
        return cls(quantiles[1], below, above)

    def with_tails(self, wide_share: float, extra_spread: float, where: Bools) -> Self:
        return replace(self, wide_share=np.where(where, wide_share, 0.0), extra_spread=extra_spread)

    def below(self, value: Floats | float) -> Floats:
        spread = np.where(value < self.middle, self.spread_below, self.spread_above)
        half_gap = (value - self.middle) / 2
        narrow, wide = np.tanh(half_gap / spread), np.tanh(half_gap / (spread + self.extra_spread))
        # Never quite 0 or 1, so that a tail can be rescaled.
        chance: Floats = 0.5 + 0.5 * (narrow + (wide - narrow) * self.wide_share) * (1 - 1e-9)
        return chance

    def quantile(self, chance: Floats) -> Floats:
        spread = np.where(chance < 0.5, self.spread_below, self.spread_above)
        value: Floats = self.middle + spread * np.log(chance / (1 - chance))
        return value


@dataclass(frozen=True)
class MarginCurve:
    """`curve` without ties, and with its wins scaled to add up to `p_home`."""

    curve: Curve
    p_home: Floats
    loses: Floats  # by the curve alone
    wins: Floats

    @classmethod
    def from_curve(cls, curve: Curve, p_home: Floats) -> Self:
        return cls(curve, p_home, curve.below(-0.5), 1 - curve.below(0.5))

    def above(self, value: Floats) -> Floats:
        below = self.curve.below(value)
        return np.where(
            value > 0, self.p_home * (1 - below) / self.wins, 1 - (1 - self.p_home) * below / self.loses
        )

    def quantiles(self) -> Floats:
        home_wins = 1 - self.p_home <= QUANTILES
        on_curve = np.where(
            home_wins,
            1 - self.wins * (1 - QUANTILES) / np.maximum(self.p_home, 1 - QUANTILES),
            self.loses * QUANTILES / np.maximum(1 - self.p_home, QUANTILES),
        )
        margins = self.curve.quantile(on_curve)
        return np.where(home_wins, np.maximum(margins, 1), np.minimum(margins, -1))
