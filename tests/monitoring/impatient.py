"""A processor that counts as stuck after two seconds. One that is `deaf` never takes a record."""

import asyncio
import sys
import time
from contextlib import contextmanager

from hoopcast.streaming import processor
from hoopcast_cli.commands.serve import serve
from hoopcast_cli.up.supervisor import Service, environment_of
from tests.support.processes import get

STUCK_SECONDS = 2


@contextmanager
def impatient(settings, name, *flaws):
    service = Service(name, settings, settings.home / "impatient", "impatient")
    command = [sys.executable, "-m", __name__, name, *flaws]
    service.process.start(command, env=environment_of(service.settings))
    try:
        yield service
    finally:
        service.process.kill()
        print(service.process.log.read_text()[-5000:])


def stay_alive(*services):
    """Whether they all do, for longer than it takes to be found stuck."""
    for _ in range(2 * (STUCK_SECONDS + 2)):
        if any(get(service, "/health/live") != (200, "ok\n") for service in services):
            return False
        time.sleep(0.5)
    return True


async def _hear_nothing(_processor, _stream):
    await asyncio.Event().wait()


if __name__ == "__main__":
    processor.STUCK_SECONDS = STUCK_SECONDS
    if "deaf" in sys.argv:
        processor.Processor._consume = _hear_nothing
    serve(sys.argv[1])
