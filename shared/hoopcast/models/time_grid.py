"""Samples and interpolates for the models that keep a row for each of a few times left in the game."""

from dataclasses import replace

import numpy as np

from hoopcast.game.arrays import Bools, Floats, Ints
from hoopcast.game.snapshots import Snapshots


def between_rows(snapshots: Snapshots, seconds_left: Floats) -> tuple[Ints, Floats]:
    """Give the row with no more time left than each snapshot, and how far it is towards the next."""
    position = np.interp(snapshots.seconds_left, seconds_left, np.arange(len(seconds_left)))
    row = np.minimum(position.astype(np.intp), len(seconds_left) - 2)
    return row, position - row


def sample_at(plays: Snapshots, seconds_left: Floats) -> tuple[Snapshots, Ints]:
    """Give each game at each of `seconds_left`, in regulation and each overtime, with that time's row."""
    clock = plays.league.clock
    ends = clock.period_end[clock.periods :, None]
    longest = np.where(ends == clock.regulation, clock.regulation, clock.overtime_seconds)
    on_the_clock = (seconds_left > 0) & (seconds_left <= longest)
    game, end, row = np.nonzero(on_the_clock & (ends <= plays.lengths[:, None, None]))
    second = (ends - seconds_left)[end, row].astype(np.intp)
    apart = clock.period_end[-1] + 1.0
    play = np.searchsorted(plays.game * apart + plays.elapsed, game * apart + second, "right") - 1
    held = replace(plays[play], period=clock.period_at_second[second], clock=clock.clock_at_second[second])

    # No whole second has nothing left, but a clock that is rounded down shows 0 for the last plays.
    at_zero = plays[np.flatnonzero(plays.clock == 0)]
    at_zero = at_zero[at_zero.seconds_left == 0]
    return held.followed_by(at_zero), np.append(row, np.zeros(len(at_zero), dtype=np.intp))


def past_period_end(snapshots: Snapshots, trust_tenths: bool) -> tuple[Snapshots, Bools]:
    """Move each break on to the start of the next period, and tell where the game is over."""
    no_last_shot = (snapshots.possession == 0) | (trust_tenths & (snapshots.has_tenths != 0))
    ended = (snapshots.clock == 0) & no_last_shot & (snapshots.free_throws == 0)
    if not ended.any():
        return snapshots, ended
    clock = snapshots.league.clock
    over = ended & (snapshots.period >= clock.periods) & (snapshots.lead != 0)
    plays_on = ended & ~over
    period = np.minimum(snapshots.period + plays_on, clock.max_periods)
    left = np.where(plays_on, clock.period_length[period], snapshots.clock)
    return replace(snapshots, period=period, clock=left), over
