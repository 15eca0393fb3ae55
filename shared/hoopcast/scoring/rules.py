"""Scoring rules; lower is better. `happened` is one outcome for all the forecasts, or one for each."""

import numpy as np

from hoopcast.game.arrays import Bools, Floats

# Nothing is certain before the final. A feed that says so anyway is scored as if it had said this.
LEAST, MOST = 0.0001, 0.9999


def squared_errors(p: Floats, happened: Bools | bool) -> Floats:
    return np.square(p - happened)


def log_losses(p: Floats, happened: Bools | bool) -> Floats:
    losses: Floats = -np.log(np.maximum(np.where(happened, p, 1 - p), LEAST))
    return losses


def brier(p: Floats, happened: Bools | bool) -> float:
    return float(squared_errors(p, happened).mean())


def log_loss(p: Floats, happened: Bools | bool) -> float:
    return float(log_losses(p, happened).mean())
