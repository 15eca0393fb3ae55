"""Ways of being told to stop, all turned into an exception so that clean-up runs."""

import signal
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import FrameType

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def interruptible() -> AbstractContextManager[None]:
    """SIGTERM and a closed terminal act as Ctrl-C does."""
    return _handled_by(signal.default_int_handler)


def uninterrupted() -> AbstractContextManager[None]:
    """For clean-up, which a second Ctrl-C must not cut short."""
    return _handled_by(lambda number, frame: None)


@contextmanager
def _handled_by(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    before = {number: signal.getsignal(number) for number in STOP_SIGNALS}
    if before[signal.SIGHUP] == signal.SIG_IGN:  # Under nohup.
        del before[signal.SIGHUP]
    for number in before:
        signal.signal(number, handler)
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
