from functools import cache

import pytest

from hoopcast.history import games
from hoopcast.history.connection import connect
from hoopcast.history.migrations import migrate
from hoopcast.settings import Settings
from tests.support.samples import joined, simulated_season
from tests.support.servers import new_database


@cache
def three_seasons():
    return joined(*map(simulated_season, ("2001-02", "2002-03", "2003-04")))


@pytest.fixture(scope="session")
def template_with_history(postgres):
    with new_database(postgres) as dsn:
        with connect(Settings(postgres_dsn=dsn)) as connection:
            migrate(connection)
            games.store(connection, three_seasons())
        yield dsn


@pytest.fixture
def migrated_template(request, migrated_template):
    """A test that asks for `history` starts from a copy of a database that has it."""
    wanted = "history" in request.fixturenames
    return request.getfixturevalue("template_with_history") if wanted else migrated_template


@pytest.fixture
def history(database):
    """Three simulated seasons, stored."""
    return three_seasons()
