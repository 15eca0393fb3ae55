"""This has moved to `hoopcast.scoring`."""

from hoopcast.scoring import LEAST

__all__ = ["LEAST"]
