"""Saves a feed's replies as they came."""

import gzip
import time
from pathlib import Path

import structlog

from hoopcast.atomic_write import atomic_write
from hoopcast.errors import HoopcastError
from hoopcast.sources.feed_clients import Replies

log = structlog.get_logger(__name__)


class Recording:
    """Keeps each game's latest replies in a folder, ready to replay, and every new reply in `.polls`."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._polls = folder, folder / ".polls"
        self._kept: dict[str, int] = {}
        try:
            self._polls.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise HoopcastError(f"cannot record in {folder}: {error.strerror}") from None

    def keep(self, replies: Replies, *, to_replay: bool) -> None:
        """Write the replies that have changed. A full disk is reported, and stops no game."""
        try:
            for name, body in replies.items():
                if self._is_new(f".polls/{name}", body):
                    path = self._polls / f"{time.time() * 1000:.0f}-{name}.gz"
                    _write(path, gzip.compress(body, compresslevel=3))
                if to_replay and self._is_new(name, body):
                    _write(self._folder / name, body)
        except HoopcastError as error:
            log.warning("a reply was not recorded", reason=str(error))

    def _is_new(self, place: str, body: bytes) -> bool:
        before, self._kept[place] = self._kept.get(place), hash(body)
        return before != hash(body)


def _write(path: Path, content: bytes) -> None:
    with atomic_write(path) as draft:
        draft.write_bytes(content)
