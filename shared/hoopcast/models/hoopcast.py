"""Our own model is a table of log-odds by time, lead and ball, plus what is left of the pregame expectation.

The table rises with the lead and with the ball, no weight is negative, and everything between two rows is
interpolated. So more points, the ball or a better line never hurt, and time alone makes no jumps.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import comb

import numpy as np

from hoopcast.game.arrays import Floats, Ints
from hoopcast.game.snapshots import BallState, Snapshots
from hoopcast.models.interface import PriorColumns, Season
from hoopcast.models.live_ball import LiveBall
from hoopcast.models.time_grid import between_rows

MOST_FREE_THROWS = 3
POINTS = np.arange(MOST_FREE_THROWS + 1)


@cache
def free_throw_chances(rate: float) -> Floats:
    """Give the chance that so many free throws (rows) bring so many points (columns)."""
    return np.array(
        [[comb(owed, made) * rate**made * (1 - rate) ** (owed - made) for made in POINTS] for owed in POINTS]
    )


@dataclass(frozen=True)
class Hoopcast:
    """This is the fitted model. Versions stored without a field use its default, which never changes."""

    seconds_left: Floats  # of each row, rising
    log_odds: Floats  # between equal teams, by row, lead (0 in the middle) and ball (away, neither, home)
    edge_weight: Floats  # log-odds for each point of `edge`, by row
    edge_bend: float = 0.03
    free_throw_rate: float = 0.77
    fouls_on_threes: float = 0.0  # the share of shooting fouls, and-ones aside, that bring a third shot
    live_ball: LiveBall | None = None
    # On a clock that shows tenths, the ball loses its worth over this much of a period's end.
    buzzer_seconds: float = 0.0

    @classmethod
    def fit(cls, seasons: Sequence[Season]) -> "Hoopcast":
        from hoopcast.models.hoopcast_fit import fit_hoopcast  # keeps SciPy off the live path

        return fit_hoopcast(seasons)

    def p_home(self, snapshots: Snapshots, priors: PriorColumns) -> Floats:
        pregame = edge(priors.expected_margin, self.edge_bend)[snapshots.game]
        ball = snapshots.next_ball + 1
        if self.live_ball:
            ball = self.live_ball.columns(snapshots, ball)
        p_home = self._with_free_throws(snapshots, ball, pregame)

        expiring = ((snapshots.clock < self.buzzer_seconds) & (snapshots.has_tenths != 0)).nonzero()[0]
        if len(expiring):
            late = snapshots[expiring]
            without_ball = self._with_free_throws(late, np.ones_like(expiring), pregame[expiring])
            p_home[expiring] += (without_ball - p_home[expiring]) * (1 - late.clock / self.buzzer_seconds)
        return p_home

    def _with_free_throws(self, snapshots: Snapshots, ball: Ints, pregame: Floats) -> Floats:
        row, towards_next = between_rows(snapshots, self.seconds_left)
        lead = snapshots.lead
        p_home = self._look_up(lead, row, towards_next, ball, pregame)

        # At the line, the chance is the mean over how many go in.
        at_line = snapshots.free_throws.nonzero()[0]
        if len(at_line):
            owed = snapshots.free_throws[at_line]
            leads = lead[at_line] + POINTS[:, None] * np.sign(owed)
            p_after = self._look_up(
                leads, row[at_line], towards_next[at_line], ball[at_line], pregame[at_line]
            )
            by_attempts = free_throw_chances(self.free_throw_rate)
            chances = by_attempts.take(np.abs(owed), axis=0, mode="clip")
            may_be_three = snapshots.ball_state[at_line] * owed == 2 * BallState.SHOOTING_FOUL
            chances[may_be_three] += self.fouls_on_threes * (by_attempts[3] - by_attempts[2])
            p_home[at_line] = (chances * p_after.T).sum(1)
        return p_home

    @cached_property
    def _table(self) -> Floats:
        return self.live_ball.extended(self.log_odds, self.seconds_left) if self.live_ball else self.log_odds

    def _look_up(self, lead: Ints, row: Ints, towards_next: Floats, ball: Ints, pregame: Floats) -> Floats:
        _, leads, balls = self._table.shape
        largest = leads // 2
        cell = (row * leads + largest + np.minimum(np.maximum(lead, -largest), largest)) * balls + ball
        here = self._table.take(cell) + self.edge_weight[row] * pregame
        there = self._table.take(cell + leads * balls) + self.edge_weight[row + 1] * pregame
        p_home: Floats = 1 / (1 + np.exp((here - there) * towards_next - here))
        return p_home


def edge(expected_margin: Floats, bend: float = Hoopcast.edge_bend) -> Floats:
    """Stretch large margins, since heavy favourites coast once safe and win more than a margin says."""
    return expected_margin * (1 + bend * np.abs(expected_margin))
