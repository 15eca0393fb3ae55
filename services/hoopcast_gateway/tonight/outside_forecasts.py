"""Outside forecasts are kept apart from the runs, as one may come for a game that never does."""

from collections import OrderedDict
from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from hoopcast.messages.outside import MAX_FORECASTS, MAX_SOURCES, ReceivedForecast

MAX_HELD = 100_000
_GAME_COSTS = 4  # as much memory as so many forecasts


class Outside(Struct, gc=False):
    """This event carries someone else's probability for a game that is to come or under way."""

    game_id: str
    run: str
    source: str
    p_home: float
    seq: Annotated[int, Meta(description="Of the game's latest update")]
    elapsed: Annotated[float, Meta(description="Seconds played")]
    arrived_at: datetime


class OutsideForecasts:
    def __init__(self) -> None:
        self._games: OrderedDict[tuple[str, str], dict[str, dict[datetime, ReceivedForecast]]] = OrderedDict()
        self._held = 0

    def take(self, forecast: ReceivedForecast) -> bool:
        """Keep the forecast, unless it is a repeat or past a limit. The stalest game makes room."""
        key = forecast.run, forecast.game_id
        self._held += _GAME_COSTS * (key not in self._games)
        sources = self._games.setdefault(key, {})
        if forecast.source not in sources and len(sources) == MAX_SOURCES:
            return False
        known = sources.setdefault(forecast.source, {})
        if forecast.made_at in known or len(known) == MAX_FORECASTS:
            return False
        known[forecast.made_at] = forecast
        self._games.move_to_end(key)
        self._held += 1
        while self._held > MAX_HELD and len(self._games) > 1:
            self._held -= _GAME_COSTS + sum(map(len, self._games.popitem(last=False)[1].values()))
        return True

    def of_game(self, run: str, game_id: str) -> list[ReceivedForecast]:
        return [each for known in self._games.get((run, game_id), {}).values() for each in known.values()]
