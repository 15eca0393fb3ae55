"""Packs columns of numbers as bytes, since the thousands of seconds of a game are slow to write as JSON."""

from typing import Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from hoopcast.game.arrays import Floats
from hoopcast.game.league import League
from hoopcast.game.snapshots import COLUMNS, PACKED_ROW, Snapshots

# Four bytes each keep a Brier score within a millionth of the backtest's.
PACKED_PROBABILITY = np.dtype("<f4")


class PackedSnapshots(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """Holds some of one game's `Snapshots`. A build with more columns, or fewer, can read them."""

    packed: bytes
    row_bytes: int = 22  # the size in the first release, which did not write it

    @classmethod
    def pack(cls, snapshots: Snapshots) -> Self:
        rows = np.empty(len(snapshots), PACKED_ROW)
        for name in COLUMNS:
            rows[name] = getattr(snapshots, name)
        return cls(rows.tobytes(), PACKED_ROW.itemsize)

    def last(self, count: int) -> Self:
        return type(self)(self.packed[-count * self.row_bytes :], self.row_bytes)

    def followed_by(self, other: Self) -> Self:
        size = max(self.row_bytes, other.row_bytes)
        return type(self)(self._resized(size) + other._resized(size), size)

    def agrees_with(self, other: Self) -> bool:
        """Tell whether both have the same rows, in the columns that both have."""
        size = min(self.row_bytes, other.row_bytes)
        return self._resized(size) == other._resized(size)

    def rows(self) -> NDArray[np.void]:
        """Give a read-only view, with a field for each column."""
        return np.frombuffer(self._resized(PACKED_ROW.itemsize), PACKED_ROW)

    def unpack(self, league: League) -> Snapshots:
        rows = self.rows()
        zeros = np.zeros(len(rows), dtype=np.int8)
        return Snapshots(
            game=zeros, play=zeros, league=league, **{name: rows[name].copy() for name in COLUMNS}
        )

    def _resized(self, size: int) -> bytes:
        """Cut each row to `size` bytes, or fill it up with zeros."""
        if size == self.row_bytes:
            return self.packed
        starts = range(0, len(self.packed), self.row_bytes)
        return b"".join(self.packed[at : at + self.row_bytes][:size].ljust(size, b"\0") for at in starts)


def pack_probabilities(p_home: Floats) -> bytes:
    return p_home.astype(PACKED_PROBABILITY).tobytes()


def unpack_probabilities(packed: bytes) -> Floats:
    return np.frombuffer(packed, PACKED_PROBABILITY).astype(np.float64)
