"""Decides which replies to believe. A feed is served from caches, so one can be older than the last."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from hoopcast.game.game import Game, Status
from hoopcast.game.plays import Kind, Play
from hoopcast.sources.polling.http import PollError

# In seconds of game time. No two plays of 2024-25 are more than 40 apart.
_LONGEST_GAP = 45

_PROGRESS: dict[Status, int] = {"scheduled": 0, "live": 1, "postponed": 1, "final": 2}


class StaleFilter:
    """Holds back a step back in the game, or a final with time left, until it has lasted `hold` seconds."""

    def __init__(self, hold: float) -> None:
        self.believed: Game | None = None
        self._hold = hold
        self._replaced: set[int] = set()
        self._believed_fingerprint = 0
        self._doubt: tuple[object, float] | None = None
        self._status_since = 0.0

    def consider(self, reply: Game, now: float) -> Game:
        """Give the game to publish for this reply. Raises `PollError` while the reply is held back."""
        believed = self.believed
        if believed and reply.status == "postponed" and not reply.plays:
            reply = replace(reply, plays=believed.plays)
        fingerprint = _fingerprint(reply)
        if believed and self._steps_back(believed, reply, fingerprint, now):
            if not self._has_lasted("a step back", now):
                raise PollError("older", "the reply is older than the last")
        elif _is_early_final(reply, believed) and not self._has_lasted(len(reply.plays), now):
            live = replace(reply, status="live", home_score=None, away_score=None)
            return self._believe(live, _fingerprint(live), now)
        self._doubt = None
        return self._believe(reply, fingerprint, now)

    def _steps_back(self, believed: Game, reply: Game, fingerprint: int, now: float) -> bool:
        if believed.status == "postponed" and now - self._status_since >= self._hold:
            return False  # no cache is this old, so the game is resumed or played anew
        (sure, sure_reach), (told, told_reach) = _without_jumps(believed), _without_jumps(reply)
        if _PROGRESS[reply.status] < _PROGRESS[believed.status] and told_reach <= sure_reach:
            return True
        if reply.header.provider != believed.header.provider:
            return told_reach < sure_reach
        ids = {play.id for play in reply.plays}
        if any(play.id not in ids for play in sure) and (told_reach, len(told)) < (sure_reach, len(sure)):
            return True
        mends_a_jump = any(play not in reply.plays for play in believed.plays[len(sure) :])
        return fingerprint in self._replaced and not mends_a_jump

    def _has_lasted(self, doubted: object, now: float) -> bool:
        if self._doubt is None or self._doubt[0] != doubted:
            self._doubt = doubted, now
        return now - self._doubt[1] >= self._hold

    def _believe(self, game: Game, fingerprint: int, now: float) -> Game:
        if self.believed is None or self.believed.status != game.status:
            self._status_since = now
        if self.believed and len(game.plays) < len(self.believed.plays) / 2:
            self._replaced.clear()  # the game has begun again, and may well begin as it did before
        elif self.believed and self.believed.plays:
            self._replaced.add(self._believed_fingerprint)
        self.believed, self._believed_fingerprint = game, fingerprint
        self._replaced.discard(fingerprint)
        return game


def _fingerprint(game: Game) -> int:
    result = (game.home_score, game.away_score) if game.status == "final" else None
    return hash(msgspec.msgpack.encode((game.plays, result, game.status == "postponed")))


def reaches_the_end(game: Game) -> bool:
    """Tell whether the plays run to the end of a last period, and show a winner."""
    plays, _ = _without_jumps(game)
    scores = ((play.home_score, play.away_score) for play in reversed(plays) if play.home_score is not None)
    home, away = next(scores, (0, 0))
    return home != away and plays[-1].period >= game.header.rules.clock.periods and plays[-1].clock == 0


def _is_early_final(reply: Game, believed: Game | None) -> bool:
    """Tell whether a final comes before its plays reach the buzzer. More plays put it in doubt again."""
    settled = believed is not None and believed.status == "final" and len(reply.plays) <= len(believed.plays)
    return reply.status == "final" and not settled and not reaches_the_end(reply)


def _without_jumps(game: Game) -> tuple[Sequence[Play], float]:
    """Return the plays, less any last ones far ahead of the rest, and the game time that they reach."""
    plays, period_end = game.plays, game.header.rules.clock.period_end

    def elapsed(row: int) -> float:
        return float(period_end.take(plays[row].period, mode="clip")) - plays[row].clock

    end = len(plays)
    for row in reversed(range(end - 1)):
        # A start is made up for any period that has a play, so it is no witness.
        if plays[row].kind is not Kind.PERIOD_START:
            gap = elapsed(end - 1) - elapsed(row)
            if 0 < gap <= _LONGEST_GAP:
                break
            end = row + 1 if gap else end
    return plays[:end], elapsed(end - 1) if end else 0.0
