"""Gives back the memory that a backlog of whole games took. Unless it is asked, glibc keeps it."""

import asyncio
import ctypes
import gc
from collections.abc import Callable

_ARENA_MAX = -8


async def trim_when_idle(records_handled: Callable[[], int]) -> None:
    libc = ctypes.CDLL(None)
    if not hasattr(libc, "malloc_trim"):
        return
    libc.mallopt(_ARENA_MAX, 1)  # only the first arena can be trimmed whole
    trimmed_at = 0
    while True:
        handled = records_handled()
        await asyncio.sleep(2)
        if trimmed_at < handled == records_handled():
            gc.collect()
            libc.malloc_trim(0)
            trimmed_at = handled
