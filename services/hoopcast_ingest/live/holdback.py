"""Which replies to believe. A feed is served from caches, so one can be older than the one before it."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from hoopcast.game.clock import QUARTERS
from hoopcast.game.plays import Play
from hoopcast.game.record import Game, Status
from hoopcast_ingest.live.documents import PollError

HOLD_SECONDS = 30.0

_PROGRESS: dict[Status, int] = {"scheduled": 0, "live": 1, "postponed": 1, "final": 2}


class Holdback:
    """A step back in the game is a stale copy, unless it lasts. Then the scorer has taken something back."""

    def __init__(self) -> None:
        self.believed: Game | None = None
        self._replaced: set[int] = set()
        self._doubted_since: float | None = None

    def consider(self, reply: Game, now: float) -> Game:
        """The game to publish for this reply. Raises `PollError` while the reply is held back."""
        believed = self.believed
        if believed and believed.plays and not reply.plays:
            if reply.status != "postponed":
                raise PollError("empty", "the reply has no plays, and the last one had")
            reply = replace(reply, plays=believed.plays)
        if believed is not None and self._steps_back(believed, reply):
            if not self._has_lasted(now):
                raise PollError("older", "the reply is older than the last")
        elif _awaits_last_plays(reply, believed) and not self._has_lasted(now):
            return self._believe(replace(reply, status="live", home_score=None, away_score=None))
        self._doubted_since = None
        return self._believe(reply)

    def _steps_back(self, believed: Game, reply: Game) -> bool:
        return (
            _PROGRESS[reply.status] < _PROGRESS[believed.status]
            or _reach(reply.plays) < _reach(believed.plays)
            or _fingerprint(reply) in self._replaced
        )

    def _has_lasted(self, now: float) -> bool:
        if self._doubted_since is None:
            self._doubted_since = now
        return now - self._doubted_since >= HOLD_SECONDS

    def _believe(self, game: Game) -> Game:
        if self.believed and self.believed.plays:
            self._replaced.add(_fingerprint(self.believed))
        self._replaced.discard(_fingerprint(game))
        self.believed = game
        return game


def _reach(plays: Sequence[Play]) -> tuple[tuple[int, float], int]:
    """How far the plays go on the clock, and how many they are."""
    return max(((play.period, -play.clock) for play in plays), default=(0, 0.0)), len(plays)


def _fingerprint(game: Game) -> int:
    result = (game.home_score, game.away_score) if game.status == "final" else None
    return hash(msgspec.msgpack.encode((game.plays, result)))


def _awaits_last_plays(reply: Game, believed: Game | None) -> bool:
    """The final can be ahead of the plays, and it would close the last seconds without them."""
    if reply.status != "final" or (believed and believed.status == "final"):
        return False
    (period, clock), _ = _reach(reply.plays)
    shown = next(
        ((p.home_score, p.away_score) for p in reversed(reply.plays) if p.home_score is not None), (0, 0)
    )
    at_the_horn = period >= QUARTERS and clock == 0 and shown[0] != shown[1]
    return not at_the_horn and shown != (reply.home_score, reply.away_score)
