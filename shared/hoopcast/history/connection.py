"""Connects to Postgres, and tells a failure that may pass from one that blames a row."""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, Self

import psycopg
from psycopg import errors
from psycopg.abc import Params
from psycopg.conninfo import conninfo_to_dict, timeout_from_conninfo
from psycopg.pq import TransactionStatus

from hoopcast.errors import HoopcastError, UnavailableError
from hoopcast.game.league import NBA, League
from hoopcast.settings import Settings

Connection = psycopg.Connection[tuple[Any, ...]]

# Left to libpq, a server that vanishes without closing its socket is waited for, for hours.
_DEFAULTS = {
    "fallback_application_name": "hoopcast",
    "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", 5),
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
    "client_encoding": "UTF8",
}
_PAST_A_LIMIT = "54"  # this class of SQLSTATE blames the row, not the server


def connect(settings: Settings) -> Connection:
    """Open an autocommit connection that sees only the league's schema, and never a user's own tables."""
    with reaching_postgres():
        connection = _LeagueConnection.connect(autocommit=True, **connection_parameters(settings))
        connection.league = settings.league
        # A pooler makes up the process id of the login, as it has no one server process.
        pid = connection.execute("SELECT pg_backend_pid()", prepare=False).fetchone()
        if pid == (connection.info.backend_pid,):
            connection.configure("SESSION")
        else:
            connection.cursor_factory, connection.prepare_threshold = _PooledCursor, None
    return connection


def is_connection(value: object) -> bool:
    return isinstance(value, psycopg.Connection)


def connected_league(connection: Connection) -> League:
    """Give the league whose schema the connection sees. One that a user opened with psycopg is the NBA's."""
    return connection.league if isinstance(connection, _LeagueConnection) else NBA


def first_column(connection: Connection, query: str, params: Params | None = None) -> list[Any]:
    """Run a query, and list the first value of each row."""
    return [row[0] for row in connection.execute(query, params)]


def lock(connection: Connection, name: str) -> None:
    """Hold an advisory lock until the transaction ends. Each league has its own lock of that name."""
    key = f"{connected_league(connection).schema} {name}"
    connection.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [key])


@contextmanager
def reaching_postgres() -> Iterator[None]:
    """Raise `UnavailableError` for what may pass with time. An error that blames a row goes through."""
    try:
        yield
    except errors.UndefinedTable as error:
        raise UnavailableError("the database lacks hoopcast's tables: run `hoopcast migrate`") from error
    except (psycopg.OperationalError, errors.ReadOnlySqlTransaction, errors.InsufficientPrivilege) as error:
        if (error.sqlstate or "").startswith(_PAST_A_LIMIT):
            raise
        reason = str(error).partition("\n")[0]
        raise UnavailableError(f"Postgres is unavailable: {reason}") from error


def connection_parameters(settings: Settings) -> dict[str, Any]:
    """Parse the DSN. An error never quotes it, as libpq's own messages do, password and all."""
    if not settings.postgres_dsn:
        raise HoopcastError("no database is named: set HOOPCAST_POSTGRES_DSN, or use `hoopcast up`")
    malformed = HoopcastError(
        "HOOPCAST_POSTGRES_DSN is malformed: write postgresql://USER:PASSWORD@HOST:PORT/DATABASE,"
        " with any @, / or % in the password percent-encoded"
    )
    try:
        parameters: dict[str, Any] = _DEFAULTS | conninfo_to_dict(settings.postgres_dsn)
        timeout_from_conninfo(parameters)
    except psycopg.ProgrammingError:
        raise malformed from None
    # A bare @ or / ends a password early, and the rest is taken for the address.
    host, port, name = (str(parameters.get(part, "")) for part in ("host", "port", "dbname"))
    if "@" in host[1:] + name or not re.fullmatch(r"[\d,]*", port):
        raise malformed
    return parameters


class _LeagueConnection(Connection):
    league: League

    def configure(self, scope: str) -> None:
        settings = (f"search_path = {self.league.schema}", "DateStyle = ISO", "TimeZone = UTC")
        self.execute("; ".join(f"SET {scope} {setting}" for setting in settings))

    @contextmanager
    def transaction(self, *args: Any, **options: Any) -> Iterator[psycopg.Transaction]:
        needs_settings = self.cursor_factory is _PooledCursor and _is_idle(self)
        with super().transaction(*args, **options) as transaction:
            if needs_settings:
                self.configure("LOCAL")
            yield transaction


class _PooledCursor(psycopg.Cursor[tuple[Any, ...]]):
    """Runs every statement in a transaction, as a pooler such as PgBouncer may give each another session.

    A session's settings would be lost to us, and left to the pooler's other clients.
    """

    def execute(self, *args: Any, **options: Any) -> Self:
        with self._in_transaction():
            return super().execute(*args, **options)

    def executemany(self, *args: Any, **options: Any) -> None:
        with self._in_transaction():
            super().executemany(*args, **options)

    @contextmanager
    def copy(self, *args: Any, **options: Any) -> Iterator[psycopg.Copy]:
        with self._in_transaction(), super().copy(*args, **options) as copy:
            yield copy

    def _in_transaction(self) -> AbstractContextManager[object]:
        return self.connection.transaction() if _is_idle(self.connection) else nullcontext()


def _is_idle(connection: psycopg.Connection[Any]) -> bool:
    return connection.info.transaction_status == TransactionStatus.IDLE
