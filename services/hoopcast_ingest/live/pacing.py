"""Decides how soon to poll a game again: sooner when much is at stake, and later while little is."""

import math

from hoopcast.game.game import Game
from hoopcast.game.plays import Kind

# These are multiples of the polling interval. At the slow one, a missing basket is still right within 10 s.
FAST, USUAL, SLOW = 0.4, 1.0, 2.5

# Clutch time is five minutes and five points. These are a play wider, since the next may be its first.
_LATE_SECONDS, _CLOSE_LEAD = 330, 8
_BREAKS = (Kind.TIMEOUT, Kind.PERIOD_END)
_DURING_A_BREAK = (Kind.SUBSTITUTION, Kind.REVIEW, Kind.OTHER)
# A finish that has not changed for this long is a feed that has stopped.
_LONGEST_STOPPAGE_SECONDS = 300

# For each second of game clock, a game's breaks save the polls of about this many seconds.
_SAVED_IN_A_GAME_SECOND = 0.5
_BETWEEN_NIGHTS_SECONDS = 3600


def pace_of(game: Game) -> float:
    """Give the multiple of the polling interval that this moment of a game is worth."""
    if not game.plays:
        return SLOW if game.status == "scheduled" else USUAL
    last, clock = game.plays[-1], game.header.rules.clock
    shown = ((play.home_score, play.away_score) for play in reversed(game.plays))
    lead = next((abs(home - away) for home, away in shown if home is not None and away is not None), 0)
    left = last.clock + max(clock.periods - last.period, 0) * clock.period_seconds
    if not left:  # The final is about to be called, or an overtime is minutes away.
        if not lead and last.kind is Kind.PERIOD_END:
            return SLOW
        return FAST if lead <= _CLOSE_LEAD else USUAL
    if left <= _LATE_SECONDS and lead <= _CLOSE_LEAD:
        return FAST
    # This is Bill James's rule for a lead that is safe, whoever has the ball.
    is_decided = lead - 3.5 > math.sqrt(left)
    latest = next((play.kind for play in reversed(game.plays) if play.kind not in _DURING_A_BREAK), None)
    return SLOW if is_decided or latest in _BREAKS else USUAL


class RequestBudget:
    """Counts the polls that a night's games have saved against one an interval. Only those are spent."""

    def __init__(self) -> None:
        self.saved = 0.0
        self._changed_at = -math.inf

    def add(self, polls: float, now: float) -> None:
        if now - self._changed_at > _BETWEEN_NIGHTS_SECONDS:
            self.saved = 0.0
        self.saved, self._changed_at = self.saved + polls, now


class Pacer:
    """Chooses the pauses of one game that is live or due to start."""

    def __init__(self, interval: float, budget: RequestBudget) -> None:
        self._interval, self._budget = interval, budget
        self._last: tuple[float, float] | None = None  # when the last pause began, and its length

    def pause(self, game: Game, now: float, *, quiet_for: float, fresh_for: float, in_doubt: bool) -> float:
        """Give the seconds until the next poll, after a good one.

        The feed's cache keeps this copy for `fresh_for` seconds, and `in_doubt` tells of a score to confirm.
        """
        self._budget.add(self._saved_by_last_pause(game, now), now)
        pace = pace_of(game)
        is_unaffordable = self._budget.saved < 1 or quiet_for > _LONGEST_STOPPAGE_SECONDS
        if (pace == FAST and is_unaffordable) or (pace == SLOW and in_doubt):
            pace = USUAL
        # The next request may reach another cache, so none makes us wait longer than usual.
        pause = max(pace * self._interval, min(fresh_for, self._interval))
        self._last = now, pause
        return pause

    def _saved_by_last_pause(self, game: Game, now: float) -> float:
        if self._last:
            began, pause = self._last
            return min(max(now - began, 0), pause) / self._interval - 1
        # A restart must not cost a finish its pace, so a game that is joined late brings its usual savings.
        clock, last = game.header.rules.clock, game.plays[-1] if game.plays else None
        played = float(clock.period_end[last.period]) - last.clock if last else 0.0
        return min(played, clock.regulation) * _SAVED_IN_A_GAME_SECOND / self._interval
