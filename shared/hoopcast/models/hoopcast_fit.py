"""Fits `Hoopcast`, by a logistic regression for each row of its table, each tied to its neighbours.

For most of a game a few smooth terms say it all. Near the end, where 3 points differ in kind from 4, each
close lead and ball also gets a term of its own. The rates within a possession are counted where they can be,
or else set to leave no drift.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hoopcast.game.arrays import Bools, Floats, Ints
from hoopcast.game.clock import GameClock
from hoopcast.game.snapshots import BallState, Snapshots
from hoopcast.models.hoopcast import Hoopcast, edge
from hoopcast.models.interface import Season
from hoopcast.models.live_ball import LIVE_BALLS, MISSES, LiveBall
from hoopcast.models.row_regression import RowCases, regress
from hoopcast.models.time_grid import sample_at

_LARGEST_LEAD = 60
_CLOSE_LEAD = 9
_HALF_LIFE_IN_SEASONS = 6.0
_GAMES_IN_VOLATILITY = 1000
_PERIOD_END_LOG_ODDS = 7.0
_BUZZER_SECONDS = 1.0  # the span that a clock which is rounded down shows as 0

# How much a term is expected to change from one row to the next.
_SMOOTH_STEP = np.array([0.3, 0.3, 0.15, 0.003])  # the lead, its bend, the ball and the edge
_ENDGAME_STEP = 0.15
_ENDGAME_SECONDS = 40.0

_SMOOTH_TERMS = len(_SMOOTH_STEP)
_EDGE_TERM = _SMOOTH_TERMS - 1
_ENDGAME_TERMS = 3 * _CLOSE_LEAD + 1
_TERMS = _SMOOTH_TERMS + _ENDGAME_TERMS

_LATEST_SEASONS = 2  # rebounding changes with the fashion
_PLAYS_AHEAD = 4
_MOST_QUICK_BASKETS = 0.5

# What is assumed until some hundreds of cases say otherwise. Whole possessions have none.
_USUAL = LiveBall(np.array([0.29, 0.42, 0.15]), np.array([0.2, 0.05, 0.1]))
_CASES_IN_USUAL = 200


def fit_hoopcast(seasons: Sequence[Season]) -> Hoopcast:
    clock = seasons[0].snapshots.league.clock
    model = Hoopcast(
        _row_times(clock),
        *_fit_table(seasons, clock),
        free_throw_rate=free_throw_rate(seasons),
        fouls_on_threes=fouls_on_threes(seasons),
        buzzer_seconds=_BUZZER_SECONDS,
    )
    return replace(model, live_ball=fit_live_ball(model, seasons))


def _row_times(clock: GameClock) -> Floats:
    """Give a row to every second at the very end, thinning to three in a period."""
    overtime, period = clock.overtime_seconds, clock.period_seconds
    last_period = np.linspace(overtime, period, 3, endpoint=False).round()
    earlier = np.arange(period, clock.regulation + 1, period / 3).round()
    times: Floats = np.r_[0.0:6, 6:12:2, 12:36:3, 36:60:6, 60:120:15, 120:overtime:60, last_period, earlier]
    return times


class _Cases(NamedTuple):
    """These are games at one row's time, each seen from the side that leads, or has the ball if neither does.

    Swapping the teams changes the sign of every term, so equal teams that are level get one half.
    """

    lead: Ints
    ball: Ints
    pregame: Floats
    won: Bools


def _fit_table(seasons: Sequence[Season], clock: GameClock) -> tuple[Floats, Floats]:
    """Fit the log-odds between equal teams, and the weight of the pregame edge."""
    times = _row_times(clock)
    overtime_row = times.tolist().index(clock.overtime_seconds)
    terms = regress(_by_row(seasons, times), _penalty(times, overtime_row))

    row, lead, ball = np.mgrid[: len(times), -_LARGEST_LEAD : _LARGEST_LEAD + 1, -1:2]
    smooth = _smooth_terms(times[row], lead, ball, np.zeros(lead.shape), 1.0)
    by_group = np.pad(terms[:, _SMOOTH_TERMS:], [(0, 0), (1, 0)])
    log_odds = np.einsum("trlb,rt->rlb", smooth, terms[:, :_SMOOTH_TERMS])
    log_odds += _side(lead, ball) * by_group[row, _endgame_group(lead, ball)]
    edge_weight = terms[:, _EDGE_TERM].clip(0)
    edge_weight[0] = edge_weight[overtime_row]  # the penalty has them all but equal
    return _never_falling(_settled_at_period_end(log_odds)), edge_weight


def _by_row(seasons: Sequence[Season], times: Floats) -> list[RowCases]:
    """Gather each row's cases. Old seasons count for less, and their points are rescaled to the latest's."""
    samples = [season.once(_sample) for season in seasons]
    volatilities = _volatilities(seasons)
    points = volatilities[-1] / volatilities
    weights = 0.5 ** (np.arange(len(seasons))[::-1] / _HALF_LIFE_IN_SEASONS)
    rows = []
    for time, cases in zip(times, zip(*samples, strict=True), strict=True):
        lead, ball, pregame, won = map(np.concatenate, zip(*cases, strict=True))
        group = _endgame_group(lead, ball)
        order = group.argsort(kind="stable")
        season = np.repeat(np.arange(len(seasons)), [len(each.won) for each in cases])[order]
        smooth = _smooth_terms(time, lead[order], ball[order], pregame[order], points[season])
        sizes = np.bincount(group, minlength=_ENDGAME_TERMS + 1)
        rows.append(RowCases(smooth, sizes, won[order], weights[season]))
    return rows


def _sample(season: Season) -> list[_Cases]:
    """Give the season's cases for each row."""
    times = _row_times(season.snapshots.league.clock)
    now, row = sample_at(season.snapshots, times)
    order = np.flatnonzero(now.free_throws == 0)
    order = order[row[order].argsort(kind="stable")]
    game, lead, ball = now.game[order], now.lead[order], now.possession[order]
    side = _side(lead, ball)
    pregame, won = edge(season.priors.expected_margin)[game], season.home_won[game]
    starts = row[order].searchsorted(np.arange(1, len(times)))
    columns = side * lead, side * ball, side * pregame, won == (side > 0)
    return list(map(_Cases, *(np.split(column, starts) for column in columns)))


def _volatilities(seasons: Sequence[Season]) -> Floats:
    """Give how far a lead moves in two minutes, as of each season's end. It grows with pace and threes."""
    swings = [season.once(_swings) for season in seasons]
    games, ends = np.vstack(swings), np.cumsum([len(each) for each in swings])
    return np.array([max(games[:end][-_GAMES_IN_VOLATILITY:].std(), 1.0) for end in ends])


def _swings(season: Season) -> Ints:
    clock = season.snapshots.league.clock
    times = np.arange(120.0, clock.regulation + 1, 120)
    now, _ = sample_at(season.snapshots, times)
    return np.diff(now.lead[(now.period <= clock.periods) & (now.seconds_left > 0)].reshape(-1, len(times)))


def _smooth_terms(left: Floats, lead: Ints, ball: Ints, pregame: Floats, point: Floats | float) -> Floats:
    """Give the smooth terms. `point` is what a point was worth in that season, against one in the latest."""
    spread = np.sqrt(left + 10)
    safety = point * lead / spread
    return np.array([safety, np.tanh(3 * safety) / 3 - safety, ball / spread, point * pregame])


def _side(lead: Ints, ball: Ints) -> Ints:
    return np.where(3 * lead + ball < 0, np.int8(-1), np.int8(1))


def _endgame_group(lead: Ints, ball: Ints) -> Ints:
    """Number each close lead and ball from 1, alike for both teams. Any other state is in group 0."""
    group: Ints = (np.abs(3 * lead + ball) * (np.abs(lead) <= _CLOSE_LEAD)).astype(np.int8)
    return group


def _penalty(times: Floats, overtime_row: int) -> sparse.csr_array:
    """Penalise a term's change from row to row, and shrink the endgame's to nothing as time is added."""
    rows, terms = np.eye(len(times)), np.eye(_TERMS)
    step = np.append(_SMOOTH_STEP, np.full(_ENDGAME_TERMS, _ENDGAME_STEP))
    size = np.full((len(times), _TERMS), 10.0)
    size[:, _SMOOTH_TERMS:] = (1 + times[:, None] / _ENDGAME_SECONDS) ** -2
    # A tie at the buzzer is the start of overtime, so the edge must be worth the same at both.
    across_period_end = np.kron(rows[0] - rows[overtime_row], terms[[_EDGE_TERM]]) / 1e-4
    should_be_small = sparse.vstack(
        [
            sparse.kron(np.diff(rows, axis=0), terms / step, "csr"),
            sparse.diags_array(1 / size.ravel()),
            across_period_end,
        ]
    )
    return (should_be_small.T @ should_be_small).tocsr()


def _settled_at_period_end(log_odds: Floats) -> Floats:
    """Make a lead safe with no time left, unless the other side has the ball."""
    safe = log_odds[0, _LARGEST_LEAD + 1 :, 1:]
    np.maximum(safe, _PERIOD_END_LOG_ODDS, out=safe)
    log_odds[0, :_LARGEST_LEAD, :2] = -safe[::-1, ::-1]
    return log_odds


def _never_falling(log_odds: Floats) -> Floats:
    """Iron out any dip as the lead grows or the ball changes hands, alike for both teams."""
    highest_so_far = np.maximum.accumulate(np.maximum.accumulate(log_odds, axis=1), axis=2)
    ironed: Floats = (highest_so_far - highest_so_far[:, ::-1, ::-1]) / 2
    return ironed


def fit_live_ball(model: Hoopcast, seasons: Sequence[Season]) -> LiveBall:
    """Fit the rates for a model whose table is already fitted."""
    latest = seasons[-_LATEST_SEASONS:]
    kept, misses = np.sum([season.once(_rebounds) for season in latest], axis=0)
    rebounds = (kept + _CASES_IN_USUAL * _USUAL.offensive_rebound) / (misses + _CASES_IN_USUAL)

    def drift(quick_basket: Floats) -> Floats:
        trial = replace(model, live_ball=LiveBall(rebounds, quick_basket))
        total: Floats = np.sum([_drift(trial, season) for season in latest], axis=0)
        return total

    # The drift is all but linear in the three rates, so one step of Newton's method finds its zero.
    usual, step = _USUAL.quick_basket, 0.05
    at_usual, cases = drift(usual)
    slopes = np.column_stack(
        [(drift(usual + step * each)[0] - at_usual) / step for each in np.eye(len(usual))]
    )
    change = np.linalg.lstsq(slopes, -at_usual)[0] * cases / (cases + _CASES_IN_USUAL)
    return LiveBall(rebounds, (usual + change).clip(0, _MOST_QUICK_BASKETS))


def free_throw_rate(seasons: Sequence[Season]) -> float:
    """Give the share of free throws that went in."""
    made, taken = _CASES_IN_USUAL * Hoopcast.free_throw_rate, _CASES_IN_USUAL
    for season in seasons[-_LATEST_SEASONS:]:
        plays = season.snapshots
        side, points = np.sign(plays.free_throws[:-1]), np.diff(plays.lead)
        one_fewer = (side != 0) & (np.diff(plays.free_throws) == -side) & (np.diff(plays.clock) == 0)
        made, taken = made + (points == side)[one_fewer].sum(), taken + int(one_fewer.sum())
    return float(made / taken)


def fouls_on_threes(seasons: Sequence[Season]) -> float:
    """Give the share of the fouls that seem to owe two shots after which a first attempt leaves two more."""
    threes = fouls = 0
    for season in seasons[-_LATEST_SEASONS:]:
        plays = season.snapshots
        owes_two = plays.ball_state * plays.free_throws == 2 * BallState.SHOOTING_FOUL
        settled = owes_two[:-1] & (plays.ball_state[1:] == BallState.DEAD)
        threes += int((settled & (np.diff(plays.free_throws) == 0)).sum())
        fouls += int(settled.sum())
    return threes / (fouls + _CASES_IN_USUAL)


def _rebounds(season: Season) -> list[Ints]:
    """Count, for each of `MISSES`, those that the shooting side got back and those that anyone did."""
    plays = season.snapshots
    miss, side = np.abs(plays.ball_state[:-1]), np.sign(plays.ball_state[:-1])
    # The rebound that scorers give to the shooting side as time runs out is not a real one.
    taken = (plays.possession[1:] != 0) & (plays.clock[1:] >= 1)
    kept = taken & (plays.possession[1:] == side)
    return [np.bincount(miss[rows], minlength=len(BallState))[list(MISSES)] for rows in (kept, taken)]


def _live_balls(season: Season) -> tuple[Snapshots, Snapshots]:
    """Give the snapshots at which the ball is in one of `LIVE_BALLS`, and those some plays later."""
    plays = season.snapshots
    rows = np.flatnonzero(np.isin(np.abs(plays.ball_state), LIVE_BALLS) & (plays.free_throws == 0))
    return plays[rows], plays[np.minimum(rows + _PLAYS_AHEAD, plays.last_rows[plays.game[rows]])]


def _drift(model: Hoopcast, season: Season) -> list[Floats]:
    """Add up, for each of `LIVE_BALLS`, what its side gains in the next plays, and the cases."""
    now, later = season.once(_live_balls)
    gain = (model.p_home(later, season.priors) - model.p_home(now, season.priors)) * np.sign(now.ball_state)
    return [
        np.bincount(np.abs(now.ball_state), weights, len(BallState))[list(LIVE_BALLS)].astype(np.float64)
        for weights in (gain, None)
    ]
