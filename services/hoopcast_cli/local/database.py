"""The database for a command: the user's own, or the local one, shared among the commands that need it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from psycopg import Connection

from hoopcast.errors import HoopcastError
from hoopcast.history.connection import connect, reaching_postgres
from hoopcast.history.migrations import migrate
from hoopcast.settings import Settings
from hoopcast_cli.local.locks import is_locked, locked
from hoopcast_cli.local.ports import free_port
from hoopcast_cli.local.postgres import Postgres
from hoopcast_cli.local.signals import interruptible, uninterrupted


@contextmanager
def database(settings: Settings) -> Iterator[Connection[Any]]:
    """A connection to a migrated database."""
    with ExitStack() as stack:
        if not settings.postgres_dsn:
            settings = replace(settings, postgres_dsn=stack.enter_context(shared_postgres(settings)).dsn)
        with reaching_postgres(), connect(settings) as connection:
            migrate(connection)
            yield connection


@contextmanager
def shared_postgres(settings: Settings) -> Iterator[Postgres]:
    """The local server. The first command to need it starts it, and the last one stops it."""
    folder = folder_in_home(settings, "postgres")
    turn, users, port = folder / "turn.lock", folder / "users.lock", folder / "port"
    server = Postgres(folder, free_port())
    with interruptible(), ExitStack() as using:
        try:
            with locked(turn):
                using.enter_context(locked(users, shared=True))
                if server.process.running:
                    server.port = int(port.read_text())
                    server.wait_until_ready()
                else:
                    port.write_text(str(server.port))
                    server.start()
            yield server
        finally:
            with uninterrupted(), locked(turn):
                using.close()
                if not is_locked(users):
                    server.stop()


def folder_in_home(settings: Settings, name: str) -> Path:
    folder = settings.home.expanduser().absolute() / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise HoopcastError(
            f"Cannot create {folder}: {error.strerror}. Set HOOPCAST_HOME to a folder that you can write to."
        ) from None
    return folder
