"""What a model learns from, and what it must answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from hoopcast.game.arrays import Bools, Floats, Ints
from hoopcast.game.prior import Prior
from hoopcast.game.snapshots import Snapshots


@dataclass(frozen=True)
class PriorColumns:
    """What was known before tip-off: one value for each game, indexed by `Snapshots.game`."""

    expected_margin: Floats
    net_pie: Floats

    @classmethod
    def of(cls, *priors: Prior) -> Self:
        return cls(
            expected_margin=np.array([prior.expected_margin for prior in priors], dtype=np.float64),
            net_pie=np.array([prior.net_pie for prior in priors], dtype=np.float64),
        )


@dataclass(frozen=True)
class Season:
    """Whole games in order of date, with their official results. Arrays have one value for each game."""

    name: str
    snapshots: Snapshots  # as folded: each game's tip-off, then a row for each play
    priors: PriorColumns
    final_margin: Ints
    final_total: Ints

    @property
    def home_won(self) -> Bools:
        return self.final_margin > 0

    def batches(self, size: int = 32) -> Iterator[Self]:
        """Runs of games, each numbered from 0, few enough that their seconds fit the processor's cache."""
        for first in range(0, len(self.final_margin), size):
            games = slice(first, first + size)
            snapshots = self.snapshots[slice(*self.snapshots.game.searchsorted([first, first + size]))]
            yield replace(
                self,
                snapshots=replace(snapshots, game=snapshots.game - first),
                priors=PriorColumns(**{name: column[games] for name, column in vars(self.priors).items()}),
                final_margin=self.final_margin[games],
                final_total=self.final_total[games],
            )


class Model(Protocol):
    """A frozen dataclass of numbers, text, arrays and other such dataclasses, which is stored as data."""

    @classmethod
    def fit(cls, seasons: Sequence[Season]) -> Self:
        """Learn from `seasons`, oldest first. Keyword-only parameters are the model's options."""

    def p_home(self, snapshots: Snapshots, priors: PriorColumns) -> Floats:
        """The home team's chance at each snapshot, from that row and its game's prior alone."""
