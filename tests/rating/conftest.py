import datetime as dt
from dataclasses import replace

import polars as pl
import pytest

from hoopcast.game.league import NBA
from hoopcast.sources.files import read
from hoopcast.sources.merge import merge


@pytest.fixture(scope="session")
def first_weeks(data, tmp_path_factory):
    """Play the first 25 days of 2024-25 again, so many years later: `first_weeks(years_on=1)`."""
    logs = read([data / "game_logs" / "2024-25.csv"]).where(pl.col("date") < dt.date(2024, 11, 16))
    path = tmp_path_factory.mktemp("first_weeks") / "plays.parquet"
    early = pl.col("GAME_ID").cast(pl.Int64).is_in(logs.games["game_id"].cast(pl.Int64).implode())
    pl.scan_parquet(data / "plays_v2" / "2024-25.parquet").filter(early).sink_parquet(path)
    played = merge([read([path]), logs])

    def again(years_on):
        later = pl.col("date") + dt.timedelta(weeks=52 * years_on)
        season = pl.lit(NBA.calendar.season_starting(2024 + years_on))
        return replace(played, games=played.games.with_columns(later, season=season))

    return again
