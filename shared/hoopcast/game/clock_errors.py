"""Finds and corrects the plays whose clock runs ahead of the game."""

from dataclasses import replace

import numpy as np

from hoopcast.game.arrays import Ints, changed, latest
from hoopcast.game.plays import Kind, PlayColumns, kinds

# No more plays in a row than this are taken to share a wrong clock.
MOST_PLAYS_AHEAD = 5
# These do not change the score, so they can stay where their clock puts them.
STOPPAGES = (Kind.TIMEOUT, Kind.SUBSTITUTION, Kind.REVIEW, Kind.PERIOD_START, Kind.PERIOD_END)

_LONGEST_USUAL_GAP = 60
_TIMES_THE_MEAN_GAP = 8
_PLAYS_TO_LEARN_FROM = 5
_IS_STOPPAGE = kinds(*STOPPAGES)


def surprising_gap(elapsed: float, plays: int) -> float:
    """Say how many seconds with no play are a surprise, after `plays` plays in `elapsed` seconds."""
    if plays < _PLAYS_TO_LEARN_FROM:
        return np.inf
    return max(_LONGEST_USUAL_GAP, _TIMES_THE_MEAN_GAP * elapsed / plays)


def correct_clocks(plays: PlayColumns, rows: Ints) -> PlayColumns:
    """Give plays that jump ahead of their neighbours in the feed's order the clock of the play after them.

    No play moves to before the one that shows it wrong, so the fold stays causal. Only `rows` are read.
    """
    elapsed = plays.league.clock.elapsed(plays.period[rows], plays.clock[rows])
    steps_back = (elapsed[1:] - elapsed[:-1] < -_LONGEST_USUAL_GAP) & ~changed(plays.game[rows])[1:]
    if not steps_back.any():
        return plays
    start = latest(changed(plays.game[rows]))
    shown = (plays.home_score + plays.away_score)[rows]
    period, time_left = plays.period.copy(), plays.clock.copy()
    for back in (np.flatnonzero(steps_back) + 1).tolist():
        gap = surprising_gap(elapsed[back], back - start[back])
        first, earliest = back, max(back - MOST_PLAYS_AHEAD, start[back] + 1)
        while first > earliest and elapsed[first - 1] > elapsed[back] + gap:
            first -= 1
        # A translator may make up the start of a period, so that is no witness.
        is_witness = plays.kind[rows[back]] != Kind.PERIOD_START.code
        resumes = is_witness and 0 <= elapsed[back] - elapsed[first - 1] <= gap
        # A lower score after the step back means that those plays were forgotten, and these are on time.
        later_scores = shown[back : back + MOST_PLAYS_AHEAD]
        forgotten = ((later_scores >= 0) & (later_scores < shown[first:back].max(initial=0))).any()
        if resumes and not forgotten:
            ahead = rows[first:back][~_IS_STOPPAGE[plays.kind[rows[first:back]]]]
            period[ahead], time_left[ahead] = plays.period[rows[back]], plays.clock[rows[back]]
    return replace(plays, period=period, clock=time_left)
