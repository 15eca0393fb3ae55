"""Tells whether a game has started or is over, whatever its feed calls it."""

from hoopcast.game.fold import fold
from hoopcast.game.game import Game, Status
from hoopcast.game.plays import PlayColumns
from hoopcast.game.snapshots import Snapshots


def status_of(game: Game, snapshots: Snapshots | None = None) -> Status:
    """Call a game live from its first play until it has a winner. `snapshots` saves folding it again."""
    if game.status == "scheduled" and game.plays:
        return "live"
    if game.status != "final":
        return game.status
    if score := game.official_score:
        return "live" if score[0] == score[1] else "final"
    if snapshots is None:
        snapshots = fold(PlayColumns.from_plays(game.plays, game.header.rules))
    return "final" if snapshots.lead[-1] else "live"


def has_started(status: Status, has_plays: bool) -> bool:
    """Tell whether a game has a play or a result. From then on its header is frozen."""
    return has_plays or status == "final"
