"""This has moved to `hoopcast.analysis.wpa`."""

from hoopcast.analysis.wpa import wpa

__all__ = ["wpa"]
