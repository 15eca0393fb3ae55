import pytest

from hoopcast.history import games
from tests.support.samples import joined, simulated_season


@pytest.fixture
def history(database):
    """Three simulated seasons, stored."""
    archive = joined(*map(simulated_season, ("2001-02", "2002-03", "2003-04")))
    games.store(database, archive)
    return archive
