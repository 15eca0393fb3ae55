"""Game time. `clock` is the seconds left in a period, and `elapsed` the seconds played since tip-off."""

import numpy as np

from hoopcast.game.arrays import Floats, Ints

QUARTER = 720
OVERTIME = 300
QUARTERS = 4
REGULATION = QUARTERS * QUARTER
MAX_PERIODS = 12

# Indexed by period; there is no period 0.
PERIOD_LENGTH: Ints = np.array([0] + [QUARTER] * QUARTERS + [OVERTIME] * (MAX_PERIODS - QUARTERS))
PERIOD_END: Ints = PERIOD_LENGTH.cumsum()

# Indexed by whole second. The second at which a period ends belongs to the next one.
PERIOD_AT_SECOND: Ints = np.repeat(np.arange(MAX_PERIODS + 1, dtype=np.int8), PERIOD_LENGTH)
CLOCK_AT_SECOND: Floats = PERIOD_END[PERIOD_AT_SECOND] - np.arange(PERIOD_END[-1], dtype=np.float64)


def elapsed(period: Ints, clock: Floats) -> Floats:
    return PERIOD_END[period] - clock


def seconds_left(period: Ints, clock: Floats) -> Floats:
    """Time until the game can next end: the rest of regulation, or of this overtime."""
    return clock + np.maximum(REGULATION - PERIOD_END[period], 0)


def describe(period: int, clock: float) -> str:
    """As a scoreboard shows it: `Q3 4:07`, `Q4 23.1`, `2OT 5:00`."""
    overtimes = period - QUARTERS
    name = f"Q{period}" if overtimes < 1 else "OT" if overtimes == 1 else f"{overtimes}OT"
    minutes, seconds = divmod(int(clock), 60)
    return f"{name} {minutes}:{seconds:02}" if minutes else f"{name} {clock:.1f}"
