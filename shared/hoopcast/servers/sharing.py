"""Lets several commands use one local server. Its first user starts it, and its last one stops it."""

import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from hoopcast.servers.cleanup import sure_cleanup
from hoopcast.servers.home import can_lock, folder_in_home, locked
from hoopcast.servers.kafka import Kafka
from hoopcast.servers.ports import free_port
from hoopcast.servers.postgres import Postgres
from hoopcast.settings import Settings

_TURN, _USERS = "turn.lock", "users.lock"

Server = TypeVar("Server", Kafka, Postgres)


@contextmanager
def with_server(settings: Settings) -> Iterator[Settings]:
    """Give the settings a DSN: the user's own, or that of the local server, which runs meanwhile."""
    if settings.postgres_dsn:
        yield settings
        return
    with sure_cleanup() as cleanup:
        cleanup.enter_context(_stopping_if_killed(folder_in_home(settings, "postgres")))
        yield replace(settings, postgres_dsn=share_postgres(settings, cleanup).dsn)


def with_local_servers(settings: Settings, cleanup: ExitStack) -> Settings:
    """Name the local Kafka if it runs, and the local Postgres if it has data, which starts it if need be."""
    kafka = Kafka(settings.home / "kafka", settings.local_kafka_port)
    if not settings.kafka_brokers and kafka.process.running:
        # It may have been started on another port than the one that this command was given.
        properties = (kafka.folder / "server.properties").read_text()
        settings = replace(settings, kafka_brokers=re.findall(r"CLIENTS://([\d.:]+)", properties)[0])
    if not settings.postgres_dsn and (settings.home / "postgres" / "data").exists():
        settings = replace(settings, postgres_dsn=share_postgres(settings, cleanup).dsn)
    return settings


def share_postgres(settings: Settings, cleanup: ExitStack) -> Postgres:
    """Use the local Postgres, which is ready, until `cleanup` closes."""
    server = _share(Postgres, folder_in_home(settings, "postgres"), 0, cleanup)
    server.wait_until_ready()
    return server


def share_kafka(settings: Settings, cleanup: ExitStack) -> Kafka:
    """Use the local Kafka until `cleanup` closes. It may still be starting."""
    return _share(Kafka, folder_in_home(settings, "kafka"), settings.local_kafka_port, cleanup)


def _share(kind: Callable[[Path, int], Server], folder: Path, port: int, cleanup: ExitStack) -> Server:
    """Join the server's users, and launch it if need be.

    One that is in use keeps its port. So does one that outlived its users, if any port will do.
    """
    server, port_file = kind(folder, port or free_port()), folder / "port"
    cleanup.callback(lambda: _stop_if_unused(server))
    with _turn(folder):
        is_left_over = server.process.running and not port and port_file.exists()
        if is_first := can_lock(folder / _USERS) and not is_left_over:
            port_file.write_text(str(server.port))
        server = kind(folder, int(port_file.read_text()))
        cleanup.enter_context(locked(folder / _USERS, shared=True))
        if is_first or not server.process.running:
            server.launch()
    return server


def _stop_if_unused(server: Kafka | Postgres) -> None:
    with _turn(server.folder):
        if can_lock(server.folder / _USERS):
            server.stop()


def _turn(folder: Path) -> AbstractContextManager[object]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # It may have been deleted while in use.
    return locked(folder / _TURN)


def relaunch(server: Kafka | Postgres) -> None:
    """Launch a server that has stopped, unless another of its users has done so already."""
    with _turn(server.folder):
        if not server.process.running:
            server.launch()


@contextmanager
def _stopping_if_killed(folder: Path) -> Iterator[None]:
    """Leave a shell waiting on a pipe, to run this module if the pipe closes unused, as after a kill."""
    stopper = [sys.executable, "-P", "-m", __name__, str(folder)]
    with subprocess.Popen(
        ["/bin/sh", "-c", 'read done || exec "$@"', "sh", *stopper],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as watcher:
        try:
            yield
        finally:
            watcher.communicate(b"\n")


if __name__ == "__main__":
    _stop_if_unused(Postgres(Path(sys.argv[1]), port=0))
