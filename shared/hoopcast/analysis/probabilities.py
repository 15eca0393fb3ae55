"""This has moved to `hoopcast.analysis.probability_table`."""

from hoopcast.analysis.probability_table import probabilities, with_priors

__all__ = ["probabilities", "with_priors"]
