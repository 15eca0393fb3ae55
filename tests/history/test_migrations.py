from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

import hoopcast
from hoopcast.errors import HoopcastError, UnavailableError
from hoopcast.history import games, migrations
from hoopcast.history.connection import connect, reaching_postgres
from hoopcast.history.migrations import migrate
from hoopcast.settings import Settings
from hoopcast.streaming.admin import admin
from hoopcast.streaming.topics import PLAYS
from tests.support.servers import new_database


@pytest.fixture
def empty(postgres):
    with new_database(postgres) as dsn:
        yield Settings(postgres_dsn=dsn)


def test_migrations_run_at_once_are_each_applied_once(empty):
    def run(_):
        with connect(empty) as connection:
            return migrate(connection)

    with ThreadPoolExecutor(4) as pool:
        applied = [name for names in pool.map(run, range(4)) for name in names]
    assert sorted(applied) == sorted(script.name for script in migrations._SCRIPTS.iterdir())
    assert run(None) == []


def test_a_migration_that_fails_leaves_nothing_of_itself(connection, monkeypatch, tmp_path):
    for script in migrations._SCRIPTS.iterdir():
        (tmp_path / script.name).touch()
    (tmp_path / "9999_broken.sql").write_text("CREATE TABLE half (); SELECT 1 / 0")
    monkeypatch.setattr(migrations, "_SCRIPTS", tmp_path)
    with pytest.raises(psycopg.errors.DivisionByZero):
        migrate(connection)
    assert connection.execute("SELECT to_regclass('half')").fetchone() == (None,)


def test_a_database_newer_than_the_code_is_refused(connection):
    connection.execute("INSERT INTO migrations VALUES ('9999_future.sql')")
    with pytest.raises(HoopcastError, match=r"9999_future.*upgrade hoopcast"):
        migrate(connection)


def test_a_users_own_tables_of_the_same_names_are_left_alone(empty):
    with psycopg.connect(empty.postgres_dsn, autocommit=True) as theirs, connect(empty) as ours:
        theirs.execute("CREATE TABLE public.games AS SELECT 1; CREATE TABLE public.migrations AS SELECT 2")
        migrate(ours)
        assert games.load(ours).games.is_empty()
        assert theirs.execute("SELECT * FROM public.games, public.migrations").fetchall() == [(1, 2)]


def test_a_database_with_no_tables_says_to_migrate(empty):
    with connect(empty) as connection, pytest.raises(UnavailableError, match="migrate"), reaching_postgres():
        games.load(connection)


def test_a_lost_connection_is_worth_retrying_and_a_refused_row_is_not(connection):
    with pytest.raises(psycopg.errors.ProgramLimitExceeded), reaching_postgres():
        connection.execute("SELECT array_fill(1, ARRAY[1, 1, 1, 1, 1, 1, 1])")
    with pytest.raises(UnavailableError), reaching_postgres():
        connection.execute("SELECT pg_terminate_backend(pg_backend_pid())")


@pytest.mark.parametrize(
    "dsn",
    [
        "postgresql://me:sesame@{}/games",
        "postgresql://me:open@sesame@{}/games",
        "postgresql://me:sesame/open@{}/games",
        "postgresql://me:sesame%zz@{}/games",
        "me:sesame@{}",
    ],
)
def test_no_error_shows_a_password(dsn, nowhere):
    with pytest.raises(HoopcastError) as raised:
        connect(Settings(postgres_dsn=dsn.format(nowhere)))
    assert "sesame" not in str(raised.value)


def test_migrate_makes_tables_and_models_and_the_topics_of_a_named_broker(
    settings, empty, kafka, run, monkeypatch
):
    monkeypatch.setenv("HOOPCAST_POSTGRES_DSN", empty.postgres_dsn)
    monkeypatch.setenv("HOOPCAST_TOPIC_PREFIX", settings.topic_prefix)
    with admin(settings) as cluster:
        cluster.client.delete_topics([PLAYS.name(settings)])
        assert "no topics were made" in run("migrate")
        monkeypatch.setenv("HOOPCAST_KAFKA_BROKERS", kafka)
        assert f"The topics {settings.topic_prefix}.* are up to date" in run("migrate")
        ready = hoopcast.migrate()
        assert (len(ready.models), ready.topic_prefix) == (3, settings.topic_prefix)
        assert PLAYS.name(settings) in cluster.client.list_topics()
    with connect(empty) as connection:
        assert connection.execute("SELECT count(*) FROM model_versions").fetchone() == (3,)
