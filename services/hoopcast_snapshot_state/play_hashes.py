"""Hashes each published play, which is enough to tell later what a feed changed."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from zlib import crc32

import numpy as np
from msgspec.msgpack import Encoder
from numpy.typing import NDArray

from hoopcast.game.plays import Play
from hoopcast.game.snapshots import Snapshots
from hoopcast.messages.internal import GameState, PlayHashes

# These are part of the stored format: see `hoopcast.messages.format_numbers`.
_ROW = np.dtype([("hash", "<u8"), ("elapsed", "<f8"), ("home_score", "<i2"), ("away_score", "<i2")])
# It leaves out what feeds fill in late and no probability depends on, such as players.
_content = attrgetter(
    "period", "clock", "kind", "side", "points", "home_score", "away_score", "free_throws_left", "text"
)
_id = attrgetter("id")
_encode = Encoder().encode

Rows = NDArray[np.void]


def hash_plays(plays: Sequence[Play], snapshots: Snapshots) -> PlayHashes:
    """Hash each play's id and content. `snapshots` has the tip-off, then a row for each play."""
    rows, ids = np.empty(len(plays), _ROW), list(map(_id, plays))
    rows["hash"] = _checksums(map(str.encode, ids)) | _checksums(map(_encode, map(_content, plays))) << 32
    for name in ("elapsed", "home_score", "away_score"):
        rows[name] = getattr(snapshots, name)[1:]
    baskets = {play.id: (play.points, play.text) for play in plays if play.points}
    return PlayHashes(ids, rows.tobytes(), baskets)


def _checksums(values: Iterable[bytes]) -> NDArray[np.uint64]:
    return np.fromiter(map(crc32, values), np.uint64)


def hash_rows(hashes: PlayHashes) -> Rows:
    return np.frombuffer(hashes.rows, _ROW)


def digest_of(hashes: PlayHashes) -> int:
    return crc32(hash_rows(hashes)["hash"].tobytes())


def published_hashes(state: GameState, current: PlayHashes) -> PlayHashes | None:
    """Give the state's hashes or, if it has only a digest, the first plays of `current` that match it."""
    if state.hashes:
        return state.hashes
    rows, count, digest = hash_rows(current), 0, 0
    while digest != state.digest:
        if count == len(rows):
            return None
        digest = crc32(rows["hash"][count : count + 1].tobytes(), digest)
        count += 1
    return PlayHashes(current.ids[:count], rows[:count].tobytes(), {})
