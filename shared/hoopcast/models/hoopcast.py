"""Our own model: a table of log-odds by time, lead and ball, plus what is left of the pregame expectation.

The table rises with the lead and with the ball, no weight is negative, and everything between two rows is
interpolated. So more points, the ball or a better line never hurt, and time alone makes no jumps.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb
from typing import Self

import numpy as np

from hoopcast.game.arrays import Floats, Ints
from hoopcast.game.snapshots import Snapshots
from hoopcast.models.interface import PriorColumns, Season

FREE_THROW_RATE = 0.77
MOST_FREE_THROWS = 3
POINTS = np.arange(MOST_FREE_THROWS + 1)

# The chance that so many free throws (rows) bring so many points (columns).
FREE_THROW_CHANCES: Floats = np.array(
    [
        [comb(owed, made) * FREE_THROW_RATE**made * (1 - FREE_THROW_RATE) ** (owed - made) for made in POINTS]
        for owed in POINTS
    ]
)


def edge(expected_margin: Floats) -> Floats:
    """Heavy favourites win more often than their margin alone says, since they coast once they are safe."""
    return expected_margin * (1 + 0.03 * np.abs(expected_margin))


@dataclass(frozen=True)
class Hoopcast:
    seconds_left: Floats  # of each row, rising
    log_odds: Floats  # between equal teams, by row, lead (0 in the middle) and ball (away, neither, home)
    edge_weight: Floats  # log-odds for each point of `edge`, by row

    @classmethod
    def fit(cls, seasons: Sequence[Season]) -> Self:
        from hoopcast.models.hoopcast_fit import SECONDS_LEFT, fit_table  # keeps SciPy off the live path

        return cls(SECONDS_LEFT, *fit_table(seasons))

    def p_home(self, snapshots: Snapshots, priors: PriorColumns) -> Floats:
        row = np.interp(snapshots.seconds_left, self.seconds_left, np.arange(len(self.seconds_left)))
        lead, ball, pregame = (
            snapshots.lead,
            snapshots.next_ball,
            edge(priors.expected_margin)[snapshots.game],
        )
        p_home = self._look_up(row, lead, ball, pregame)

        # Free throws are not learnt: the chance is the mean over how many go in.
        at_line = snapshots.free_throws.nonzero()[0]
        if len(at_line):
            each = at_line[:, None]
            leads = lead[each] + np.sign(snapshots.free_throws[each]) * POINTS
            chances = FREE_THROW_CHANCES.take(np.abs(snapshots.free_throws[at_line]), axis=0, mode="clip")
            p_home[at_line] = (chances * self._look_up(row[each], leads, ball[each], pregame[each])).sum(
                axis=1
            )
        return p_home

    def _look_up(self, row: Floats, lead: Ints, ball: Ints, pregame: Floats) -> Floats:
        rows, leads, balls = self.log_odds.shape
        below = np.minimum(row.astype(np.intp), rows - 2)
        largest = leads // 2
        cell = (below * leads + largest + np.minimum(np.maximum(lead, -largest), largest)) * balls + ball + 1
        later = self.log_odds.take(cell) + self.edge_weight[below] * pregame
        earlier = self.log_odds.take(cell + leads * balls) + self.edge_weight[below + 1] * pregame
        p_home: Floats = 1 / (1 + np.exp((later - earlier) * (row - below) - later))
        return p_home
