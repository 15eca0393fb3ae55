"""This has moved to `hoopcast.scoring`."""

from hoopcast.scoring import BINS, ReliabilityBins

__all__ = ["BINS", "ReliabilityBins"]
