"""Brings the score of a game under way up to the official one, when its plays lack a basket."""

from dataclasses import replace

import numpy as np

from hoopcast.game.arrays import Ints
from hoopcast.game.game import Game
from hoopcast.game.plays import AWAY, HOME, NOT_SHOWN, PlayColumns
from hoopcast.game.seconds import momentum_after_plays
from hoopcast.game.snapshots import Snapshots
from hoopcast.messages.internal import ScoreGap


class OfficialScore:
    """Holds one record's scores. Each array has home and away, for the tip-off and then for each play."""

    def __init__(self, record: Game, columns: PlayColumns, snapshots: Snapshots) -> None:
        plays = columns[snapshots.play[1:]]
        self._snapshots = snapshots
        self._official = record.home_score, record.away_score
        self._folded = np.column_stack([snapshots.home_score, snapshots.away_score])
        points = _from_tip_off(plays.points * (plays.side == HOME), plays.points * (plays.side == AWAY))
        self._sums = points.cumsum(axis=0)
        self._shown = _from_tip_off(plays.home_score, plays.away_score)
        self._baskets_shown = np.flatnonzero(points.any(axis=1) & (self._shown != NOT_SHOWN).all(axis=1))

    def gaps(self, earlier: list[ScoreGap], final: bool, vanished_at: int | None) -> list[ScoreGap]:
        """List the gaps that hold, given those of the record before. A final, with its own score, opens none.

        `vanished_at` is the row of a published basket that this record lacks, which is where a gap begins.
        """
        if None in self._official:
            return self._still_shown(earlier)
        official = np.array(self._official)
        points = tuple((official - self._sums[-1]).tolist())
        for count, gap in enumerate(earlier, start=1):
            if gap.points == points:
                return earlier[:count]
        if final or (official == self._folded[-1]).all():
            return []
        # A score that the game has already passed is from a scoreboard that lags.
        if (self._folded == official).all(axis=1).any():
            return self._still_shown(earlier)
        if (self._scores(earlier) == official).all(axis=1).any():
            return earlier
        widens = earlier and (np.array(points) >= earlier[-1].points).all()
        return [
            *(earlier if widens else []),
            ScoreGap(vanished_at or self._first_row_showing(points), points),
        ]

    def applied(self, gaps: list[ScoreGap]) -> tuple[Snapshots, Snapshots]:
        """Give the snapshots with these gaps, and the game now, which has even a gap that no play shows."""
        if not gaps:
            return self._snapshots, self._snapshots[-1:]
        scores = self._scores(gaps)
        snapshots = self._with(scores)
        scores[-1] = self._sums[-1] + gaps[-1].points
        return snapshots, self._with(scores)[-1:]

    def _scores(self, gaps: list[ScoreGap]) -> Ints:
        scores = self._folded.copy()
        for gap in gaps:
            scores[gap.first_row :] = self._sums[gap.first_row :] + gap.points
        return scores

    def _with(self, scores: Ints) -> Snapshots:
        home, away = scores.T.copy()
        momentum = momentum_after_plays(self._snapshots, home - away)
        return replace(self._snapshots, home_score=home, away_score=away, momentum=momentum)

    def _still_shown(self, gaps: list[ScoreGap]) -> list[ScoreGap]:
        last = self._baskets_shown[-1:]
        shown = gaps and ((self._shown - self._sums)[last] == gaps[-1].points).all(axis=1).any()
        return gaps if shown else []

    def _first_row_showing(self, points: tuple[int, int]) -> int:
        """Find the first play that shows this gap with no later basket against it, or else the next play."""
        agrees = (self._shown - self._sums == points).all(axis=1)
        against = self._baskets_shown[~agrees[self._baskets_shown]]
        agrees[: against.max(initial=0) + 1] = False
        return int(agrees.argmax()) if agrees.any() else len(agrees)


def _from_tip_off(home: Ints, away: Ints) -> Ints:
    return np.vstack([[0, 0], np.column_stack([home, away])])
