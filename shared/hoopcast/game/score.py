"""The score after each play."""

import numpy as np

from hoopcast.game.arrays import Ints, changed, latest, running_total
from hoopcast.game.plays import AWAY, HOME, NOT_SHOWN, PlayColumns


def keep_score(plays: PlayColumns, start: Ints) -> tuple[Ints, Ints]:
    """Add up each play's own points, and use the scores that the feed shows as a check.

    A shown score that disagrees is a typo until the next basket disagrees in the same way. Then a play
    is missing or points came off the board, and the shown score is believed.
    """
    home = running_total(plays.points * (plays.side == HOME), start)
    away = running_total(plays.points * (plays.side == AWAY), start)
    home_gap, away_gap = plays.home_score - home, plays.away_score - away

    shown = np.flatnonzero((plays.home_score != NOT_SHOWN) & (plays.away_score != NOT_SHOWN))
    confirmed = ~changed(home_gap[shown]) & ~changed(away_gap[shown]) & (plays.points[shown] > 0)
    tip_off = shown == start[shown]
    joins_mid_game = np.roll(tip_off, 1) & (plays.period[shown] > 1)
    believed = np.zeros(len(plays), dtype=np.bool_)
    believed[shown] = tip_off | confirmed | joins_mid_game

    source = latest(believed)
    return (home + home_gap[source]).astype(np.int16), (away + away_gap[source]).astype(np.int16)
