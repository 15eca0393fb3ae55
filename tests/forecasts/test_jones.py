import numpy as np
import polars as pl
import pytest

from hoopcast.forecasts.papers.jones import PUBLISHED, VARIABLES, estimates
from hoopcast.forecasts.papers.jones_studies import replicate, stepwise
from hoopcast.tables.game_tables import BOX_COUNTS, BOX_SCORES, GameTables
from tests.support.schedule import game, schedule


def differences(*values, **more):
    return pl.DataFrame(dict(zip(VARIABLES, values, strict=True)) | more)


def test_the_worked_example_gives_the_published_spread_and_chance():
    suns_less_lakers = differences(-6.3, 23.2, -15.9, -5, -9, -3, -11)
    assert suns_less_lakers.select(PUBLISHED.margin).item() == pytest.approx(-16.29, abs=0.005)
    assert suns_less_lakers.select(PUBLISHED.chance).item() == pytest.approx(0.000005, abs=0.000001)


def test_the_blend_is_seven_parts_spread_to_three_of_mean_margin():
    hawks_less_pacers = differences(0.8, 0.8, 0.2, -1.3, 4.7, 0.2, -1.7, margin=-5)
    assert hawks_less_pacers.select(PUBLISHED.blend).item() == pytest.approx(-1.078, abs=0.001)


def test_each_way_of_estimating_reads_only_the_seasons_earlier_games():
    days = ["2009-03-01", "2010-01-01", "2010-01-03", "2010-01-05", "2010-01-07", "2010-01-09"]
    games = [game(day, won_by=1) for day in days]
    box_scores = [
        dict.fromkeys(BOX_COUNTS, 0) | {"game_id": played["game_id"], "team": team, "ast": assists}
        for played, home_assists in zip(games, [99, 2, 10, 40, 16, 99], strict=True)
        for team, assists in [("BOS", home_assists), ("NYK", 0)]
    ]
    known = GameTables(schedule(*games), box_scores=pl.DataFrame(box_scores, BOX_SCORES))
    found = {
        name: each["ast"].to_list() for name, each in estimates(schedule(games[3], games[5]), known).items()
    }
    assert found == {
        "three-game mean": [None, 22],
        "three-game median": [None, 16],
        "three-game weighted": [None, (10 + 2 * 16 + 40) / 4],
        "season mean": [6, 17],
    }


def test_stepwise_selection_drops_a_variable_that_later_ones_make_needless():
    one, other, noise, blur = np.random.default_rng(0).normal(size=(4, 500))
    columns, outcome = (
        {"blurred sum": one + other + blur / 2, "one": one, "other": other},
        one + other + noise,
    )

    def deviance(variables):
        inputs = np.array([columns[name] for name in variables]).reshape(-1, 500).T
        return 500 * np.log(np.square(outcome - inputs @ np.linalg.lstsq(inputs, outcome)[0]).sum())

    assert min(columns, key=lambda name: deviance([name])) == "blurred sum"
    assert stepwise(list(columns), deviance) == ["one", "other"]


def test_the_thesis_holds_up_on_whole_seasons(logs):
    thesis = replicate(logs)
    assert thesis.r_squared == pytest.approx(0.915, abs=0.001)
    assert list(thesis.refitted.spread.values()) == pytest.approx(
        [1.34, 0.16, 0.2, 0.82, 0.24, -0.81, 0.3], abs=0.01
    )
    assert len(thesis.stepwise_spread) == 8
    assert thesis.season_indicators_p > 0.15
    assert all(1 < inflation < 2.5 for inflation in thesis.variance_inflation.values())
    own_box_score, three_game_mean, *_ = thesis.accuracy
    assert own_box_score.spread >= 0.93
    assert three_game_mean.spread == pytest.approx(0.563, abs=0.001)
    assert [picks.champion for picks in thesis.brackets] == ["MIA", "SAS", "GSW", "CLE"]
    assert all([len(round) for round in picks.winners] == [8, 4, 2, 1] for picks in thesis.brackets)
    assert {"IND", "WAS", "TOR", "MIA"} <= set(thesis.brackets[1].winners[0])  # as it picks for 2014


def test_without_its_seasons_the_thesis_is_not_replicated(recent):
    assert replicate(recent) is None
