import datetime as dt
import subprocess
import sys

import polars as pl
import pytest
from msgspec.structs import replace

from hoopcast.forecasts.inputs import at_tip_off
from hoopcast.rating.priors import priors_for, priors_from_table
from hoopcast.sources.files import read
from hoopcast.tables.convert import games_from_tables
from hoopcast.tables.game_tables import GameTables
from tests.support.pipeline import updates_of
from tests.support.simulated import so_far

GAME_SIX = "0042300216"  # of New York against Indiana in 2024, which Indiana won at home to make it 3-3


def prior_of(game_id, known, games, prior="line"):
    (found,) = priors_from_table(priors_for(games.filter(game_id=game_id), known, prior))
    return found


def test_the_series_moves_with_each_play_of_a_real_playoff_game(data, recent, tmp_path):
    (season,) = (data / "plays_v2").glob("2023-24*")
    pl.scan_parquet(season).filter(pl.col("GAME_ID").cast(int) == int(GAME_SIX)).sink_parquet(
        tmp_path / season.name
    )
    plays = read([tmp_path / season.name, *(data / "game_logs").glob("2023-24*")])
    (game,) = games_from_tables(plays.where(pl.col("game_id") == GAME_SIX), "replay")
    prior = prior_of(GAME_SIX, recent, recent.games, "rating")
    game = replace(game, header=replace(game.header, prior=prior))
    scheduled, *live, final = updates_of([replace(so_far(game, 0), status="scheduled"), game])

    assert (final.series.home_wins, final.series.away_wins) == (2, 3)
    assert prior.series.p_home_after_loss == 0
    assert 0.1 < final.series.p_home == prior.series.p_home_after_win < 0.5
    assert [update.series.p_home for update in live] == pytest.approx(
        [update.p_home * final.series.p_home for update in live], abs=1e-5
    )
    assert len({update.series.p_home for update in live}) > 100
    assert scheduled.projection.total == pytest.approx(prior.expected_total, abs=2)
    assert scheduled.p_home == pytest.approx(at_tip_off(prior, recent.league)["p_home"], abs=1e-4)


def test_every_real_playoff_game_and_no_other_has_its_series(logs):
    games = logs.games.filter(pl.col("season") > "1996-97")
    found = priors_for(games, logs, "rating")["series"]
    assert found.is_not_null().equals(games["stage"] == "playoffs")
    series = found.drop_nulls().struct.unnest()
    assert (series["p_home_after_win"] > series["p_home_after_loss"]).all()
    assert ((series["p_home_after_win"] == 1) >= (series["home_wins"] == 3)).all()
    # The league's ids end in the number of the game.
    numbered = (
        games.with_columns(found).drop_nulls("series").filter(pl.col("season") > "2001-02").unnest("series")
    )
    assert (numbered["home_wins"] + numbered["away_wins"] + 1).equals(
        numbered["game_id"].str.tail(1).cast(int)
    )


@pytest.mark.parametrize(
    "known_until", ["2023-12-01", "2024-04-25", "2024-05-05", "2024-05-11", "2024-05-13"]
)
def test_a_history_that_stops_short_gives_no_series_rather_than_a_wrong_score(recent, known_until):
    known = recent.where(pl.col("date") < dt.date.fromisoformat(known_until))
    assert prior_of(GAME_SIX, known, recent.games).series is None


def test_a_history_that_stops_one_game_short_at_the_same_court_gives_no_series(recent):
    game_four, day_of_game_three = "0042300214", dt.date(2024, 5, 10)
    assert prior_of(game_four, recent.where(pl.col("date") <= day_of_game_three), recent.games).series
    assert not prior_of(game_four, recent.where(pl.col("date") < day_of_game_three), recent.games).series


def test_the_expected_total_is_the_line_if_allowed_and_otherwise_ours(recent):
    def total(known, prior):
        return prior_of(GAME_SIX, known, recent.games, prior).expected_total

    without_lines = GameTables(recent.games, box_scores=recent.box_scores)
    assert total(recent, "line") == prior_of(GAME_SIX, recent, recent.games).line_total
    assert total(recent, "line") != total(recent, "rating") == total(without_lines, "line")
    assert total(recent, "none") is None


def test_priors_load_no_heavy_library():
    code = "import sys, hoopcast.rating.priors; print({'sklearn', 'scipy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
