"""Lists the live feeds. A new one gets a client in its provider's package, and a place here."""

from hoopcast.sources.espn.client import Espn
from hoopcast.sources.nba.client import Nba
from hoopcast.sources.polling.source import Replies, Source

__all__ = ["FEED_NAMES", "Espn", "Feed", "Nba", "Replies", "Source"]

Feed = Espn | Nba
FEED_NAMES = ("espn", "nba")
