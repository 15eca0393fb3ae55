import polars as pl
import pytest

from hoopcast.analysis.pregame.rated import rated_series
from hoopcast.pregame.playoffs.backtest import Playoffs
from hoopcast.pregame.playoffs.record import played_series
from hoopcast.ratings.players.history import PlayerHistory


@pytest.fixture(scope="session")
def playoffs_of():
    def playoffs_of(known):
        return Playoffs.of(rated_series(played_series(known.games), PlayerHistory(known)), known)

    return playoffs_of


@pytest.fixture(scope="session")
def recent(logs):
    """The last four seasons."""
    return logs.where(pl.col("season") >= "2021-22")
