"""The queries are named here without being imported, so that only a worker's process loads the analysis."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["game_queries", "library", "season_queries"]


class _LazyModule:
    """Its functions can be sent to another process, and import their module when they are called."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, function: str) -> Any:
        return partial(_call, self._module, function)


def _call(module: str, function: str, /, *args: Any, **kwargs: Any) -> Any:
    return getattr(import_module(module), function)(*args, **kwargs)


if TYPE_CHECKING:
    import hoopcast as library
    from hoopcast_gateway.past import game_queries, season_queries
else:
    library = _LazyModule("hoopcast")
    game_queries = _LazyModule("hoopcast_gateway.past.game_queries")
    season_queries = _LazyModule("hoopcast_gateway.past.season_queries")
