"""The WNBA's forecasts before tip-off, walking forward from 2010. `pytest -s` prints the figures."""

import numpy as np
import polars as pl
import pytest

from hoopcast.forecasts.backtests.backtest_report import OURS
from hoopcast.forecasts.backtests.margin_backtest import past_forecasts
from hoopcast.game.league import WNBA
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.players.storage import shipped_players
from hoopcast.scoring import brier
from hoopcast.tables.game_tables import GameTables
from hoopcast.tables.lineups import Lineups
from tests.support.real_seasons import TOO_GOOD

FIVETHIRTYEIGHT = 0.2176


@pytest.fixture(scope="module")
def rater(wnba_games):
    return PlayerRater(GameTables(wnba_games.games, league=WNBA), Lineups.from_tables(wnba_games).between)


@pytest.fixture(scope="module")
def forecasts(rater):
    return past_forecasts(["2021", "2022", "2023"], rater)


@pytest.mark.parametrize(
    ("seasons", "games", "at_most"), [(["2021", "2022"], 448, 0.2132), (["2023"], 260, 0.1935)]
)
def test_the_players_forecast_better_than_the_teams_alone(forecasts, seasons, games, at_most):
    tested = forecasts.games["season"].is_in(seasons)
    home_won, chances = forecasts.home_won.filter(tested).to_numpy(), forecasts.chances.filter(tested)
    ours, by_teams = (brier(chances[name].to_numpy(), home_won) for name in (OURS, f"{OURS}, teams alone"))
    print(f"\n{seasons}: Brier {ours:.4f}, and {by_teams:.4f} by teams alone")
    assert tested.sum() == games
    assert at_most - TOO_GOOD < ours <= min(at_most, by_teams) < FIVETHIRTYEIGHT


def test_nearly_every_game_rebuilds_to_five_a_side_for_forty_minutes(rater):
    lineups = rater.stored(WNBA.calendar.first_game, WNBA.calendar.today())
    lengths = lineups.stints.group_by("game_id").agg(pl.max("finish"))["finish"]
    assert len(lengths) > 0.995 * lineups.games.height > 3000
    assert lengths.median() == lengths.min() == 40 * 60


def test_the_shipped_ratings_are_what_the_real_games_give(rater):
    rebuilt = rater.rebuilt()
    for shipped in shipped_players(WNBA):
        assert (shipped.day, shipped.people) == (rebuilt.day, rebuilt.people)
        np.testing.assert_allclose(shipped.values.mean, rebuilt.values.mean, atol=0.02)
