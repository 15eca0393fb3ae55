"""Runs a PostgreSQL server on the loopback address, behind a generated password."""

import os
import pwd
import secrets
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hoopcast.errors import HoopcastError
from hoopcast.servers import runtimes
from hoopcast.servers.ports import LOOPBACK
from hoopcast.servers.process import Process

USER = "hoopcast"

CONFIG = {
    "listen_addresses": LOOPBACK,
    "unix_socket_directories": "",
    "shared_buffers": "256MB",
    "work_mem": "32MB",
    "max_wal_size": "2GB",
    "jit": "off",
    "log_checkpoints": "off",
}


class Postgres:
    """Runs a server in `folder`. `config` overrides its settings."""

    def __init__(self, folder: Path, port: int, config: Mapping[str, str] = {}) -> None:
        self.folder = folder.absolute()
        self.data = self.folder / "data"
        self.port = port
        self.process = Process("postgres", folder)
        self._config = config
        self._password_file = self.folder / "password"

    @property
    def dsn(self) -> str:
        return f"postgresql://{USER}:{self._password_file.read_text()}@{LOOPBACK}:{self.port}/postgres"

    def start(self) -> None:
        self.launch()
        self.wait_until_ready()

    def launch(self) -> None:
        """Start the server without waiting until it is ready."""
        self.stop()  # The backends of one that was killed take a moment to notice.
        self.initialise()
        (self.data / "postmaster.pid").unlink(missing_ok=True)
        config = {**CONFIG, "port": self.port, **self._config}
        options = (f"--{name}={value}" for name, value in config.items())
        self.process.start([runtimes.postgres_programs() / "postgres", *options], **_running_in(self.data))

    def wait_until_ready(self) -> None:
        self.process.wait_until(self._is_ready)

    def stop(self) -> None:
        self.process.stop(signal.SIGINT)  # SIGTERM would wait for every client to leave.

    def initialise(self) -> None:
        """Create the data folder if there is none: whole, or not at all."""
        if self.data.exists():
            return
        initdb = runtimes.postgres_programs() / "initdb"
        draft = self.folder / "data.new"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700, parents=True)
        self.folder.chmod(0o711)
        self._password_file.touch(mode=0o600)
        self._password_file.write_text(secrets.token_hex(24))
        hand_over(draft)
        hand_over(self._password_file)
        options = [f"--username={USER}", "--pwfile=../password", "--auth=scram-sha-256", "--encoding=UTF8"]
        locale = ["--no-locale", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        done = subprocess.run([initdb, *options, *locale], capture_output=True, **_running_in(draft))
        if done.returncode:
            raise HoopcastError(
                f"Postgres could not set up {self.folder}: {done.stderr.decode(errors='replace').strip()}\n"
                "Set HOOPCAST_HOME to another folder, or HOOPCAST_POSTGRES_DSN to a server of your own."
            )
        draft.rename(self.data)

    def _is_ready(self) -> bool:
        # As pg_ctl does: the eighth line of this file is the server's status.
        try:
            return (self.data / "postmaster.pid").read_text().splitlines()[7].strip() == "ready"
        except (FileNotFoundError, IndexError):
            return False


def hand_over(path: Path) -> None:
    """Give a file to the account that the server runs as."""
    if account := _account():
        os.chown(path, account.pw_uid, account.pw_gid)


def _account() -> pwd.struct_passwd | None:
    """Give the account that runs the server in place of root, whom Postgres refuses."""
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else None


def _running_in(data: Path) -> dict[str, Any]:
    """Give Popen's options for a Postgres program that works on this data folder."""
    environment = {"PATH": os.defpath, "LC_ALL": "C", "PGDATA": str(data)}
    if not (account := _account()):
        return {"cwd": data, "env": environment}
    if sys.platform == "linux":
        # The account may not pass through root's home, but it may use the folder that it was started in.
        environment["PGDATA"] = "/proc/self/cwd"
    identity = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
    return {"cwd": data, "env": environment, **identity}
