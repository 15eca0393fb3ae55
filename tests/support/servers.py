"""A share of the session's servers, cleared away afterwards."""

import secrets
from contextlib import contextmanager

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from hoopcast.streaming.admin import admin, create_topics
from hoopcast.streaming.topics import CATALOGUE


@contextmanager
def new_database(server_dsn, like=None):
    """The DSN of an empty database, or of a copy of the one at the DSN `like`."""
    name = f"test_{secrets.token_hex(6)}"
    template = conninfo_to_dict(like)["dbname"] if like else "template0"
    with psycopg.connect(server_dsn, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield make_conninfo(server_dsn, dbname=name)
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def own_topics(settings):
    create_topics(settings)
    yield
    with admin(settings) as cluster:
        cluster.client.delete_topics([topic.name(settings) for topic in CATALOGUE])
