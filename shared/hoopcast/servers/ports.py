"""Finds and checks ports on the loopback address, where every local server listens."""

import socket

from hoopcast.errors import HoopcastError

LOOPBACK = "127.0.0.1"


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])


def require_free(port: int, user: str, variable: str) -> None:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise HoopcastError(
            f"{user} cannot listen on port {port}: {cause}. "
            f"Stop the program that is using it, or set {variable} to a free port."
        ) from None


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
