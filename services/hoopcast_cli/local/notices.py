"""The lines of the services' logs that the person at the terminal should see."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

QUIET_SECONDS = 300
_FRAME = {"service", "logger", "level", "timestamp", "event", "exception"}


class Notices:
    """Our own warnings and errors, and all that ingest says of today's games. Repeats are held back."""

    def __init__(self, logs: list[Path]) -> None:
        self._read_to = {log: log.stat().st_size if log.exists() else 0 for log in logs}
        self._told_at: dict[tuple[str, str], float] = {}

    def take(self, now: float) -> Iterator[str]:
        for line in self._new_lines():
            subject = line["service"], line["event"]
            if subject not in self._told_at or now - self._told_at[subject] >= QUIET_SECONDS:
                self._told_at[subject] = now
                details = ", ".join(f"{name}: {value}" for name, value in line.items() if name not in _FRAME)
                yield ": ".join(subject) + (f" ({details})" if details else "")

    def _new_lines(self) -> Iterator[dict[str, Any]]:
        for path, start in self._read_to.items():
            with path.open("rb") as log:
                log.seek(start if start <= path.stat().st_size else 0)
                *whole, unfinished = log.read().split(b"\n")
                self._read_to[path] = log.tell() - len(unfinished)
            for text in whole:
                with suppress(msgspec.DecodeError):
                    if _is_news(line := msgspec.json.decode(text, type=dict[str, Any])):
                        yield line


def _is_news(line: dict[str, Any]) -> bool:
    logger, level = line.get("logger", ""), line.get("level")
    if level == "info":
        return bool(logger.startswith("hoopcast_ingest.live"))
    return level != "debug" and logger.startswith("hoopcast")
