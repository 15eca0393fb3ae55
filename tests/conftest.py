"""Real data, and real servers: one Kafka and one Postgres for all workers, divided among the tests."""

import fcntl
import os
import secrets
import signal
import socket
import sys
import warnings
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import pytest

from hoopcast.game.league import WNBA
from hoopcast.history.connection import connect
from hoopcast.history.migrations import migrate
from hoopcast.servers.kafka import Kafka
from hoopcast.servers.ports import LOOPBACK, free_port
from hoopcast.servers.postgres import Postgres
from hoopcast.servers.process import Process
from hoopcast.settings import Settings
from hoopcast.sources.faulty_games import admit_each
from hoopcast.sources.files import read, read_each
from hoopcast.sources.merge import merge
from hoopcast_cli.main import main
from tests.support.servers import new_database, own_topics

REPOSITORY = Path(__file__).parent.parent
SERVERS_FOLDER = "HOOPCAST_TEST_SERVERS_FOLDER"  # xdist's workers inherit this variable.


def pytest_configure(config):
    """The main process owns the servers' folder, and stops them once every worker has finished."""
    if not hasattr(config, "workerinput"):
        cleanup = ExitStack()
        config.add_cleanup(cleanup.close)
        folder = Path(cleanup.enter_context(TemporaryDirectory(prefix="hoopcast-tests-")))
        cleanup.callback(Process("kafka", folder / "kafka").kill)
        cleanup.callback(Process("postgres", folder / "postgres").stop, signal.SIGINT)
        os.environ[SERVERS_FOLDER] = str(folder)


@pytest.fixture(scope="session")
def data():
    folder = REPOSITORY / os.environ.get("HOOPCAST_TEST_DATA", "../shared/data")
    if not folder.is_dir():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"no real games in {folder}: set HOOPCAST_TEST_DATA")
    return folder.resolve()


@pytest.fixture(scope="session")
def logs(data):
    return read([data / "game_logs", data / "lines.csv"])


@pytest.fixture(scope="session")
def wnba_data(data):
    """The folder of real WNBA games, which lies beside the NBA's."""
    if not (folder := data.parent / "wnba").is_dir():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"no real WNBA games in {folder}")
    return folder


@pytest.fixture(scope="session")
def wnba_season(wnba_data):
    """Read a season's plays once, with their dates: `wnba_season("2023")`."""
    listed = read(wnba_data / "games.csv", WNBA)

    @cache
    def season(name):
        [plays] = admit_each(
            read_each(wnba_data / f"plays_v2/{name}.parquet", WNBA), [], WNBA.calendar.today()
        )
        games = merge([listed.where(pl.col("season") == name), plays.tables])
        return games.where(pl.col("home_score").is_not_null())

    return season


@pytest.fixture(scope="session")
def wnba_games(wnba_season):
    """Every game of 2010 to 2023, with its plays."""
    return merge([wnba_season(str(year)) for year in range(2010, 2024)])


@pytest.fixture(scope="session")
def nowhere():
    """A loopback address that is kept for us, and that nothing answers on."""
    with socket.socket() as held:
        held.bind((LOOPBACK, 0))
        yield f"{LOOPBACK}:{held.getsockname()[1]}"


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory, nowhere):
    """No test, nor a process that it starts, reaches the developer's home, servers or ports, or a feed."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("HOOPCAST_") and not name.startswith("HOOPCAST_TEST_"):
                patch.delenv(name)
        patch.setenv("HOOPCAST_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("HOOPCAST_LOCAL_KAFKA_PORT", nowhere.partition(":")[2])
        for feed in ("ESPN", "NBA", "ARCHIVE"):
            patch.setenv(f"HOOPCAST_{feed}_URL", f"http://{nowhere}/")
        yield


@pytest.fixture(scope="session")
def kafka():
    """The broker's address."""

    def start(folder):
        server = Kafka(folder, free_port())
        server.start()
        return server.address

    return os.environ.get("HOOPCAST_TEST_KAFKA_BROKERS") or _started_once("kafka", start)


@pytest.fixture(scope="session")
def postgres():
    """A superuser's DSN."""

    def start(folder):
        server = Postgres(folder, free_port(), {"fsync": "off", "max_connections": "300"})
        server.start()
        return server.dsn

    return os.environ.get("HOOPCAST_TEST_POSTGRES_DSN") or _started_once("postgres", start)


def _started_once(name, start):
    """The address of a server that the first worker to need it starts for them all."""
    folder = Path(os.environ[SERVERS_FOLDER])
    address = folder / f"{name}.address"
    with (folder / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not address.exists():
            address.write_text(start(folder / name))
    return address.read_text()


@pytest.fixture(scope="session")
def migrated_template(postgres):
    with new_database(postgres) as dsn:
        with connect(Settings(postgres_dsn=dsn)) as connection:
            migrate(connection)
        yield dsn


@pytest.fixture
def settings(request, tmp_path, postgres, migrated_template):
    """A home and a migrated database of the test's own; and topics, if the test also asks for `kafka`."""
    with ExitStack() as stack:
        settings = replace(
            Settings.from_environment(),
            home=tmp_path / "home",
            postgres_dsn=stack.enter_context(new_database(postgres, like=migrated_template)),
            topic_prefix=f"test-{secrets.token_hex(4)}",
            topic_partitions=2,
            gateway_port=free_port(),
        )
        if "kafka" in request.fixturenames:
            settings = replace(settings, kafka_brokers=request.getfixturevalue("kafka"))
            stack.enter_context(own_topics(settings))
        yield settings


@pytest.fixture
def connection(settings):
    with connect(settings) as connection:
        yield connection


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run a command in this process, in an empty folder, and give its output. A refusal is a SystemExit."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    warnings.filterwarnings("ignore", "Cyclopts application invoked without tokens")

    def run(*arguments):
        # `--league` sets the variable, and must not outlast its command.
        league = os.environ.get("HOOPCAST_LEAGUE", "")
        monkeypatch.setenv("HOOPCAST_LEAGUE", league)
        monkeypatch.setattr(sys, "argv", ["hoopcast", *map(str, arguments)])
        try:
            main()
        except SystemExit as stop:
            if stop.code:
                raise
        finally:
            os.environ["HOOPCAST_LEAGUE"] = league
        return capsys.readouterr().out

    return run


@pytest.fixture
def database(monkeypatch, settings, connection):
    """The database that `run` uses."""
    monkeypatch.setenv("HOOPCAST_POSTGRES_DSN", settings.postgres_dsn)
    return connection
