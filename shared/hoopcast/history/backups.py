"""Backs up and restores a league's schema, with Postgres's own pg_dump, pg_restore and psql."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from psycopg.conninfo import make_conninfo

from hoopcast.atomic_write import atomic_write
from hoopcast.errors import HoopcastError
from hoopcast.game.league import LEAGUES
from hoopcast.history import migrations
from hoopcast.history.connection import (
    Connection,
    connect,
    connection_parameters,
    first_column,
    reaching_postgres,
)
from hoopcast.settings import Settings

_BEGIN_AFRESH = """BEGIN; SET client_min_messages = error;
DROP SCHEMA IF EXISTS {schema} CASCADE; CREATE SCHEMA {schema};
"""
_GRANT_AND_COMMIT = """DO $$ BEGIN
    BEGIN
        CREATE ROLE hoopcast_reader;
    EXCEPTION WHEN duplicate_object OR unique_violation OR insufficient_privilege THEN NULL;
    END;
    IF EXISTS (SELECT FROM pg_roles WHERE rolname = 'hoopcast_reader') THEN
        CALL {schema}.grant_reading();
    END IF;
END $$;
COMMIT;
"""
# Hoopcast adds these rows by itself to a new database, so a restore may replace them unasked.
_OWN_ROWS = {
    "migrations": "true",
    "model_versions": "trained_at IS NULL",
    "past_snapshots": "true",
    "prior_invalidations": "true",
    "rating_cache": "true",
}
_DEPENDENTS = """SELECT DISTINCT dependent.identity FROM pg_depend,
    pg_identify_object(refclassid, refobjid, 0) AS used, pg_identify_object(classid, objid, 0) AS dependent
WHERE deptype = 'n' AND used.schema = current_schema()
    AND dependent.identity !~ ('(^| )' || current_schema() || '[.]') ORDER BY 1"""


def backup(settings: Settings, path: Path, programs: Path, *, replace: bool = False) -> None:
    """Write one consistent state of the history to `path`. `programs` is the folder that has pg_dump."""
    if path.exists() and not replace:
        raise HoopcastError(f"{path} exists already: choose another name, or add --replace")
    dsn, environment = _address(settings)
    with atomic_write(path) as draft:
        options = ["--format=custom", *_portable(settings), f"--file={draft}", f"--dbname={dsn}"]
        options.append(f"--exclude-table-data={settings.league.schema}.rating_cache")  # It refills itself.
        _run([programs / "pg_dump", *options], "the backup failed", env=environment)


def restore(settings: Settings, path: Path, programs: Path, *, replace: bool = False) -> None:
    """Put a backup in place of the history, all or nothing. One that holds any data needs `replace`."""
    reader: list[str | Path] = [programs / "pg_restore", "--file=-", *_portable(settings), path.absolute()]
    unreadable = f"cannot restore {path}"
    ledger = _run([*reader, "--data-only", "--table=migrations"], unreadable)
    if not (applied := set(re.findall(r"^(\d{4}_\w+\.sql)\t", ledger.decode(), re.MULTILINE))):
        contents = _run([programs / "pg_restore", "--list", path.absolute()], unreadable).decode(
            errors="replace"
        )
        for other in LEAGUES.values():
            if other is not settings.league and f" TABLE DATA {other.schema} migrations " in contents:
                raise HoopcastError(
                    f"{unreadable}: it is the {other.title}'s history, so use --league {other}"
                )
        raise HoopcastError(f"{unreadable}: it is not a backup of hoopcast's history")
    migrations.missing_from(applied)
    with reaching_postgres(), connect(settings) as connection:
        if not replace and (filled := _tables_with_data(connection)):
            raise HoopcastError(
                f"the database already holds data ({', '.join(filled[:3])}), which a restore would replace:"
                " back it up if you need it, then add --replace"
            )
        if theirs := first_column(connection, _DEPENDENTS):
            raise HoopcastError(f"a restore would drop what you built on the history: {', '.join(theirs)}")
        _load(reader, programs / "psql", settings, unreadable)
        migrations.migrate(connection)
        for table in _tables(connection):
            connection.execute(f"ANALYZE {table}")


def _load(reader: list[str | Path], psql: Path, settings: Settings, failure: str) -> None:
    """Pipe the backup to psql. COMMIT follows its last line, so a damaged file or a kill changes nothing."""
    (dsn, environment), schema = _address(settings), settings.league.schema
    command: list[str | Path] = [psql, "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", f"--dbname={dsn}"]
    with TemporaryFile() as errors:
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": errors}
        with (
            subprocess.Popen(command, env=environment, bufsize=0, **pipes) as session,
            suppress(BrokenPipeError),
        ):
            assert session.stdin
            session.stdin.write(_BEGIN_AFRESH.format(schema=schema).encode())
            read = subprocess.run(reader, stdout=session.stdin, stderr=subprocess.PIPE)
            if not read.returncode:
                session.stdin.write(_GRANT_AND_COMMIT.format(schema=schema).encode())
        errors.seek(0)
        if session.returncode or read.returncode:
            damaged = session.returncode and read.returncode > 0 and read.stderr
            reason = _first_line(damaged or errors.read() or read.stderr)
            raise HoopcastError(f"{failure}, and nothing was changed: {reason}")


def _tables(connection: Connection) -> list[str]:
    query = "SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = current_schema() ORDER BY 1"
    return first_column(connection, query)


def _tables_with_data(connection: Connection) -> list[str]:
    return [
        table
        for table in sorted(_tables(connection), key=lambda table: table != "games")
        if connection.execute(
            f"SELECT FROM {table} WHERE NOT ({_OWN_ROWS.get(table, 'false')}) LIMIT 1"
        ).rowcount
    ]


def _portable(settings: Settings) -> list[str]:
    """Give the options that leave roles out, since they belong to a server. Reading is granted anew."""
    return [f"--schema={settings.league.schema}", "--no-owner", "--no-privileges"]


def _address(settings: Settings) -> tuple[str, dict[str, str]]:
    """Give a DSN, and an environment that has its password, since any user can read a command line."""
    parameters = connection_parameters(settings)
    password = parameters.pop("password", None)
    return make_conninfo(**parameters), dict(os.environ) | ({"PGPASSWORD": password} if password else {})


def _run(command: list[str | Path], failure: str, env: dict[str, str] | None = None) -> bytes:
    done = subprocess.run(command, capture_output=True, env=env)
    if done.returncode:
        raise HoopcastError(f"{failure}: {_first_line(done.stderr)}")
    return done.stdout


def _first_line(message: bytes) -> str:
    return message.decode(errors="replace").strip().partition("\n")[0].rpartition("error: ")[2]
