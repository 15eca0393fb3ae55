"""Picks out the lines of the services' logs that the person at the terminal should see."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

QUIET_SECONDS = 300
_FRAME = {"service", "logger", "level", "timestamp", "event", "exception", "notice"}


class Notices:
    """Gives our own warnings and errors, and lines logged with `notice=True`. Repeats are held back."""

    def __init__(self, logs: list[Path]) -> None:
        self._read_to = {log: log.stat().st_size if log.exists() else 0 for log in logs}
        self._told_at: dict[tuple[str, str], float] = {}

    def take(self, now: float) -> Iterator[str]:
        for line in self._new_lines():
            subject = str(line.get("service")), str(line.get("event"))
            if subject not in self._told_at or now - self._told_at[subject] >= QUIET_SECONDS:
                self._told_at[subject] = now
                details = ", ".join(f"{name}: {value}" for name, value in line.items() if name not in _FRAME)
                yield ": ".join(subject) + (f" ({details})" if details else "")

    def _new_lines(self) -> Iterator[dict[str, Any]]:
        for path, start in self._read_to.items():
            try:
                with path.open("rb") as log:
                    log.seek(start if start <= path.stat().st_size else 0)
                    *whole, unfinished = log.read().split(b"\n")
                    self._read_to[path] = log.tell() - len(unfinished)
            except OSError:  # A log that was deleted must not stop the service that wrote it.
                self._read_to[path] = 0
                continue
            for text in whole:
                with suppress(msgspec.DecodeError, UnicodeDecodeError):
                    if _is_notice(line := msgspec.json.decode(text, type=dict[str, Any])):
                        yield line


def _is_notice(line: dict[str, Any]) -> bool:
    if line.get("level") in ("debug", "info"):
        return line.get("notice") is True
    return str(line.get("logger")).startswith("hoopcast")
