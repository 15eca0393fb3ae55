"""Telling new plays from changes to earlier ones, with only a short hash of each play to go by."""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple
from zlib import crc32

import numpy as np
from msgspec.msgpack import encode

from hoopcast.game.plays import Play

_MARK = np.dtype([("id", "<u4"), ("content", "<u4")])
# It leaves out what feeds fill in late and no update shows, such as players.
_content = attrgetter(
    "period", "clock", "kind", "side", "points", "home_score", "away_score", "free_throws_left", "text"
)


class Changes(NamedTuple):
    first_new: int  # this play and all after it are new
    correction: str | None  # what changed before that, if anything did


def mark(plays: Sequence[Play]) -> bytes:
    """Two hashes a play."""
    marks = np.empty(len(plays), _MARK)
    marks["id"] = [crc32(play.id.encode()) for play in plays]
    marks["content"] = [crc32(encode(_content(play))) for play in plays]
    return marks.tobytes()


def compare(old_marks: bytes, new_marks: bytes, plays: Sequence[Play]) -> Changes:
    """A play is new if it comes after every play seen before. One slipped in earlier is a correction."""
    old, new = np.frombuffer(old_marks, _MARK), np.frombuffer(new_marks, _MARK)
    if new_marks.startswith(old_marks):
        return Changes(len(old), None)
    seen = np.flatnonzero(np.isin(new["id"], old["id"]))
    first_new = int(seen[-1]) + 1 if len(seen) else 0
    edited = np.flatnonzero(~np.isin(new[:first_new].view("<u8"), old.view("<u8")))
    if first_new < len(old) or not len(edited):
        return Changes(first_new, "A play was removed" if first_new < len(old) else "Plays were put in order")
    return Changes(first_new, plays[edited[0]].text)
