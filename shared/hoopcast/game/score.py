"""The score after each play."""

import numpy as np

from hoopcast.game import clock
from hoopcast.game.arrays import Bools, Ints, changed, latest, running_total
from hoopcast.game.plays import AWAY, HOME, KIND_CODE, NOT_SHOWN, Kind, PlayColumns

_SECONDS_OF_DOUBT = 120
_POINTS_ON_ONE_PLAY = 4
_FIRST_MINUTE = 60
_FEWEST_SECONDS_A_POINT = 10


def keep_score(plays: PlayColumns, start: Ints) -> tuple[Ints, Ints]:
    """Add up each play's own points, and use the scores that the feed shows as a check.

    A shown score that disagrees is a typo until baskets have gone on disagreeing in the same way. Then a
    play is missing or points came off the board, and the shown score is believed.
    """
    home = running_total(plays.points * (plays.side == HOME), start)
    away = running_total(plays.points * (plays.side == AWAY), start)
    home_gap, away_gap = plays.home_score - home, plays.away_score - away

    shown = (plays.home_score != NOT_SHOWN) & (plays.away_score != NOT_SHOWN)
    believed = _opening_scores(plays, start, shown)
    # Any other row may repeat an old score.
    checks = shown & (believed | (plays.points > 0) | (plays.kind == KIND_CODE[Kind.PERIOD_END]))
    believed[checks] |= _confirmed(plays[checks], home_gap[checks], away_gap[checks])

    source = latest(believed)
    return (home + home_gap[source]).astype(np.int16), (away + away_gap[source]).astype(np.int16)


def _opening_scores(plays: PlayColumns, start: Ints, shown: Bools) -> Bools:
    """The tip-off's 0-0, and the first score of a feed that joins later, which is taken at its word."""
    first_play = np.minimum(start + 1, len(plays) - 1)
    joins_late = clock.elapsed(plays.period, plays.clock)[first_play] > _SECONDS_OF_DOUBT
    scores_shown = running_total(shown, start)
    opening: Bools = shown & ((scores_shown == 1) | ((scores_shown == 2) & joins_late))
    return opening


def _confirmed(checks: PlayColumns, home_gap: Ints, away_gap: Ints) -> Bools:
    """A gap must be possible when it opens, then last two minutes, or longer than the game has left."""
    elapsed = clock.elapsed(checks.period, checks.clock)
    opening = latest(changed(checks.game) | changed(home_gap) | changed(away_gap))
    opened, before = elapsed[opening], opening - 1
    agrees = (home_gap == 0) & (away_gap == 0)
    doubt = np.minimum(clock.seconds_left(checks.period, checks.clock), _SECONDS_OF_DOUBT)
    # One that is there from the first minute is a game that opened above 0-0.
    lasted = (elapsed - opened > doubt) & (opened > _FIRST_MINUTE)
    most_missed = _POINTS_ON_ONE_PLAY + (opened - elapsed[before]) / _FEWEST_SECONDS_A_POINT
    # Too few points just after a typo are the rest of that typo: a basket with the wrong clock.
    most_taken_back = _POINTS_ON_ONE_PLAY * (agrees | lasted)[before]
    for gap in (home_gap, away_gap):
        lasted = lasted & (gap >= -most_taken_back) & (gap - np.maximum(gap[before], 0) <= most_missed)
    confirmed: Bools = lasted | (agrees & (checks.points > 0))
    return confirmed
