"""Tells game time. `clock` is the seconds left in a period, and `elapsed` those played since tip-off."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hoopcast.game.arrays import Floats, Ints


@dataclass(frozen=True)
class GameClock:
    """Tells how a league divides a game into periods."""

    periods: int  # in regulation
    period_seconds: int
    overtime_seconds: int = 300
    max_periods: int = 12
    period_name: str = "quarter"

    @property
    def regulation(self) -> int:
        """Give the length of a game with no overtime, in seconds."""
        return self.periods * self.period_seconds

    @cached_property
    def period_length(self) -> Ints:
        """Give the seconds in each period, indexed by its number. There is no period 0."""
        overtimes = [self.overtime_seconds] * (self.max_periods - self.periods)
        return np.array([0] + [self.period_seconds] * self.periods + overtimes)

    @cached_property
    def period_end(self) -> Ints:
        """Give the second at which each period ends, indexed by its number."""
        return self.period_length.cumsum()

    @cached_property
    def period_at_second(self) -> Ints:
        """Give the period of each whole second. The second at which a period ends belongs to the next."""
        return np.repeat(np.arange(self.max_periods + 1, dtype=np.int8), self.period_length)

    @cached_property
    def clock_at_second(self) -> Floats:
        return self.period_end[self.period_at_second] - np.arange(self.period_end[-1], dtype=np.float64)

    def elapsed(self, period: Ints, clock: Floats) -> Floats:
        return self.period_end[period] - clock

    def seconds_left(self, period: Ints, clock: Floats) -> Floats:
        """Give the time until the game can next end: the rest of regulation, or of this overtime."""
        return clock + np.maximum(self.regulation - self.period_end[period], 0)

    def describe(self, period: int, clock: float) -> str:
        """Write a time as a scoreboard shows it: `Q3 4:07`, `Q4 23.1`, `2OT 5:00`."""
        overtimes, letter = period - self.periods, self.period_name[0].upper()
        name = f"{letter}{period}" if overtimes < 1 else "OT" if overtimes == 1 else f"{overtimes}OT"
        minutes, seconds = divmod(int(clock), 60)
        return f"{name} {minutes}:{seconds:02}" if minutes else f"{name} {clock:.1f}"
