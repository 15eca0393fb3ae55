"""Turns plays into snapshots. A backtest folds a season at a time, and the stream one game.

The fold is causal: no snapshot depends on a later play.
"""

from collections.abc import Sequence

import numpy as np

from hoopcast.game.arrays import Bools, Ints, changed, latest, running_total
from hoopcast.game.clock_errors import correct_clocks
from hoopcast.game.league import League
from hoopcast.game.plays import FREE_THROWS, NEITHER, Kind, PlayColumns, kinds
from hoopcast.game.possession import ball_states, follow_ball
from hoopcast.game.score import keep_score
from hoopcast.game.seconds import momentum_after_plays
from hoopcast.game.snapshots import TIP_OFF, Snapshots
from hoopcast.game.team_counts import count_for_teams

_MOST_POINTS = 3 * kinds(Kind.SHOT) + kinds(*FREE_THROWS) + 9 * kinds(Kind.POSSESSION, Kind.OTHER)


def fold(plays: PlayColumns, games: int = 1, seasons: Sequence[str | None] = ()) -> Snapshots:
    """Give each game's tip-off, then the game after each play, in order of the clock.

    Plays at the same clock keep the order given. An impossible play has no snapshot. `seasons` has one
    for each game, and chooses its rules for fouls and timeouts.
    """
    plays = _tip_offs(games, plays.league).followed_by(plays)
    possible = np.flatnonzero(_possible(plays))
    plays = correct_clocks(plays, possible[games:])
    rows = _in_game_order(plays, possible)
    plays = plays[rows]
    start = latest(changed(plays.game))
    home_score, away_score = keep_score(plays, start)
    counts, over_the_limit = count_for_teams(plays, seasons)
    possession, free_throws, next_ball = follow_ball(plays, start, over_the_limit)
    snapshots = Snapshots(
        league=plays.league,
        game=plays.game,
        play=np.maximum(rows - games, TIP_OFF),
        period=plays.period,
        clock=plays.clock,
        home_score=home_score,
        away_score=away_score,
        possession=possession,
        free_throws=free_throws,
        next_ball=next_ball,
        momentum=momentum_after_plays(plays, home_score - away_score),
        ball_state=ball_states(plays),
        has_tenths=(running_total(plays.clock % 1 != 0, start) > 0).astype(np.int8),
        **counts,
    )
    needless = _needless_overtime(plays, home_score != away_score)
    return snapshots[~needless] if needless.any() else snapshots


def _tip_offs(games: int, league: League) -> PlayColumns:
    zeros = np.zeros(games, dtype=np.int8)
    return PlayColumns(
        league=league,
        game=np.arange(games, dtype=np.int32),
        period=zeros + 1,
        clock=np.full(games, float(league.clock.period_seconds)),
        kind=np.full(games, Kind.PERIOD_START.code, dtype=np.int8),
        side=zeros,
        points=zeros,
        home_score=zeros,
        away_score=zeros,
        free_throws_left=zeros,
        has_second_player=zeros != 0,
    )


def _possible(plays: PlayColumns) -> Bools:
    clock = plays.league.clock
    on_the_clock = (plays.clock >= 0) & (plays.clock <= clock.period_length.take(plays.period, mode="clip"))
    in_a_period = (plays.period >= 1) & (plays.period <= clock.max_periods)
    most_points = _MOST_POINTS[plays.kind] * (plays.side != NEITHER)
    possible: Bools = on_the_clock & in_a_period & (plays.points >= 0) & (plays.points <= most_points)
    return possible


def _in_game_order(plays: PlayColumns, rows: Ints) -> Ints:
    """Sort `rows` by the clock, leaving out any period that follows one with no plays."""
    clock = plays.league.clock
    nth_period = plays.game[rows] * (clock.max_periods + 1) + plays.period[rows]
    when = nth_period * (clock.period_seconds + 1.0) - plays.clock[rows]
    rows = rows[np.argsort(when, kind="stable")]
    period = plays.period[rows]
    skips_a_period = np.concatenate([[False], period[1:] > period[:-1] + 1])
    if not skips_a_period.any():
        return rows
    start = latest(changed(plays.game[rows]))
    # A feed may begin in any period.
    after_first_play = np.arange(len(rows)) > start + 1
    unbroken: Bools = running_total(skips_a_period & after_first_play, start) == 0
    return rows[unbroken]


def _needless_overtime(plays: PlayColumns, someone_leads: Bools) -> Bools:
    """Find the overtimes that scorers sometimes open for a game that is already won."""
    opens: Bools = (plays.kind == Kind.PERIOD_START.code) & (plays.period > plays.league.clock.periods)
    return opens & someone_leads
