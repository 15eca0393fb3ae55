"""Keeps the folder of all local state private to its owner, and locks files in it."""

import fcntl
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from hoopcast.errors import HoopcastError
from hoopcast.game.league import LEAGUES
from hoopcast.settings import Settings

_READ_WRITE, _ALL = 0o066, 0o077  # the rights of the group and of others
_OURS = {"archives", "kafka", "postgres", "replays", "unsettled"} | {
    name for league in LEAGUES.values() for name in (f"logs{league.suffix}", f"up{league.suffix}.lock")
}


def folder_in_home(settings: Settings, name: str) -> Path:
    """Give a private folder of the home that can be written in, and make it if need be."""
    folder = settings.home.absolute() / name
    try:
        make_home_private(settings)
        folder.mkdir(mode=0o700, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
        cause = "Permission denied"
    except OSError as error:
        cause = str(error.strerror)
    raise HoopcastError(f"cannot write in {folder}: {cause}. Set HOOPCAST_HOME to a folder of your own.")


def make_home_private(settings: Settings) -> None:
    """Make the home if need be, and close it to other accounts.

    A home that holds other things too, as /tmp does, keeps its mode, and only our folders in it are closed.
    """
    home = settings.home.absolute()
    home.mkdir(parents=True, exist_ok=True)
    names = {path.name for path in home.iterdir()}
    # Root runs Postgres as another account, which has to pass through its folder and, on macOS, the home.
    if names <= _OURS and not home.stat().st_mode & 0o1000:
        _withdraw(home, _READ_WRITE if os.geteuid() == 0 and sys.platform != "linux" else _ALL)
    for name in names & _OURS:
        _withdraw(home / name, _READ_WRITE if name == "postgres" else _ALL)
    for path in home.glob("postgres/*"):
        _withdraw(path, _ALL)


def _withdraw(path: Path, rights: int) -> None:
    # A mounted volume may belong to another account, and another command may be replacing a file.
    with suppress(PermissionError, FileNotFoundError):
        if (mode := path.stat().st_mode) & rights:
            path.chmod(mode & ~rights)


@contextmanager
def locked(path: Path, *, shared: bool = False, wait: bool = True) -> Iterator[TextIO]:
    """Hold the lock, or raise BlockingIOError. A child that inherits the file goes on holding it."""
    with path.open("a+") as file:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
        yield file


def can_lock(path: Path, *, shared: bool = False) -> bool:
    try:
        with locked(path, shared=shared, wait=False):
            return True
    except BlockingIOError:
        return False
