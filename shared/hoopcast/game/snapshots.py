"""Moments of a game, which are all that a model sees of it."""

from dataclasses import dataclass

import numpy as np

from hoopcast.game import clock
from hoopcast.game.arrays import Columns, Floats, Ints

MOMENTUM_WINDOWS = (15, 30, 60)
TIP_OFF = -1


@dataclass(frozen=True)
class Snapshots(Columns):
    """Signed columns are positive for the home team."""

    play: Ints  # the row of the latest play in what was folded, or TIP_OFF
    period: Ints
    clock: Floats
    home_score: Ints
    away_score: Ints
    possession: Ints  # 0 while the ball is loose, between periods, or unknown
    free_throws: Ints  # still owed
    next_ball: Ints  # possession once those free throws are taken
    momentum: Ints  # change in the lead, a column for each of MOMENTUM_WINDOWS

    @property
    def elapsed(self) -> Floats:
        return clock.elapsed(self.period, self.clock)

    @property
    def seconds_left(self) -> Floats:
        return clock.seconds_left(self.period, self.clock)

    @property
    def lead(self) -> Ints:
        return self.home_score - self.away_score

    @property
    def last_rows(self) -> Ints:
        """Where each game ends."""
        return np.append(np.flatnonzero(np.diff(self.game)), len(self) - 1)

    @property
    def lengths(self) -> Ints:
        """Each game's length in seconds, were it to end with the period it has reached."""
        return clock.PERIOD_END[np.maximum(self.period[self.last_rows], clock.QUARTERS)]
