"""Holds the three data-snapshot models of Kayhan and Watkins (2018).

The home team's chance is the share of home wins among past games that looked the same at the same second.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np
from msgspec import Meta

from hoopcast.game.arrays import Floats, Ints
from hoopcast.game.seconds import every_second
from hoopcast.game.snapshots import MOMENTUM_WINDOWS, Snapshots
from hoopcast.models.count_table import CountTable, Pooling, StateRuns, Weights, pack_state, whole_second
from hoopcast.models.interface import PriorColumns, Season

Neighbours = Literal[0, 2, 3, 4, 5, 6, 7, 8, 9, 10]
Nearest = Literal["lead", "pie"]
PieStep = Annotated[float, Meta(ge=0.2, le=100)]
Window = Literal[15, 30, 60]


@dataclass(frozen=True)
class Snapshot:
    """Model 1 matches on the lead."""

    tally: CountTable
    pooling: Pooling

    @classmethod
    def fit(
        cls, seasons: Sequence[Season], *, neighbours: Neighbours = 0, weights: Weights = "equal"
    ) -> Self:
        runs = [
            StateRuns.from_snapshots(each.snapshots, pack_state(0, each.snapshots.lead), each.home_won)
            for each in seasons
        ]
        return cls(CountTable.from_runs(runs), Pooling(neighbours, weights))

    def p_home(self, snapshots: Snapshots, priors: PriorColumns) -> Floats:
        return self.tally.share_won(snapshots, pack_state(0, snapshots.lead), self.pooling)

    def table(self) -> dict[str, Ints]:
        """Give the paper's table of past snapshots, as columns."""
        return dict(zip(("second", "lead", "games", "home_wins"), self.tally.observed(), strict=True))


@dataclass(frozen=True)
class SnapshotStrength:
    """Model 2 matches on the lead and the teams' net player impact estimate (PIE), in steps of `pie_step`."""

    tally: CountTable
    pooling: Pooling
    nearest: Nearest
    pie_step: float

    @classmethod
    def fit(
        cls,
        seasons: Sequence[Season],
        *,
        neighbours: Neighbours = 0,
        weights: Weights = "equal",
        nearest: Nearest = "lead",
        pie_step: PieStep = 1.0,
    ) -> Self:
        runs = [
            StateRuns.from_snapshots(
                each.snapshots, _with_pie(each.snapshots, each.priors, nearest, pie_step), each.home_won
            )
            for each in seasons
        ]
        return cls(CountTable.from_runs(runs), Pooling(neighbours, weights), nearest, pie_step)

    def p_home(self, snapshots: Snapshots, priors: PriorColumns) -> Floats:
        state = _with_pie(snapshots, priors, self.nearest, self.pie_step)
        return self.tally.share_won(snapshots, state, self.pooling)


@dataclass(frozen=True)
class SnapshotMomentum:
    """Model 3 matches on the lead and its change over the last `window` seconds.

    Until a whole window has passed there is no such change, and the answer is Model 1's.
    """

    tally: CountTable
    pooling: Pooling
    window: Window

    @classmethod
    def fit(
        cls,
        seasons: Sequence[Season],
        *,
        neighbours: Neighbours = 0,
        weights: Weights = "equal",
        window: Window = 30,
    ) -> Self:
        def runs(season: Season) -> StateRuns:
            seconds = every_second(season.snapshots)  # momentum changes between plays too
            return StateRuns.from_snapshots(seconds, _with_momentum(seconds, window), season.home_won)

        return cls(
            CountTable.from_runs([runs(batch) for each in seasons for batch in each.batches()]),
            Pooling(neighbours, weights),
            window,
        )

    def p_home(self, snapshots: Snapshots, priors: PriorColumns) -> Floats:
        return self.tally.share_won(snapshots, _with_momentum(snapshots, self.window), self.pooling)


def _with_pie(snapshots: Snapshots, priors: PriorColumns, nearest: Nearest, step: float) -> Ints:
    pie = np.rint(priors.net_pie / step).astype(np.int64)[snapshots.game]
    return pack_state(pie, snapshots.lead) if nearest == "lead" else pack_state(snapshots.lead, pie)


def _with_momentum(snapshots: Snapshots, window: Window) -> Ints:
    change = snapshots.momentum[:, MOMENTUM_WINDOWS.index(window)]
    return pack_state(change * (whole_second(snapshots) >= window), snapshots.lead)
