"""Processors forked from a process that has already imported them, for a fifth of the cost of a start."""

import multiprocessing
import os
import time
from functools import partial

from hoopcast.servers.home import locked
from hoopcast.telemetry.health import HEALTH
from hoopcast_cli.commands.serve import serve
from hoopcast_cli.up.supervisor import Service, environment_of
from tests.support.processes import serving

_FORKING = multiprocessing.get_context("forkserver")
# Not the evaluator: polars starts threads when it is imported, and a fork would lack them.
_FORKING.set_forkserver_preload(
    ["pytest", __name__, "hoopcast_snapshot_state.service", "hoopcast_predictor.service"]
)


class ForkedService(Service):
    def launch(self, before=None):
        """Start the service, after a call of `before` in its process. `child` then has its exit code."""
        self.process.log.parent.mkdir(parents=True, exist_ok=True)
        started, has_started = _FORKING.Pipe(duplex=False)
        arguments = self.name, self.process.log, environment_of(self.settings), has_started, before
        self.child = _FORKING.Process(target=_serve, args=arguments, daemon=True)
        with started:
            with has_started:
                self.child.start()
            started.recv()


forked = partial(serving, kind=ForkedService)


def _serve(name, log, environment, has_started, before):
    os.environ.clear()
    os.environ.update(environment)
    HEALTH.pulse = time.monotonic()
    # `Process` finds it by this file, as it does any service.
    with locked(log.with_suffix(".pid")) as pid_file, log.open("ab") as output:
        pid_file.truncate(0)
        print(os.getpid(), file=pid_file, flush=True)
        for stream in (1, 2):
            os.dup2(output.fileno(), stream)
        has_started.send(True)
        if before:
            before()
        serve(name)
