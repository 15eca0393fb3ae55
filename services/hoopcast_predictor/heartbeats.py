"""Makes heartbeats without calling the models. In a live game, most records are heartbeats."""

from datetime import datetime

from msgspec.structs import replace

from hoopcast.messages.internal import Progress
from hoopcast.messages.public import Update

_MAX_GAMES = 10_000  # A game that its feed abandons never ends.


class LatestUpdates:
    """Remembers the latest update of each live game."""

    def __init__(self) -> None:
        self._updates: dict[tuple[str, str, int], Update] = {}

    def remember(self, progress: Progress, update: Update) -> None:
        self._updates.pop(_key(progress), None)
        if len(self._updates) >= _MAX_GAMES:
            self._updates.clear()
        if update.status == "live":
            self._updates[_key(progress)] = replace(update, kind="heartbeat", received_at=None, revision=None)

    def heartbeat(self, progress: Progress, now: datetime) -> Update | None:
        """Give the record's update, if it is a heartbeat and the update that it repeats is remembered."""
        event, latest = progress.events[0], self._updates.get(_key(progress))
        if event.kind == "heartbeat" and latest and latest.seq == event.seq:
            return replace(latest, stale=progress.stale, published_at=now)
        return None


def _key(progress: Progress) -> tuple[str, str, int]:
    return progress.run, progress.game_id, progress.epoch
