"""Implements the Kalman filter behind the ratings of both teams and players."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hoopcast.game.arrays import Floats


class Term(NamedTuple):
    """A term is one component of the state. Unobserved, it drifts back to its usual value and variance."""

    usual: float
    variance: float
    half_life: float = np.inf  # in days
    offseason_carryover: float = 1.0


@dataclass(frozen=True)
class KalmanState:
    """The state is the mean and covariance of some terms. Arithmetic has the precision of `covariance`."""

    mean: Floats
    covariance: NDArray[np.floating[Any]]

    def predict(self, terms: Floats, days: int, offseasons: int) -> Self:
        """Let time pass, which is the filter's predict step. `terms` has a `Term` in each row."""
        usual, variance, half_life, offseason_carryover = terms.T
        kept = (0.5 ** (days / half_life) * offseason_carryover**offseasons).astype(self.covariance.dtype)
        covariance = self.covariance * kept
        covariance *= kept[:, None]
        np.fill_diagonal(covariance, covariance.diagonal() + variance * (1 - kept**2))
        return replace(self, mean=usual + (self.mean - usual) * kept, covariance=covariance)

    def update(self, design: Floats, surprise: Floats) -> Self:
        """Take in one observation for each row of `design`. Both arguments are in units of noise."""
        involved = np.flatnonzero(design.any(axis=0))
        weights = design[:, involved].astype(self.covariance.dtype)
        with_terms = weights @ self.covariance[involved]
        with_each_other = with_terms[:, involved] @ weights.T + np.eye(len(design))
        whiten = np.linalg.inv(np.linalg.cholesky(with_each_other))
        learnt = whiten.astype(weights.dtype) @ with_terms
        explained = learnt.T @ learnt
        covariance = np.subtract(self.covariance, explained, out=explained)  # new memory costs more than this
        return replace(self, mean=self.mean + (whiten @ surprise) @ learnt, covariance=covariance)
