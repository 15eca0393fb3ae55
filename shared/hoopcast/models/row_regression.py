"""Fits a logistic regression for each row of a table, all together under one penalty.

Each case has a few smooth terms and belongs to one group, which adds a term of its own. Group 0 adds none.
Rows are taken one at a time, since their cases then stay in the processor's cache.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from hoopcast.game.arrays import Bools, Floats, Ints

_NEWTON_STEPS = 9  # more would still move the terms of the last minutes, but no score in its fourth decimal


@dataclass(frozen=True)
class RowCases:
    """These are the cases of one row, in order of their group."""

    smooth: Floats  # by term and case
    group_sizes: Ints
    won: Bools
    weight: Floats

    def log_odds(self, terms: Floats) -> Floats:
        smooth, by_group = np.split(terms, [len(self.smooth)])
        log_odds: Floats = smooth @ self.smooth + np.repeat(np.append(0, by_group), self.group_sizes)
        return log_odds

    def slope_and_curvature(self, terms: Floats) -> tuple[Floats, Floats]:
        """Give the first derivatives of the log-likelihood, and the second with their sign turned."""
        p = 1 / (1 + np.exp(-self.log_odds(terms)))
        miss, variance = self.weight * (self.won - p), self.weight * p * (1 - p)
        weighted, smooth = self.smooth * variance, len(self.smooth)
        curvature = np.diag(np.append(np.zeros(smooth), self._by_group(variance)))
        curvature[:smooth] = np.hstack([weighted @ self.smooth.T, self._by_group(weighted)])
        curvature[smooth:, :smooth] = curvature[:smooth, smooth:].T
        return np.append(self.smooth @ miss, self._by_group(miss)), curvature

    def _by_group(self, values: Floats) -> Floats:
        groups, starts = self._groups_present
        totals = np.zeros((*values.shape[:-1], len(self.group_sizes)))
        totals[..., groups] = np.add.reduceat(values, starts, axis=-1)
        return totals[..., 1:]

    @cached_property
    def _groups_present(self) -> tuple[Ints, Ints]:
        groups = self.group_sizes.nonzero()[0]
        return groups, (self.group_sizes.cumsum() - self.group_sizes)[groups]


def regress(rows: Sequence[RowCases], penalty: sparse.csr_array) -> Floats:
    """Give each row's terms, the smooth ones first, by Newton's method on the penalised likelihood."""
    terms = np.zeros((len(rows), penalty.shape[0] // len(rows)))
    diagonal = np.arange(len(rows)), np.arange(len(rows) + 1)
    for _ in range(_NEWTON_STEPS):
        slopes, curvatures = zip(*map(RowCases.slope_and_curvature, rows, terms), strict=True)
        curvature = penalty + sparse.bsr_array((np.array(curvatures), *diagonal))
        slope = np.concatenate(slopes) - penalty @ terms.ravel()
        terms += spsolve(curvature, slope, "NATURAL").reshape(terms.shape)
    return terms
