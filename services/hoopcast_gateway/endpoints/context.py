"""A handler reaches the rest of the gateway through its `context` argument."""

from litestar.di import NamedDependency
from litestar.params import SkipValidation

from hoopcast.settings import Settings
from hoopcast_gateway.delay import HeldBack, latest_moment
from hoopcast_gateway.game_lookup import GameLookup
from hoopcast_gateway.game_reports import GameReports
from hoopcast_gateway.past.reader import HistoryReader
from hoopcast_gateway.tonight.broadcast import Broadcast
from hoopcast_gateway.tonight.store import RunStore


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
