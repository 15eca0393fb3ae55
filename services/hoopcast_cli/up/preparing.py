"""Makes the database ready and plans a replay, in a child process.

Both take large libraries and much memory, which `up` would otherwise hold for as long as it runs.
"""

import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from hoopcast.errors import HoopcastError
from hoopcast.settings import Settings
from hoopcast_cli.up.supervisor import environment_of

_REFUSED = 3
# By default, polars' allocator keeps freed memory for long enough to add 200 MB to reading a season.
_ALLOCATOR = {"_RJEM_MALLOC_CONF": "narenas:1,dirty_decay_ms:20,muzzy_decay_ms:0"}


class Playlist(NamedTuple):
    """Names the games of a replay, or with no `paths` of a demo."""

    paths: list[Path]
    games: int | None
    speed: float | None


def prepare(settings: Settings, playlist: Playlist | None, cleanup: ExitStack) -> None:
    """Migrate the database, store the shipped models and the priors, and plan into `settings.replay`."""
    job = [json.dumps([playlist.games, playlist.speed]), *map(str, playlist.paths)] if playlist else []
    # The settings go by the environment, since they hold passwords. Ctrl-C is this process's to handle.
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, *job],
        env=_ALLOCATOR | environment_of(settings),
        stdout=subprocess.PIPE,
        start_new_session=True,
        close_fds=False,  # A path may name a pipe that the shell has opened.
    )
    cleanup.enter_context(child)
    cleanup.callback(child.kill)
    reason, _ = child.communicate()
    if child.returncode == _REFUSED:
        raise HoopcastError(reason.decode(errors="replace"))
    if child.returncode:
        raise HoopcastError(f"preparing the database and the games ended with status {child.returncode}")


def _prepare(settings: Settings, playlist: Playlist | None) -> None:
    from hoopcast.database import open_history
    from hoopcast.history import model_versions, stored_priors
    from hoopcast_ingest.replay.planning import plan_demo, plan_replay

    with open_history(settings=settings) as history:
        model_versions.save_shipped(history.connection)
        if settings.model:  # An unknown model is refused here, not in a log.
            model_versions.load(history.connection, settings.model)
        stored_priors.refresh(history.connection)
    if playlist and playlist.paths:
        plan_replay(settings, playlist.paths, games=playlist.games, speed=playlist.speed or 1.0)
    elif playlist:
        plan_demo(settings, games=playlist.games, speed=playlist.speed)


def _main() -> None:
    job = sys.argv[1:]
    playlist = Playlist([Path(path) for path in job[1:]], *json.loads(job[0])) if job else None
    try:
        _prepare(Settings.from_environment(), playlist)
    except HoopcastError as error:
        sys.stdout.buffer.write(str(error).encode(errors="replace"))
        sys.exit(_REFUSED)


if __name__ == "__main__":
    _main()
