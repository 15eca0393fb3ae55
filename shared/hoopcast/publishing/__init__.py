"""Writes games to the `plays` topic, from ingest or from a feed of your own."""

from typing import TYPE_CHECKING

import lazy_loader  # type: ignore[import-untyped]

from hoopcast.game.game import Header, Player, TeamBox
from hoopcast.game.plays import Kind, Play
from hoopcast.game.prior import Prior

if TYPE_CHECKING:
    from hoopcast.publishing.header_defaults import Line
    from hoopcast.publishing.publisher import Publisher

__all__ = ["Header", "Kind", "Line", "Play", "Player", "Prior", "Publisher", "TeamBox"]

# These bring the ratings and Postgres, which the package's other modules do without.
__getattr__, _, _ = lazy_loader.attach(
    __name__, [], {"header_defaults": ["Line"], "publisher": ["Publisher"]}
)
