"""In Kayhan and Watkins's baselines, whoever leads gets one fixed chance, whatever the lead and the time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hoopcast.game.arrays import Floats
from hoopcast.game.plays import Probability
from hoopcast.game.snapshots import Snapshots
from hoopcast.models.interface import PriorColumns, Season


@dataclass(frozen=True)
class Leader:
    leading: float
    tied: float

    @classmethod
    def fit(
        cls, seasons: Sequence[Season], *, leading: Probability = 0.7, tied: Probability | None = None
    ) -> Self:
        """Fit a baseline. The default is the paper's best: a tie gets the home teams' share of wins."""
        if tied is None:
            tied = float(np.concatenate([season.home_won for season in seasons]).mean())
        return cls(leading, tied)

    def p_home(self, snapshots: Snapshots, priors: PriorColumns) -> Floats:
        chances: Floats = np.array([1 - self.leading, self.tied, self.leading])
        return chances.take(np.sign(snapshots.lead) + 1)
