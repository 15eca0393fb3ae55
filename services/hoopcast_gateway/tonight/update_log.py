"""Every update of a game is kept, compressed, so that the game can be shown as it stood at any moment."""

from array import array
from bisect import bisect_right

import msgspec
from cramjam import zstd

from hoopcast.messages.public import Update

_CHUNK = 64

_encode_into = msgspec.json.Encoder().encode_into
_decode = msgspec.json.Decoder(Update).decode


class UpdateLog:
    """Updates are in order, and each has a time in Unix seconds that never goes back."""

    def __init__(self) -> None:
        self.times = array("d")
        self.size = 0
        self._starts = [0]  # of each chunk, and of the open one
        self._chunks: list[bytes] = []
        self._open = bytearray()

    def append(self, update: Update, time: float) -> None:
        self.times.append(max(time, self.times[-1]) if self.times else time)
        before = len(self._open)
        _encode_into(update, self._open, -1)
        self._open += b"\n"
        self.size += len(self._open) - before + self.times.itemsize
        if len(self.times) - self._starts[-1] == _CHUNK or update.status == "final":
            self._chunks.append(bytes(zstd.compress(self._open, level=1)))
            self._starts.append(len(self.times))
            self.size += len(self._chunks[-1]) - len(self._open)
            self._open = bytearray()

    def count_until(self, moment: float) -> int:
        return bisect_right(self.times, moment)

    def __getitem__(self, index: int) -> Update:
        chunk = bisect_right(self._starts, index) - 1
        lines = self._open if chunk == len(self._chunks) else zstd.decompress(self._chunks[chunk])
        return _decode(bytes(lines).split(b"\n")[index - self._starts[chunk]])
