"""Runs a service as a `hoopcast serve` process, and restarts a process that stops."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from hoopcast.servers.process import Process
from hoopcast.settings import Settings

# Safe path: a folder named like one of our packages, where the user happens to stand, is not imported.
HOOPCAST = (sys.executable, "-P", "-m", "hoopcast_cli")

# A process that lasts this long was not failing at its start.
SETTLED_SECONDS = 30
PAUSES = (0.0, 0.5, 1.0, 2.0, 4.0, 8.0)


class Service:
    """Launches a service. `instance` tells copies apart, so that a restarted one gets its partitions back."""

    def __init__(self, name: str, settings: Settings, folder: Path, instance: str) -> None:
        self.name = name
        self.settings = replace(settings, instance_id=instance)
        self.process = Process(name, folder)

    def launch(self) -> None:
        self.process.start([*HOOPCAST, "serve", self.name], env=environment_of(self.settings))


def environment_of(settings: Settings) -> dict[str, str]:
    """Copy the environment, changed so that `Settings.from_environment` reads `settings` from it."""
    ours = {f"HOOPCAST_{name.upper()}": value for name, value in vars(settings).items()}
    return os.environ | {name: "" if value is None else str(value) for name, value in ours.items()}


@dataclass
class Supervisor:
    """Restarts one launched process when it stops, pausing longer after each quick failure."""

    process: Process
    launch: Callable[[], None]
    started_at: float
    failures: int = 0
    restart_at: float | None = None

    def check(self, now: float) -> str | None:
        """Restart the process if that is due, and give any notice for the user. Raise after the last try."""
        process, notice = self.process, None
        if self.restart_at is None and not process.running:
            if now - self.started_at >= SETTLED_SECONDS:
                self.failures = 0
            if self.failures == len(PAUSES):
                raise process.failure(f"keeps stopping, and was given up after {self.failures} restarts")
            self.restart_at = now + PAUSES[self.failures]
            self.failures += 1
            notice = f"{process.name} stopped, and is being restarted. Its log is {process.log}"
        if self.restart_at is not None and now >= self.restart_at:
            self.launch()
            self.started_at, self.restart_at = now, None
        return notice
