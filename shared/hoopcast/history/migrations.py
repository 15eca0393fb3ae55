"""Bringing a database up to date with the numbered files in `schema/`."""

from importlib.resources import files

from hoopcast.errors import HoopcastError
from hoopcast.history.connection import Connection

_SCRIPTS = files("hoopcast.history") / "schema"
_LOCK = int.from_bytes(b"hoopcast")


def migrate(connection: Connection) -> list[str]:
    """Apply each missing migration in its own transaction, and name them. Safe to run twice at once."""
    known = {script.name for script in _SCRIPTS.iterdir() if script.name.endswith(".sql")}
    applied = _applied(connection)
    if unknown := applied - known:
        raise HoopcastError(
            f"the database was set up by a newer hoopcast (it has migration {max(unknown)}): upgrade hoopcast"
        )
    return [name for name in sorted(known - applied) if _apply(connection, name)]


def _apply(connection: Connection, name: str) -> bool:
    with connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
        if name in _applied(connection):
            return False
        connection.execute((_SCRIPTS / name).read_bytes())
        connection.execute("INSERT INTO hoopcast.migrations (name) VALUES (%s)", [name])
    return True


def _applied(connection: Connection) -> set[str]:
    ledger = "SELECT FROM pg_tables WHERE schemaname = 'hoopcast' AND tablename = 'migrations'"
    if not connection.execute(ledger).rowcount:
        return set()
    return {name for (name,) in connection.execute("SELECT name FROM hoopcast.migrations")}
