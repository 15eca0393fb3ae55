"""Brings a database up to date with the numbered files in `schema/`."""

import re
from importlib.resources import files

from hoopcast.errors import HoopcastError
from hoopcast.history import legacy_games
from hoopcast.history.connection import Connection, connected_league, first_column
from hoopcast.history.games import write_lock

_SCRIPTS = files("hoopcast.history") / "schema"
_LOCK = int.from_bytes(b"hoopcast")


def migrate(connection: Connection) -> list[str]:
    """Apply each missing migration in its own transaction, and name them. Safe to run twice at once."""
    applied = [name for name in pending(connection) if _apply(connection, name)]
    if legacy_games.can_add_copies(connection):
        with write_lock(connection):  # Every writer begins by checking the games of an older hoopcast.
            pass
    return applied


def pending(connection: Connection) -> list[str]:
    """List the migrations that the database lacks. It only reads, and refuses a newer hoopcast's database."""
    return missing_from(_applied(connection))


def missing_from(applied: set[str]) -> list[str]:
    """List the migrations that come after `applied`, in order."""
    known = {script.name for script in _SCRIPTS.iterdir() if script.name.endswith(".sql")}
    if unknown := applied - known:
        raise HoopcastError(
            f"the database was set up by a newer hoopcast (it has migration {max(unknown)}): upgrade hoopcast"
        )
    return sorted(known - applied)


def _apply(connection: Connection, name: str) -> bool:
    with connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
        if name in _applied(connection):
            return False
        # The scripts are written for the NBA's schema.
        script = (_SCRIPTS / name).read_text(encoding="utf-8")
        connection.execute(re.sub(r"\bhoopcast\b", connected_league(connection).schema, script))
        connection.execute("INSERT INTO migrations (name) VALUES (%s)", [name])
    return True


def _applied(connection: Connection) -> set[str]:
    ledger = "SELECT FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'migrations'"
    if not connection.execute(ledger).rowcount:
        return set()
    return set(first_column(connection, "SELECT name FROM migrations"))
