"""Holds tables as one NumPy array for each column, and scans their columns."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


@dataclass(frozen=True)
class Columns:
    """Holds the rows of any number of games, which `game` numbers from 0."""

    game: Ints

    def __len__(self) -> int:
        return len(self.game)

    def __getitem__(self, rows: Ints | Bools | slice) -> Self:
        return replace(self, **{name: column[rows] for name, column in vars(self).items()})

    def followed_by(self, other: Self) -> Self:
        return replace(
            self,
            **{name: np.concatenate([column, getattr(other, name)]) for name, column in vars(self).items()},
        )


def latest(marked: Bools) -> Ints:
    """Give for each row the index of the nearest marked row at or before it."""
    return np.maximum.accumulate(np.arange(len(marked)) * marked)


def running_total(values: Ints | Bools, start: Ints) -> Ints:
    """Add up `values` from each row's `start` row to the row itself."""
    total: Ints = values.cumsum(dtype=np.int32)
    before: Ints = total - values
    return total - before[start]


def changed(values: NDArray[Any]) -> Bools:
    """Tell whether each row differs from the one before it. The first does."""
    differs = np.ones(len(values), dtype=np.bool_)
    differs[1:] = values[1:] != values[:-1]
    return differs
