"""Runs a package's model in a process of its own, so that its slowness or crash is not the predictor's.

The predictor sends it the stored version and then requests, over a pipe that also carries the replies. It
ends when that pipe closes, and so never outlives the predictor.
"""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import Self

import msgspec
import numpy as np

from hoopcast.game.arrays import Floats
from hoopcast.game.league import LEAGUES
from hoopcast.game.snapshots import Snapshots
from hoopcast.messages.packed import PackedSnapshots
from hoopcast.models.interface import PriorColumns
from hoopcast.models.versions import ModelVersion

_HUNG_SECONDS = 600


class Request(msgspec.Struct):
    """Asks for the probabilities of some snapshots of one game, with its prior."""

    league: str
    snapshots: PackedSnapshots
    rows: int
    prior: dict[str, float]

    @classmethod
    def from_snapshots(cls, rows: Snapshots, priors: PriorColumns) -> Self:
        prior = {name: float(column[0]) for name, column in vars(priors).items()}
        return cls(rows.league.name, PackedSnapshots.pack(rows), len(rows), prior)


class Reply(msgspec.Struct):
    """Holds a probability for each snapshot, or else the reason that there is none."""

    p_home: bytes = b""
    seconds: float = 0.0  # that the model took
    problem: str | None = None
    detail: str = ""

    @property
    def probabilities(self) -> Floats:
        return np.frombuffer(self.p_home, np.float64)


def ask(version: ModelVersion, rows: Snapshots, priors: PriorColumns) -> Reply:
    """Call a model in this process, and give any failure as the reply."""
    started = time.monotonic()
    try:
        p_home = version.p_home(rows, priors)
    except (Exception, SystemExit) as error:
        return Reply(problem="error", detail=repr(error)[:1000])
    if p_home.shape != (len(rows),) or not np.isfinite(p_home).all():
        return Reply(problem="invalid", detail="it did not give a probability for each snapshot")
    return Reply(p_home.tobytes(), time.monotonic() - started)


class ChallengerProcess:
    """Starts the process and calls it. A call blocks, and raises `OSError` if the process fails."""

    def __init__(self, version: ModelVersion) -> None:
        from multiprocessing import Pipe  # Most predictors run no package's model.

        self._pipe, other_end = Pipe()
        with other_end:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(other_end.fileno())],
                pass_fds=[other_end.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=sys.__stderr__,  # What a model prints goes to the log.
                env={"OMP_NUM_THREADS": "1"} | os.environ,  # A model must not take every core.
            )
        self._pipe.send_bytes(version.to_bytes())

    def ask(self, request: Request) -> Reply:
        try:
            self._pipe.send_bytes(msgspec.msgpack.encode(request))
            if not self._pipe.poll(_HUNG_SECONDS):
                raise TimeoutError(f"it gave no answer in {_HUNG_SECONDS} s")
            return msgspec.msgpack.decode(self._pipe.recv_bytes(), type=Reply)
        except (EOFError, ConnectionError):
            raise BrokenPipeError("its process ended") from None

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        self._pipe.close()


def _serve(descriptor: int) -> None:
    from multiprocessing.connection import Connection

    pipe = Connection(descriptor)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.set_inheritable(descriptor, False)  # A model's own child would hide that this process has ended.
    with suppress(EOFError, ConnectionError):
        version = ModelVersion.from_bytes(pipe.recv_bytes(), lazy=True)
        while True:
            request = msgspec.msgpack.decode(pipe.recv_bytes(), type=Request)
            priors = PriorColumns(**{name: np.array([value]) for name, value in request.prior.items()})
            reply = ask(version, request.snapshots.unpack(LEAGUES[request.league]), priors)
            pipe.send_bytes(msgspec.msgpack.encode(reply))


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
