"""Writing games to the `plays` topic, from ingest or from a feed of your own."""

from hoopcast.game.plays import Kind, Play
from hoopcast.game.record import Header, Player
from hoopcast.publishing.knowledge import Line
from hoopcast.publishing.publisher import Publisher

__all__ = ["Header", "Kind", "Line", "Play", "Player", "Publisher"]
