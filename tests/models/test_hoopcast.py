"""What someone watching would expect of each league's shipped model, and of one fitted on next to nothing."""

import numpy as np
import pytest

from hoopcast.analysis.datasets import season_dataset
from hoopcast.analysis.training import fit
from hoopcast.game.snapshots import BallState
from hoopcast.models.registry import ModelSpec
from hoopcast.models.versions import shipped
from hoopcast.rating.priors import priors_for
from hoopcast.tables.convert import tables_from_games
from hoopcast_ingest.simulator.night import simulate_night
from tests.support.situations import at_random, situations

ROUNDING = 1e-12


def chance(version, **situation):
    return version.p_home(*situations(**situation, league=version.league))


@pytest.fixture(scope="module")
def anywhere(league):
    return at_random(league=league)


@pytest.fixture(scope="module")
def default(league):
    return shipped("hoopcast", league)


@pytest.fixture(scope="module", params=["shipped", "fitted on one night"])
def version(request, league, default):
    if request.param == "shipped":
        return default
    night = tables_from_games(simulate_night(1, 12, league))
    games = night.games.hstack(priors_for(night.games, night))
    return fit(
        ModelSpec.parse("hoopcast"),
        [season_dataset(league.calendar.season_ending(2025), games, night.plays, league)],
    )


@pytest.mark.parametrize(("what", "most"), [("lead", 999), ("ball", 1), ("free_throws", 3), ("margin", 60)])
def test_more_of_a_good_thing_never_hurts(default, anywhere, version, what, most):
    gain = chance(version, **anywhere | {what: np.minimum(anywhere[what] + 1, most)}) - chance(
        version, **anywhere
    )
    assert gain.min() > -ROUNDING
    assert gain.max() > 0.01 or version is not default


def test_swapping_the_teams_swaps_their_chances(anywhere, version):
    swapped = anywhere | {what: -anywhere[what] for what in ("lead", "ball", "free_throws", "margin")}
    assert chance(version, **swapped) == pytest.approx(1 - chance(version, **anywhere))


def test_a_tie_at_the_horn_is_the_start_of_overtime(league, version):
    period, margin = np.mgrid[4 : league.clock.max_periods, -20:21].reshape(2, -1)
    at_the_horn = chance(version, period=period, left=0, margin=margin)
    assert at_the_horn == pytest.approx(
        chance(version, period=period + 1, left=league.clock.overtime_seconds, margin=margin)
    )


def test_nothing_is_certain_before_the_final(default, anywhere):
    p_home = chance(default, **anywhere)
    assert 0 < p_home.min() < 0.001
    assert 0.999 < p_home.max() < 1


@pytest.mark.parametrize("margin", [-12, 0, 5])
def test_time_alone_makes_no_jump(league, default, margin):
    lead, ball, second = np.mgrid[-20:21, -1:2, : league.clock.regulation].reshape(3, -1)
    each_second = chance(
        default,
        period=league.clock.period_at_second[second],
        left=league.clock.clock_at_second[second],
        lead=lead,
        ball=ball,
        margin=margin,
    )
    steps = np.abs(np.diff(each_second.reshape(-1, league.clock.regulation)))
    assert steps[:, :-120].max() < 0.002
    assert steps[:, :-10].max() < 0.025

    lead, ball, tenths = np.mgrid[-20:21, -1:2, :101].reshape(3, -1)
    each_tenth = chance(default, left=tenths / 10, lead=lead, ball=ball, margin=margin)
    steps = np.abs(np.diff(each_tenth.reshape(-1, 101)))
    assert steps[:, 10:].max() < 0.03
    # A loose ball's whole worth goes in the last second, and the WNBA has only some 20 cases to price it by.
    assert steps[:, :10].max() < {"nba": 0.03, "wnba": 0.08}[league.name]


def test_with_the_ball_and_five_seconds_three_down_is_alive_and_ten_down_is_not(default):
    three_down, ten_down = chance(default, left=5, lead=[-3, -10], ball=1)
    assert 0.04 < three_down < 0.15
    assert ten_down < 0.001


def test_a_clock_at_zero_is_not_the_horn_while_the_losers_have_the_ball(default):
    last_shot, horn = chance(default, left=0, lead=-1, ball=[1, 0])
    assert 0.03 < last_shot < 0.2
    assert horn < 0.002


def test_with_tenths_a_clock_at_zero_is_the_horn(default):
    at_zero, a_tip, a_shot = chance(default, left=[0, 0.1, 1], lead=-1, ball=1, has_tenths=1)
    assert at_zero < 0.002 < a_tip < 0.02
    assert a_shot == chance(default, left=1, lead=-1, ball=1)


def test_a_miss_is_nearer_to_a_lost_ball_and_a_steal_is_better_than_a_dead_one(default):
    def after(state, ball):
        return chance(default, period=2, ball=ball, ball_state=state)

    lost, loose, kept = (after(BallState.DEAD, ball) for ball in (-1, 0, 1))
    assert lost < after(BallState.MISSED_FREE_THROW, 0) < after(BallState.BLOCKED_SHOT, 0) < loose
    assert lost < after(BallState.MISSED_SHOT, 0) < after(BallState.BLOCKED_SHOT, 0)
    assert kept < after(BallState.DEFENSIVE_REBOUND, 1) < after(BallState.STEAL, 1)


def test_every_state_of_the_ball_makes_sense_with_or_without_tenths(anywhere, version):
    rng, rows = np.random.default_rng(1), len(anywhere["lead"])
    state = rng.integers(1 - len(BallState), len(BallState), rows)
    live = anywhere | {"ball_state": state, "has_tenths": rng.integers(0, 2, rows)}
    p_home = chance(version, **live)
    for what in ("lead", "margin"):
        assert (chance(version, **live | {what: live[what] + 1}) - p_home).min() > -ROUNDING
    swapped = live | {what: -live[what] for what in ("lead", "ball", "free_throws", "margin", "ball_state")}
    assert chance(version, **swapped) == pytest.approx(1 - p_home)


def test_free_throws_after_the_horn_are_worth_their_arithmetic(default):
    to_tie, to_win, three_to_tie = chance(default, left=0, lead=[-1, 0, -3], free_throws=[1, 1, 3])
    rate = default.model.free_throw_rate
    assert 0.76 < rate < 0.81
    assert to_tie == pytest.approx(rate / 2, abs=0.005)
    assert to_win == pytest.approx(rate + (1 - rate) / 2, abs=0.005)
    assert three_to_tie == pytest.approx(rate**3 / 2, abs=0.005)


def test_a_huge_lead_is_safe_even_for_an_underdog(default):
    assert chance(default, period=[2, 3, 4, 4], left=300, lead=[60, 50, 30, 800], margin=-15).min() > 0.99


def test_the_eighth_overtime_is_like_the_first(league, default, anywhere):
    in_overtime = anywhere | {"left": np.minimum(anywhere["left"], league.clock.overtime_seconds)}
    assert (
        chance(default, **in_overtime | {"period": league.clock.max_periods})
        == chance(default, **in_overtime | {"period": 5})
    ).all()
