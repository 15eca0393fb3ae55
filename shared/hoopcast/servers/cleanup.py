"""Runs clean-up however a command is told to stop."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

Handler = Callable[[int, FrameType | None], object]


@contextmanager
def sure_cleanup() -> Iterator[ExitStack]:
    """Give a stack that no signal cuts short. SIGTERM and a closed terminal end the block as Ctrl-C does."""
    with _handled_by(_ignore), ExitStack() as cleanup, _handled_by(_interrupt):
        yield cleanup


def _stop_signals() -> list[signal.Signals]:
    if threading.current_thread() is not threading.main_thread():
        return []  # Python lets no other thread handle a signal.
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM] + ([] if under_nohup else [signal.SIGHUP])


def _ignore(number: int, frame: FrameType | None) -> None:
    pass


def _interrupt(number: int, frame: FrameType | None) -> None:
    for each in _stop_signals():
        signal.signal(each, _ignore)
    raise KeyboardInterrupt


@contextmanager
def _handled_by(handler: Handler) -> Iterator[None]:
    before = {number: signal.signal(number, handler) for number in _stop_signals()}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
