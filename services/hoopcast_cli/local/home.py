"""The folder that holds all local state."""

import os
from pathlib import Path

from hoopcast.errors import HoopcastError
from hoopcast.settings import Settings


def folder_in_home(settings: Settings, name: str) -> Path:
    folder = settings.home.absolute() / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
        cause = "Permission denied"
    except OSError as error:
        cause = str(error.strerror)
    raise HoopcastError(f"cannot write in {folder}: {cause}. Set HOOPCAST_HOME to a folder of your own.")
