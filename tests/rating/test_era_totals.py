import polars as pl
import pytest

import hoopcast
from hoopcast.game.league import NBA, WNBA
from hoopcast.rating.pace import era_totals


def test_an_old_season_expects_the_scoring_of_the_one_before():
    seasons = pl.Series(["1990-91", "1999-00", "2017-18", "2018-19", None])
    assert era_totals(seasons, NBA).to_list() == [194, 183, 211, None, None]
    assert era_totals(pl.Series(["2014", "2016"]), WNBA).to_list() == [151, None]


def test_undated_plays_of_an_earlier_era_are_projected_at_its_scoring(data):
    plays = pl.read_parquet(data / "plays_v2/2013-14.parquet")
    games = plays["GAME_ID"].unique(maintain_order=True).head(40)
    rows = hoopcast.win_probabilities(plays.filter(pl.col("GAME_ID").is_in(games.implode())))
    totals = rows.group_by("game_id").agg(
        pl.first("projected_total"), final=(pl.col("home_score") + pl.col("away_score")).last()
    )
    assert totals["projected_total"].mean() == pytest.approx(totals["final"].mean(), abs=8)
