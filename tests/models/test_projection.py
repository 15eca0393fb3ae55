import dataclasses

import numpy as np
import pytest
from msgspec.structs import replace

from hoopcast.game.league import NBA, WNBA
from hoopcast.game.prior import Prior
from hoopcast.messages.public import Projection
from hoopcast.models.derived.projection import projection
from hoopcast.models.versions import shipped
from tests.support.situations import at_random, situations

LINED = Prior(4.5, "line", expected_total=221.5, line_margin=4.5, line_total=221.5)
UNLINED = Prior.from_court(neutral=False, league=NBA)


@pytest.fixture(scope="module")
def anywhere(league):
    return at_random(5000, league) | {"league": league}


def project(prior, league=NBA, **situation):
    snapshots, priors = situations(**situation | {"margin": prior.expected_margin}, league=league)
    version = shipped("hoopcast", league)
    p_home = version.p_home(snapshots, priors)
    one_game = dataclasses.replace(snapshots, game=0 * snapshots.game)
    return projection(one_game, [prior], p_home, version.derived), p_home


@pytest.mark.parametrize(("rules", "total"), [(NBA, 221.5), (WNBA, 163.5)])
def test_at_tip_off_the_projection_is_the_lines(rules, total):
    lined = replace(LINED, expected_total=total, line_total=total)
    columns, _ = project(lined, rules, period=1, left=rules.clock.period_seconds, away_score=0)
    projected = Projection(**columns, line_margin=lined.line_margin, line_total=total)
    assert projected.margin == pytest.approx(4.5, abs=1)
    assert projected.total == pytest.approx(total, abs=1.5)
    assert projected.p_home_covers == pytest.approx(0.5, abs=0.03)
    assert projected.p_over == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(("rules", "total"), [(NBA, 225), (WNBA, 165)])
def test_without_lines_there_is_a_projection_but_nothing_to_beat(rules, total):
    columns, _ = project(UNLINED, rules, period=1, left=rules.clock.period_seconds, away_score=0)
    assert columns["total"] == pytest.approx(total, abs=10)
    assert not {"p_home_covers", "p_over"} & set(columns)


@pytest.mark.parametrize("prior", [LINED, UNLINED])
def test_intervals_are_in_order_and_never_take_points_off_the_board(anywhere, prior):
    columns, _ = project(prior, **anywhere)
    margins = [columns[name] for name in ("margin_low", "margin", "margin_high")]
    totals = [200 + anywhere["lead"], *(columns[name] for name in ("total_low", "total", "total_high"))]
    assert (np.diff(margins, axis=0) >= 0).all()
    assert (np.diff(totals, axis=0) >= 0).all()


def test_the_margin_agrees_with_the_win_probability(anywhere):
    columns, p_home = project(replace(LINED, line_margin=0.0), **anywhere)
    assert columns["p_home_covers"] == pytest.approx(p_home)
    assert ((columns["margin_low"] > 0) == (p_home >= 0.9)).all()
    assert ((columns["margin"] > 0) == (p_home >= 0.5)).all()
    assert ((columns["margin_high"] > 0) == (p_home >= 0.1)).all()


def test_a_higher_line_is_never_easier_to_beat(anywhere):
    lines = [replace(LINED, line_margin=step / 2, line_total=210.0 + step) for step in range(-25, 25)]
    projected = [project(prior, **anywhere)[0] for prior in lines]
    for name in ("p_home_covers", "p_over"):
        chances = np.array([columns[name] for columns in projected])
        assert np.diff(chances, axis=0).max() < 1e-6
        assert 0 <= chances.min() < chances.max() <= 1


def test_a_total_already_over_the_line_is_over():
    assert project(LINED, left=200, away_score=111)[0]["p_over"] == 1


def test_no_line_is_certain_to_be_beaten_or_missed_before_the_final(anywhere):
    columns, _ = project(LINED, **anywhere)
    undecided = 200 + anywhere["lead"] < LINED.line_total
    for chances in (columns["p_home_covers"], columns["p_over"][undecided]):
        assert 0.0001 <= chances.min() < chances.max() <= 0.9999


def test_at_the_horn_the_projection_is_the_score_and_a_push_beats_nothing():
    columns, _ = project(replace(LINED, line_margin=3.0, line_total=203.0), left=0, lead=3)
    expected = {"margin": 3, "total": 203, "p_home_covers": 0, "p_over": 0}
    for name, column in columns.items():
        assert column == pytest.approx(expected[name.removesuffix("_low").removesuffix("_high")], abs=0.05)


def test_a_tie_at_the_horn_has_an_overtime_of_points_to_come():
    columns, _ = project(LINED, left=0)
    assert 210 < columns["total_low"] < columns["total"] < 230


@pytest.mark.parametrize("p_home", [0.0, 1.0])
def test_a_certain_result_still_gives_numbers(p_home):
    snapshots, _ = situations(**at_random(5000))
    assert np.isfinite(
        list(projection(snapshots, [LINED] * 5000, np.full(len(snapshots), p_home), None).values())
    ).all()


def test_games_with_and_without_lines_get_together_what_each_gets_alone():
    priors = [
        LINED,
        UNLINED,
        replace(LINED, line_margin=-2.0, line_total=None),
        replace(UNLINED, line_total=210.0),
    ]
    margins = [prior.expected_margin for prior in priors]
    snapshots, columns = situations(lead=3, left=400.0, margin=margins)
    version = shipped("hoopcast")
    together = projection(snapshots, priors, version.p_home(snapshots, columns), version.derived)
    for game, prior in enumerate(priors):
        alone, _ = project(prior, lead=3, left=400.0)
        known = {name: column[game] for name, column in together.items() if not np.isnan(column[game])}
        assert known == pytest.approx({name: column[0] for name, column in alone.items()})
