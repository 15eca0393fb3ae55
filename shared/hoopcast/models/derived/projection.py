"""Projects the final margin and total, with 80% intervals and the chances of beating the lines.

Quantile regressions give a low, middle and high for the points still to come, and a logistic curve through
the three gives any other chance. The margin's curve is then reweighted to agree with the win probability.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hoopcast.game.arrays import Bools, Floats, Ints
from hoopcast.game.prior import Prior
from hoopcast.game.snapshots import Snapshots
from hoopcast.models.derived.parameters import Derived, first_derived
from hoopcast.models.time_grid import between_rows, past_period_end
from hoopcast.scoring import LEAST, MOST

QUANTILES = np.array([[0.1], [0.5], [0.9]])

_LOG_ODDS_OF_HIGH = float(np.log(QUANTILES[2, 0] / QUANTILES[0, 0]))
_LEAST_SPREAD = 0.02


def projection(
    snapshots: Snapshots, priors: Sequence[Prior], p_home: Floats, derived: Derived | None = None
) -> dict[str, Floats]:
    """Give the fields of `Projection` as columns, for snapshots with their games' priors and probabilities.

    `p_home_covers` and `p_over` are NaN in a game without that line, and left out if no game has it. A push
    does not beat it. Neither is ever 0 or 1, but for a total that has already passed the line.
    """
    derived = derived or first_derived()
    snapshots, over = past_period_end(snapshots, derived.trust_tenths)
    row, towards_next = between_rows(snapshots, derived.seconds_left)
    lead, scored = snapshots.lead, snapshots.home_score + snapshots.away_score
    by_game = [
        (p.expected_margin, p.expected_total or p.line_total, p.line_margin, p.line_total) for p in priors
    ]
    expected_margin, expected_total, line_margin, line_total = np.array(by_game, float).T.take(
        snapshots.game, 1
    )

    terms = margin_terms(snapshots, p_home, expected_margin, derived.free_throw_rate)
    margin = Curve.from_quantiles(lead + _predict(derived.margin, terms, row, towards_next) * ~over)
    # A game with no expected total uses the second half of the rows.
    unaided, rows = np.isnan(expected_total), np.concatenate([derived.total, derived.total_unaided])
    terms = total_terms(snapshots, p_home, np.where(unaided, derived.usual_total, expected_total))
    to_come = _predict(rows, terms, row + unaided * len(derived.total), towards_next)
    total = Curve.from_quantiles(scored + to_come * ~over)

    margins = MarginCurve.from_curve(margin, p_home).quantiles()
    totals = np.maximum(total.quantile(QUANTILES), scored)
    columns = dict(zip(("margin_low", "margin", "margin_high"), margins, strict=True))
    columns |= zip(("total_low", "total", "total_high"), totals, strict=True)
    if any(prior.line_margin is not None for prior in priors):
        with_tails = MarginCurve.from_curve(margin.with_tails(*derived.margin_tails, ~over), p_home)
        columns["p_home_covers"] = with_tails.above(_to_beat(line_margin)).clip(LEAST, MOST)
    if any(prior.line_total is not None for prior in priors):
        to_beat = _to_beat(line_total)
        p_over = 1 - total.with_tails(*derived.total_tails, ~over).below(to_beat)
        columns["p_over"] = np.where(scored > to_beat, 1.0, p_over.clip(LEAST, MOST))
    return columns


def margin_terms(
    snapshots: Snapshots, p_home: Floats, expected_margin: Floats, free_throw_rate: float
) -> Floats:
    lead = snapshots.lead + free_throw_rate * snapshots.free_throws
    ones, in_doubt = np.ones(len(snapshots)), p_home * (1 - p_home)
    ball, free_throws = snapshots.next_ball, snapshots.free_throws
    return np.array([ones, lead, np.abs(lead), p_home, in_doubt, expected_margin, ball, free_throws])


def total_terms(snapshots: Snapshots, p_home: Floats, expected_total: Floats | float) -> Floats:
    played = snapshots.elapsed / snapshots.league.clock.regulation
    surplus = snapshots.home_score + snapshots.away_score - expected_total * played
    ones, in_doubt = np.ones(len(snapshots)), p_home * (1 - p_home)
    free_throws = np.abs(snapshots.free_throws)
    return np.array([ones, expected_total * ones, surplus, in_doubt, np.sqrt(in_doubt), free_throws])


def _predict(coefficients: Floats, terms: Floats, row: Ints, towards_next: Floats) -> Floats:
    here, there = np.einsum("rntq,tn->rqn", coefficients.take([row, row + 1], axis=0), terms)
    quantiles: Floats = here + (there - here) * towards_next
    return quantiles


def _to_beat(line: Floats) -> Floats:
    """Give the midpoint of the last whole number that does not beat `line` and the first that does."""
    return np.floor(line) + 0.5


@dataclass(frozen=True)
class Curve:
    """A curve is a logistic distribution for each snapshot, whose two halves have their own spreads."""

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
    """This is `curve` without ties, and with its wins scaled to add up to `p_home`."""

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
