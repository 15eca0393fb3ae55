"""Defines the handlers' shared arguments: query parameters, and a `context` with the gateway's parts."""

from datetime import datetime
from typing import Annotated, Any

from litestar import MediaType, Response
from litestar.di import NamedDependency
from litestar.params import QueryParameter, SkipValidation

from hoopcast.settings import Settings
from hoopcast_gateway.delay import MAX_DELAY_SECONDS, HeldBack, latest_moment
from hoopcast_gateway.game_lookup import GameLookup
from hoopcast_gateway.game_reports import GameReports
from hoopcast_gateway.past.history_reader import HistoryReader
from hoopcast_gateway.tonight.broadcast import Broadcast
from hoopcast_gateway.tonight.store import RunStore

MAX_ROWS = 500
DEFAULT_ROWS = 200
SEASON_EXAMPLE = "Such as `2015-16`, or `2024` in the WNBA"

RunName = Annotated[
    str | None,
    QueryParameter(description="`live`, or a replay's or demo's id; by default, the most recently active"),
]
Delay = Annotated[
    float,
    QueryParameter(ge=0, le=MAX_DELAY_SECONDS, description="Leave out what came in the last so many seconds"),
]
At = Annotated[
    datetime | None, QueryParameter(description="Answer as of this time, such as `2026-01-15T03:20:00Z`")
]
Offset = Annotated[
    int, QueryParameter(ge=0, le=10**6, description="The rows to skip: a page's `next_offset`")
]


def encoded(body: bytes) -> Response[Any]:
    """Answer with what is JSON already."""
    return Response(body, media_type=MediaType.JSON)


class Context:
    def __init__(self, settings: Settings) -> None:
        self.league = settings.league
        self.store = RunStore()
        self.broadcast = Broadcast(self.store)
        self.history = HistoryReader(settings)
        self.lookup = GameLookup(self.store, self.history)
        self.reports = GameReports(self.history, self.league)

    def held_back(self, delay: float) -> HeldBack:
        return self.store.held_back(latest_moment(delay))


InjectedContext = NamedDependency[SkipValidation[Context]]
