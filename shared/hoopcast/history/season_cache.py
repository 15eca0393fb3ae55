"""Keeps in memory what was computed from a season, until that season changes."""

from collections.abc import Callable
from threading import Lock
from typing import Generic, TypeVar

from hoopcast.history.connection import Connection, connected_league
from hoopcast.history.listings import season_digest

Value = TypeVar("Value")


class SeasonCache(Generic[Value]):
    """Holds the latest value for each season of each league."""

    def __init__(self) -> None:
        self._held: dict[tuple[str, str | None], tuple[object, Value]] = {}
        self._working = Lock()

    def get(
        self, connection: Connection, season: str | None, rests_on: object, work: Callable[[], Value]
    ) -> Value:
        """Give the result of `work`, called again only once the season or `rests_on` has changed."""
        key = connected_league(connection).name, season
        basis = connection.info.dsn, season and season_digest(connection, season), rests_on
        if (held := self._held.get(key)) is None or held[0] != basis:
            with self._working:  # Many readers who ask at once cost one season's work and memory.
                if (held := self._held.get(key)) is None or held[0] != basis:
                    held = self._held[key] = basis, work()
        return held[1]
