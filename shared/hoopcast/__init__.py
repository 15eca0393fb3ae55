"""Live NBA win probabilities. The two calls here need no server, and are imported only when first used."""

import pkgutil
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hoopcast.analysis.play_by_play import win_probabilities
    from hoopcast.analysis.situation import win_probability

__all__ = ["win_probabilities", "win_probability"]

_MODULES = {"win_probabilities": "play_by_play", "win_probability": "situation"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'hoopcast' has no attribute {name!r}")
    return pkgutil.resolve_name(f"hoopcast.analysis.{_MODULES[name]}:{name}")
