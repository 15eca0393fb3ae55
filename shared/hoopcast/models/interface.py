"""Declares what a model learns from, what it may know at a snapshot, and what it must answer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from hoopcast.game.arrays import Bools, Floats, Ints
from hoopcast.game.prior import Prior
from hoopcast.game.snapshots import COLUMNS, MOMENTUM_WINDOWS, Snapshots

if TYPE_CHECKING:
    import polars as pl

Result = TypeVar("Result")


@dataclass(frozen=True)
class PriorColumns:
    """This is what was known before tip-off: one value for each game, indexed by `Snapshots.game`."""

    expected_margin: Floats
    net_pie: Floats

    @classmethod
    def from_priors(cls, *priors: Prior) -> Self:
        return cls(
            expected_margin=np.array([prior.expected_margin for prior in priors], dtype=np.float64),
            net_pie=np.array([prior.net_pie for prior in priors], dtype=np.float64),
        )

    @classmethod
    def from_table(cls, games: "pl.DataFrame") -> Self:
        return cls(games["expected_margin"].to_numpy(), games["net_pie"].to_numpy())


@dataclass(frozen=True)
class Season:
    """A season is whole games in order of date, with their results. Arrays have one value for each game."""

    name: str
    snapshots: Snapshots  # as folded: each game's tip-off, then a row for each play
    priors: PriorColumns
    final_margin: Ints
    final_total: Ints

    @property
    def home_won(self) -> Bools:
        return self.final_margin > 0

    def once(self, prepare: Callable[["Season"], Result]) -> Result:
        """Give `prepare(self)`, and keep it for later fits: a report fits on each season dozens of times."""
        if prepare not in self._prepared:
            self._prepared[prepare] = prepare(self)
        kept: Result = self._prepared[prepare]
        return kept

    @cached_property
    def _prepared(self) -> dict[object, Any]:
        return {}

    def batches(self, size: int = 32) -> Iterator["Season"]:
        """Yield runs of games, each numbered from 0, whose seconds fit the processor's cache."""
        for first in range(0, len(self.final_margin), size):
            games = slice(first, first + size)
            snapshots = self.snapshots[slice(*self.snapshots.game.searchsorted([first, first + size]))]
            renumbered = replace(snapshots, game=snapshots.game - first)
            priors = PriorColumns(**{name: column[games] for name, column in vars(self.priors).items()})
            yield Season(self.name, renumbered, priors, self.final_margin[games], self.final_total[games])


class Model(Protocol):
    """This is what a model must do.

    A dataclass of numbers, text, arrays and other such dataclasses is stored as it is. Any other model needs
    `to_bytes(self) -> bytes` and a class method `from_bytes(data)` to be stored, though not to be backtested.
    """

    @classmethod
    def fit(cls, seasons: Sequence[Season]) -> Self:
        """Learn from `seasons`, oldest first. Keyword-only parameters are the model's options."""

    def p_home(self, snapshots: Snapshots, priors: PriorColumns) -> Floats:
        """Give the home team's chance at each snapshot, from that row and its game's prior alone."""


def features(snapshots: Snapshots, priors: PriorColumns) -> dict[str, NDArray[Any]]:
    """Give the feature columns of `training_table` for these snapshots, as arrays by name.

    They are the same in training and live.
    """
    return {
        "elapsed": snapshots.elapsed,
        "seconds_left": snapshots.seconds_left,
        "lead": snapshots.lead,
        **{name: getattr(snapshots, name) for name in COLUMNS if name != "momentum"},
        **{f"momentum_{window}": snapshots.momentum[:, n] for n, window in enumerate(MOMENTUM_WINDOWS)},
        **{name: column[snapshots.game] for name, column in vars(priors).items()},
    }
