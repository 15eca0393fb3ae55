"""The real `hoopcast` command and services, as processes."""

import json
import subprocess
import time
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import urlopen

from hoopcast_cli.up.supervisor import HOOPCAST, Service, environment_of


def hoopcast(settings, *arguments, timeout=240):
    """Run a command to its end. The result has `returncode`, `stdout` and `stderr`."""
    command = [*HOOPCAST, *map(str, arguments)]
    return subprocess.run(
        command, env=environment_of(settings), capture_output=True, text=True, timeout=timeout, check=False
    )


@contextmanager
def serving(settings, *names, instance="test", kind=Service):
    """Start services, and give them by name. Their logs are printed at the end, for a test that failed."""
    services = {name: kind(name, settings, settings.home / instance, instance) for name in names}
    try:
        for service in services.values():
            service.launch()
        yield services
    finally:
        for service in services.values():
            service.process.kill()
            print(service.process.log.read_text()[-5000:])


def log_of(service):
    return [json.loads(line) for line in service.process.log.read_text().splitlines()]


def metrics_address(service):
    ports = eventually(lambda: [line["port"] for line in log_of(service) if "metrics and" in line["event"]])
    return f"127.0.0.1:{ports[-1]}"


def get(service, path):
    """The status and text of one of the service's metrics and health pages."""
    try:
        with urlopen(f"http://{metrics_address(service)}{path}") as reply:
            return reply.status, reply.read().decode()
    except HTTPError as refusal:
        return refusal.code, refusal.read().decode()


def eventually(probe, seconds=90):
    """The first true value that `probe` gives."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, f"still {value!r} after {seconds} s"
        time.sleep(0.05)
    return value
