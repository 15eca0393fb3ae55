"""One service, run as a `hoopcast serve` process."""

import os
import sys
from dataclasses import asdict, replace
from pathlib import Path

from hoopcast.settings import Settings
from hoopcast_cli.local.process import Process

# Safe path: a folder named like one of our packages, where the user happens to stand, is not imported.
HOOPCAST = (sys.executable, "-P", "-m", "hoopcast_cli")


class Service:
    """`instance` tells copies of a service apart, so that a restarted one gets its own partitions back."""

    def __init__(self, name: str, settings: Settings, folder: Path, instance: str) -> None:
        self.name = name
        self.settings = replace(settings, instance_id=instance)
        self.process = Process(name, folder)

    def launch(self) -> None:
        self.process.start([*HOOPCAST, "serve", self.name], env=environment_of(self.settings))


def environment_of(settings: Settings) -> dict[str, str]:
    """This process's environment, changed so that `Settings.from_environment` reads `settings` from it."""
    ours = {f"HOOPCAST_{name.upper()}": value for name, value in asdict(settings).items()}
    return os.environ | {name: "" if value is None else str(value) for name, value in ours.items()}
