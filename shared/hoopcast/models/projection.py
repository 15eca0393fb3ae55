"""The final margin and total to expect, with 80% intervals and the chances of beating the lines.

Quantile regressions give a low, middle and high for the points still to come, and a logistic curve through
the three gives any other chance. The margin's curve is then reweighted to agree with the win probability.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from hoopcast.game import clock
from hoopcast.game.arrays import Floats
from hoopcast.game.prior import Prior
from hoopcast.game.snapshots import Snapshots
from hoopcast.models.hoopcast import FREE_THROW_RATE
from hoopcast.models.horn import past_the_horn

SHIPPED_PROJECTION = Path(__file__).with_name("shipped") / "projection.json"
QUANTILES = np.array([[0.1], [0.5], [0.9]])

_LOG_ODDS_OF_HIGH = float(np.log(QUANTILES[2, 0] / QUANTILES[0, 0]))
_LEAST_SPREAD = 0.02


@dataclass(frozen=True)
class Projector:
    """Coefficients by row of `seconds_left`, term and quantile."""

    seconds_left: Floats
    margin: Floats
    total: Floats
    total_unaided: Floats  # with `usual_total` in place of an expected one
    usual_total: Floats

    def to_json(self) -> bytes:
        return msgspec.json.encode({name: array.round(4).tolist() for name, array in vars(self).items()})

    def project(self, snapshots: Snapshots, prior: Prior, p_home: Floats) -> dict[str, Floats]:
        snapshots, over = past_the_horn(snapshots)
        row = np.interp(snapshots.seconds_left, self.seconds_left, np.arange(len(self.seconds_left)))
        lead, scored = snapshots.lead, snapshots.home_score + snapshots.away_score
        expected_total = prior.expected_total or prior.line_total

        terms = margin_terms(snapshots, p_home, prior.expected_margin)
        margin = _Margin.of(_Curve.through(lead + _predict(self.margin, row, terms) * ~over), p_home)
        terms = total_terms(snapshots, p_home, expected_total or self.usual_total)
        to_come = _predict(self.total if expected_total else self.total_unaided, row, terms)
        total = _Curve.through(scored + to_come * ~over)

        margins, totals = margin.quantiles(), np.maximum(total.quantile(QUANTILES), scored)
        columns = dict(zip(("margin_low", "margin", "margin_high"), margins, strict=True))
        columns |= zip(("total_low", "total", "total_high"), totals, strict=True)
        if prior.line_margin is not None:
            columns["p_home_covers"] = margin.above(_to_beat(prior.line_margin))
        if prior.line_total is not None:
            to_beat = _to_beat(prior.line_total)
            columns["p_over"] = np.where(scored > to_beat, 1.0, 1 - total.below(to_beat))
        return columns


def projection(snapshots: Snapshots, prior: Prior, p_home: Floats) -> dict[str, Floats]:
    """Columns named as the fields of `Projection`, for one game's snapshots and their win probabilities.

    `p_home_covers` and `p_over` are there only where `prior` has the line. A push does not beat it.
    """
    return _shipped().project(snapshots, prior, p_home)


def margin_terms(snapshots: Snapshots, p_home: Floats, expected_margin: Floats | float) -> Floats:
    lead = snapshots.lead + FREE_THROW_RATE * snapshots.free_throws
    in_doubt = p_home * (1 - p_home)
    terms = (
        1,
        lead,
        np.abs(lead),
        p_home,
        in_doubt,
        expected_margin,
        snapshots.next_ball,
        snapshots.free_throws,
    )
    return np.array(np.broadcast_arrays(*terms))


def total_terms(snapshots: Snapshots, p_home: Floats, expected_total: Floats | float) -> Floats:
    played = snapshots.elapsed / clock.REGULATION
    surplus = snapshots.home_score + snapshots.away_score - expected_total * played
    in_doubt = p_home * (1 - p_home)
    terms = (1, expected_total, surplus, in_doubt, np.sqrt(in_doubt), np.abs(snapshots.free_throws))
    return np.array(np.broadcast_arrays(*terms))


def _predict(coefficients: Floats, row: Floats, terms: Floats) -> Floats:
    below = np.minimum(row.astype(np.intp), len(coefficients) - 2)
    later, earlier = np.einsum("rntq,tn->rqn", coefficients[[below, below + 1]], terms)
    quantiles: Floats = later + (earlier - later) * (row - below)
    return quantiles


def _to_beat(line: float) -> float:
    """Halfway between the last whole number that does not beat `line` and the first that does."""
    return line // 1 + 0.5


@dataclass(frozen=True)
class _Curve:
    """A logistic distribution whose two halves have their own spreads."""

    middle: Floats
    spread_below: Floats
    spread_above: Floats

    @classmethod
    def through(cls, quantiles: Floats) -> Self:
        below, above = np.maximum((quantiles[1:] - quantiles[:-1]) / _LOG_ODDS_OF_HIGH, _LEAST_SPREAD)
        return cls(quantiles[1], below, above)

    def below(self, value: float) -> Floats:
        spread = np.where(value < self.middle, self.spread_below, self.spread_above)
        chance: Floats = 0.5 + 0.5 * np.tanh((value - self.middle) / spread / 2) * (1 - 1e-9)
        return chance

    def quantile(self, chance: Floats) -> Floats:
        spread = np.where(chance < 0.5, self.spread_below, self.spread_above)
        value: Floats = self.middle + spread * np.log(chance / (1 - chance))
        return value


@dataclass(frozen=True)
class _Margin:
    """`curve` without ties, and with its wins scaled to add up to `p_home`."""

    curve: _Curve
    p_home: Floats
    loses: Floats  # by the curve alone
    wins: Floats

    @classmethod
    def of(cls, curve: _Curve, p_home: Floats) -> Self:
        return cls(curve, p_home, curve.below(-0.5), 1 - curve.below(0.5))

    def above(self, value: float) -> Floats:
        below = self.curve.below(value)
        if value > 0:
            return self.p_home * (1 - below) / self.wins
        return 1 - (1 - self.p_home) * below / self.loses

    def quantiles(self) -> Floats:
        home_wins = 1 - self.p_home <= QUANTILES
        on_curve = np.where(
            home_wins,
            1 - self.wins * (1 - QUANTILES) / np.maximum(self.p_home, 1 - QUANTILES),
            self.loses * QUANTILES / np.maximum(1 - self.p_home, QUANTILES),
        )
        margins = self.curve.quantile(on_curve)
        return np.where(home_wins, np.maximum(margins, 1), np.minimum(margins, -1))


@cache
def _shipped() -> Projector:
    saved = msgspec.json.decode(SHIPPED_PROJECTION.read_bytes())
    return Projector(**{name: np.array(numbers) for name, numbers in saved.items()})
