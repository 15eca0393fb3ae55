"""The end of a period. A clock that shows 0 is not yet the horn while the ball or a free throw is in hand."""

from dataclasses import replace

import numpy as np

from hoopcast.game import clock
from hoopcast.game.arrays import Bools
from hoopcast.game.snapshots import Snapshots


def past_the_horn(snapshots: Snapshots) -> tuple[Snapshots, Bools]:
    """`snapshots` with each break moved on to the start of the next period, and where the game is over."""
    horn = (snapshots.clock == 0) & (snapshots.possession == 0) & (snapshots.free_throws == 0)
    if not horn.any():
        return snapshots, horn
    over = horn & (snapshots.period >= clock.QUARTERS) & (snapshots.lead != 0)
    plays_on = horn & ~over
    period = np.minimum(snapshots.period + plays_on, clock.MAX_PERIODS)
    left = np.where(plays_on, clock.PERIOD_LENGTH[period], snapshots.clock)
    return replace(snapshots, period=period, clock=left), over
