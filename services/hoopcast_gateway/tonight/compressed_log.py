"""Keeps a game's records as compressed lines of JSON, so that it can be shown as it stood at any moment."""

from array import array
from bisect import bisect_right

import msgspec
from cramjam import zstd

_encode_into = msgspec.json.Encoder().encode_into


class CompressedLog:
    """Holds records in order, each with a time in Unix seconds that never goes back.

    They are compressed at this zstd `level` when the game ends, and before that after every `chunk` of them.
    """

    def __init__(self, level: int, chunk: int | None = None) -> None:
        self.times = array("d")
        self.size = 0
        self._level, self._chunk = level, chunk
        self._starts = [0]  # of each chunk, and of the open one
        self._chunks: list[bytes] = []
        self._open = bytearray()

    def append(self, record: object, time: float, is_final: bool) -> None:
        self.times.append(max(time, self.times[-1]) if self.times else time)
        before = len(self._open)
        _encode_into(record, self._open, -1)
        self._open += b"\n"
        self.size += len(self._open) - before + self.times.itemsize
        if is_final or len(self.times) - self._starts[-1] == self._chunk:
            self._chunks.append(bytes(zstd.compress(self._open, level=self._level)))
            self._starts.append(len(self.times))
            self.size += len(self._chunks[-1]) - len(self._open)
            self._open = bytearray()

    def count_until(self, moment: float) -> int:
        return bisect_right(self.times, moment)

    def line(self, index: int) -> bytes:
        chunk = bisect_right(self._starts, index) - 1
        lines = self._open if chunk == len(self._chunks) else zstd.decompress(self._chunks[chunk])
        return bytes(lines).split(b"\n")[index - self._starts[chunk]]

    def all_lines(self) -> bytes:
        return b"".join([*map(zstd.decompress, self._chunks), self._open])
