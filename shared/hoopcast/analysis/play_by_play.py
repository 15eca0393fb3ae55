"""This has moved to `hoopcast.analysis.game_files`."""

from hoopcast.analysis.game_files import to_forecast

__all__ = ["to_forecast"]
