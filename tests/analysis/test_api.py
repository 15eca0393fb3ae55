import importlib
import pkgutil
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import polars as pl
import pytest
from msgspec.structs import replace
from polars.testing import assert_frame_equal

import hoopcast
from hoopcast.analysis.probability_table import PROJECTED, probabilities, with_priors
from hoopcast.errors import HoopcastError
from hoopcast.game.prior import Prior
from hoopcast.models.versions import shipped
from hoopcast.tables.convert import games_from_tables
from tests.support.pipeline import updates_of
from tests.support.samples import simulated_season

LATE = {"home_score": 98, "away_score": 99, "period": 4, "clock": 65}


def test_importing_the_package_loads_no_library():
    code = "import sys, hoopcast; hoopcast.errors.HoopcastError; print(*dir(hoopcast), *sys.modules)"
    words = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert {"__version__", *hoopcast.__all__} <= words
    assert not {"numpy", "polars", "psycopg"} & words
    assert hoopcast.__version__ == version("hoopcast")
    assert all(getattr(hoopcast, name) for name in hoopcast.__all__)


@pytest.mark.parametrize("number", [0, 30], ids=["with lines", "without"])
def test_the_table_holds_what_the_live_updates_say(number):
    season = simulated_season("2002-03")
    tables = with_priors(season.with_games(season.games[number : number + 2]), season, "line")
    table = pl.concat(probabilities(tables, shipped("hoopcast"), "play"))
    game = list(games_from_tables(season.with_games(season.games[number : number + 2]), "replay"))[1]
    known = tables.games.row(1, named=True)
    prior = Prior(**{name: known[name] for name in Prior.__struct_fields__ if name in known})
    updates = updates_of([replace(game, header=replace(game.header, prior=prior))])
    rows = table.filter(game_id=game.game_id)[1:].to_dicts()
    assert len(rows) > 300
    for row, update in zip(rows, updates[-len(rows) :], strict=True):
        for name in row.keys() & set(update.__struct_fields__) - {"text"}:
            said = getattr(update, name)
            assert row[name] == (pytest.approx(said, abs=1.1e-5) if isinstance(said, float) else said), name
        assert [row[title] for title in PROJECTED.values()] == [
            getattr(update.projection, name, None) for name in PROJECTED
        ]


def test_arrays_of_situations_get_what_each_gets_alone():
    columns = {
        "clock": ["1:05", "9", "0:30"],
        "possession": ["home", None, "away"],
        "free_throws": [0, 2, -1],
    }
    alone = [hoopcast.win_probability(**LATE | row) for row in pl.DataFrame(columns).to_dicts()]
    assert hoopcast.win_probability(**LATE | columns) == pytest.approx(alone)
    assert hoopcast.win_probability(**LATE | pl.DataFrame(columns).to_dict()) == pytest.approx(alone)
    grid = hoopcast.win_probability(**LATE | {"home_score": np.arange(90, 95)[:, None], "clock": [30, 60]})
    assert grid.shape == (5, 2)
    assert hoopcast.win_probability(**LATE | {"clock": []}).shape == (0,)
    with pytest.raises(HoopcastError, match="one length"):
        hoopcast.win_probability(**LATE | {"period": [3, 4], "clock": [1, 2, 3]})
    with pytest.raises(HoopcastError, match="from 0 to 300, not 400"):
        hoopcast.win_probability(**LATE | {"period": [4, 5], "clock": 400})


def test_the_ball_stays_where_it_was_after_a_technical_free_throw():
    missed, made = hoopcast.win_probability(**LATE | {"home_score": [98, 99]}, possession="home")
    technical = hoopcast.win_probability(**LATE, possession="home", free_throws=1, technical=True)
    assert (technical - missed) / (made - missed) == pytest.approx(0.77, abs=0.02)


def test_python_trains_scores_and_forecasts_from_the_history(history, settings):
    with hoopcast.open_history(settings=settings) as opened:
        trained = hoopcast.train(seasons="2001-02", model="leader,leading=0.9", history=opened).version
        for model, chance in ("leader", 0.3), (shipped("leader").ref, 0.3), (trained.ref, 0.1):
            assert hoopcast.win_probability(**LATE, model=model, history=opened) == pytest.approx(chance)
        scored = hoopcast.backtest(test="2002-03", model=["leader", shipped("leader")], history=opened)
        assert [each.ref for each in scored.summary().models] == [trained.ref, shipped("leader").ref]

        season = hoopcast.win_probabilities(seasons="2002-03", model=trained.ref, history=opened)
        assert season["game_id"].n_unique() == 40
        last = season["game_id"][-1]
        alone = hoopcast.win_probabilities(games=last, model=trained, history=opened)
        assert_frame_equal(alone, season.filter(game_id=last))
        with pytest.raises(HoopcastError, match="no game '7' in the history"):
            hoopcast.win_probabilities(games=[last, "7"], history=opened)
    with pytest.raises(HoopcastError, match="give the history"):
        hoopcast.win_probability(**LATE, model=trained.ref)


def test_no_import_can_hide_a_public_call():
    modules = {module.name for module in pkgutil.iter_modules(hoopcast.__path__)}
    assert modules & set(hoopcast.__all__) == {"errors"}
    for module in modules:
        importlib.import_module(f"hoopcast.{module}")
    assert all(callable(getattr(hoopcast, name)) for name in set(hoopcast.__all__) - {"errors"})


def test_arguments_are_taken_as_python_users_give_them(history, settings):
    with hoopcast.open_history(settings=settings) as opened:
        seasons = ["2002-03", "2001-02"]
        trained = hoopcast.train(seasons=seasons, model="leader", history=opened).version
        assert trained.seasons == ("2001-02", "2002-03")
        scored = hoopcast.backtest(test=["2003-04"], model=trained, history=opened)
        assert scored.summary().seasons == ["2003-04"]
        assert set(hoopcast.training_table(seasons, history=opened)["season"]) == set(seasons)
        first, *others = hoopcast.find_games(season="2002-03", history=opened).rows
        assert hoopcast.find_games(season="2002-03", without=first.game_id, history=opened).rows == others

        for call, argument, message in (
            (hoopcast.train, {"seasons": []}, "season"),
            (hoopcast.find_games, {"season": 2024}, "not a season"),
            (hoopcast.best_games, {"season": 2024}, "not a season"),
            (hoopcast.season_trend, {"season": 2024}, "not a season"),
            (hoopcast.past_game, {"game_id": 22300065}, "no game '22300065'"),
            (hoopcast.wpa, {"game": 22300065}, "no game '22300065'"),
            (hoopcast.chart, {"game_id": 22300065}, "no game '22300065'"),
            (hoopcast.chart, {"files": 5}, "cannot read a int"),
            (hoopcast.promote, {"model": 5}, "no model called '5'"),
        ):
            with pytest.raises(HoopcastError, match=message):
                call(**argument, history=opened)


def test_a_game_in_a_dataframe_can_be_charted(data):
    plays = pl.read_parquet(data / "plays_v2" / "2018-19.parquet")
    with pytest.raises(HoopcastError, match="the DataFrame has 2 games: pick one with `game_id`"):
        hoopcast.chart(files=(two := plays.filter(pl.first().rank("dense") <= 2)))
    assert hoopcast.chart("0021800001", files=two).game.game.home_score == 105
