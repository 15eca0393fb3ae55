"""Replicates published methods, which are shown beside ours. Nothing live imports them."""

from hoopcast.errors import HoopcastError
from hoopcast.game.league import League


def require_papers(league: League, method: str) -> None:
    """Refuse a paper's method in a league that it did not study."""
    if not league.has_papers:
        raise HoopcastError(f"{method} replicates a paper on the NBA, and is NBA-only: leave it out")
