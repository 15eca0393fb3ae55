"""Sets the timing of ticks and the names of runs, for every writer of `plays` records."""

import threading
from collections.abc import Callable
from uuid import uuid4

from hoopcast.game.game import LIVE_RUN, Origin

# A second short of the promised five, to leave time for the rest of the pipeline.
TICK_SECONDS = 4.0
STALE_SECONDS = 30.0


def new_run(origin: Origin) -> str:
    """Name a run. All live games belong to one, and each replay or demo to its own."""
    return LIVE_RUN if origin == "live" else f"{origin}-{uuid4().hex[:8]}"


class Stopwatch:
    """Gives the seconds since it was made. A step back of the clock counts as no time."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._last, self._elapsed = clock(), 0.0

    def __call__(self) -> float:
        with self._lock:
            now = self._clock()
            self._elapsed += max(now - self._last, 0)
            self._last = now
            return self._elapsed
