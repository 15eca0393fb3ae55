"""Runs a background process that any later command can find and stop."""

import os
import shutil
import signal
import subprocess
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from hoopcast.errors import HoopcastError
from hoopcast.servers.home import can_lock, locked

START_SECONDS = 180
STOP_SECONDS = 20
MAX_LOG_BYTES = 20 * 2**20


class Process:
    """Starts and stops a process that writes its own pid file, and holds a lock on it while it lives.

    So it can be found whenever its starter dies, and a stale or reused pid is never taken for it.
    """

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.log = folder / f"{name}.log"
        self._pid_file = folder / f"{name}.pid"
        self._child: subprocess.Popen[bytes] | None = None

    def start(self, command: Sequence[str | Path], **options: Any) -> None:
        """Start the process in its own session, where Ctrl-C does not reach it. The options are Popen's."""
        self.log.parent.mkdir(parents=True, exist_ok=True)
        for private in (self.log, self._pid_file):
            private.touch(mode=0o600)
        self.rotate_log()
        with locked(self._pid_file) as pid_file, self.log.open("ab") as log:
            pid_file.truncate(0)
            self._child = subprocess.Popen(
                ["/bin/sh", "-c", 'echo $$ >&0 && exec "$@"', self.name, *command],
                stdin=pid_file,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )

    def rotate_log(self) -> None:
        """Empty a long log into NAME.log.old. The process goes on writing to the file that it has open."""
        with suppress(FileNotFoundError):
            if self.log.stat().st_size > MAX_LOG_BYTES:
                shutil.copy(self.log, self.log.with_suffix(".log.old"))
                os.truncate(self.log, 0)

    @property
    def running(self) -> bool:
        if self._child and self._child.poll() is None:
            return True
        return self._pid_file.exists() and not can_lock(self._pid_file, shared=True)

    @property
    def pid(self) -> int:
        _comes_true(lambda: self._pid_file.stat().st_size > 0, STOP_SECONDS)
        return int(self._pid_file.read_text())

    def wait_until(self, ready: Callable[[], bool]) -> None:
        """Wait until the process is `ready`, or raise an error with the end of its log."""
        if not _comes_true(lambda: not self.running or ready(), START_SECONDS):
            raise self.failure(f"was not ready after {START_SECONDS} s")
        if not self.running:
            raise self.failure("stopped while starting")

    def failure(self, what: str) -> HoopcastError:
        with self.log.open(errors="replace") as log:
            ending = "\n".join(line.rstrip()[:300] for line in deque(log, maxlen=6))
        return HoopcastError(f"{self.name} {what}. Its log, {self.log}, ends:\n{ending}")

    def send(self, number: signal.Signals, *, children: bool = False) -> None:
        if not self.running:
            return
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(self.pid)
            for process in [parent, *(parent.children(recursive=True) if children else [])]:
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(number)

    def stop(self, number: signal.Signals = signal.SIGTERM) -> None:
        self.send(number)
        self.wait_or_kill()

    def wait_or_kill(self) -> None:
        if not _comes_true(lambda: not self.running, STOP_SECONDS):
            self.kill()

    def kill(self) -> None:
        self.send(signal.SIGKILL, children=True)
        _comes_true(lambda: not self.running, STOP_SECONDS)


def _comes_true(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.03)
    return True
