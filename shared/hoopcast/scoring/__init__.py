"""How good forecasts were: Brier, log loss, calibration and intervals. NumPy only."""

from hoopcast.scoring.calibration import BINS, ReliabilityBins, reliability
from hoopcast.scoring.intervals import Interval, resampled_mean
from hoopcast.scoring.rules import LEAST, MOST, brier, log_loss, log_losses, squared_errors

__all__ = [
    "BINS",
    "LEAST",
    "MOST",
    "Interval",
    "ReliabilityBins",
    "brier",
    "log_loss",
    "log_losses",
    "reliability",
    "resampled_mean",
    "squared_errors",
]
