"""Works out the score after each play."""

import numpy as np

from hoopcast.game.arrays import Bools, Floats, Ints, changed, latest, running_total
from hoopcast.game.plays import AWAY, HOME, NOT_SHOWN, Kind, PlayColumns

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
    if not ((home_gap | away_gap) * shown).any():
        return home.astype(np.int16), away.astype(np.int16)
    believed = _opening_scores(plays, start, shown)
    # Any other row may repeat an old score.
    checks = np.flatnonzero(shown & (believed | (plays.points > 0) | (plays.kind == Kind.PERIOD_END.code)))
    believed[checks] |= _confirmed(plays[checks], home_gap[checks], away_gap[checks])

    source = latest(believed)
    return (home + home_gap[source]).astype(np.int16), (away + away_gap[source]).astype(np.int16)


def _opening_scores(plays: PlayColumns, start: Ints, shown: Bools) -> Bools:
    """Mark the tip-off's 0-0, and the first score of a feed that joins later, which is believed."""
    first_play = np.minimum(start + 1, len(plays) - 1)
    joins_late = plays.league.clock.elapsed(plays.period, plays.clock)[first_play] > _SECONDS_OF_DOUBT
    scores_shown = running_total(shown, start)
    opening: Bools = shown & ((scores_shown == 1) | ((scores_shown == 2) & joins_late))
    return opening


def _confirmed(checks: PlayColumns, home_gap: Ints, away_gap: Ints) -> Bools:
    """Mark the scores to believe: a basket's that agrees with the sum, and any whose gap is real.

    A gap is the shown score less the sum. It is real if it has lasted, and its size can be explained.
    """
    elapsed = checks.league.clock.elapsed(checks.period, checks.clock)
    first_with_gap = latest(changed(checks.game) | changed(home_gap) | changed(away_gap))
    before_gap, opened_at = first_with_gap - 1, elapsed[first_with_gap]
    agrees = (home_gap == 0) & (away_gap == 0)
    lasted = _has_lasted(checks, elapsed, opened_at)

    # Too few points just after a typo are the rest of that typo: a basket with the wrong clock.
    after_a_typo = ~(agrees | lasted)[before_gap]
    most_taken_back = np.where(after_a_typo, 0, _POINTS_ON_ONE_PLAY)
    most_missed = _POINTS_ON_ONE_PLAY + (opened_at - elapsed[before_gap]) / _FEWEST_SECONDS_A_POINT

    def explained(gap: Ints) -> Bools:
        newly_missed = gap - np.maximum(gap[before_gap], 0)
        within: Bools = (gap >= -most_taken_back) & (newly_missed <= most_missed)
        return within

    confirmed: Bools = (agrees & (checks.points > 0)) | (lasted & explained(home_gap) & explained(away_gap))
    return confirmed


def _has_lasted(checks: PlayColumns, elapsed: Floats, opened_at: Floats) -> Bools:
    """Tell whether a gap has outlasted two minutes, or the time left. An early one is a wrong 0-0."""
    doubt = np.minimum(checks.league.clock.seconds_left(checks.period, checks.clock), _SECONDS_OF_DOUBT)
    lasted: Bools = (elapsed - opened_at > doubt) & (opened_at > _FIRST_MINUTE)
    return lasted
