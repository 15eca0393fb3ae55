"""Counts each team's fouls, bonus and timeouts after each play. Arrays have a row for home, then away."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from hoopcast.game.arrays import Bools, Ints, changed, latest, running_total
from hoopcast.game.league import FoulPenalty, TimeoutRules
from hoopcast.game.plays import AWAY, HOME, Kind, PlayColumns, kinds

TEAM_FOULS = kinds(Kind.FOUL, Kind.SHOOTING_FOUL, Kind.FLAGRANT_FOUL)
_SIDES = np.array([[HOME], [AWAY]], dtype=np.int8)

Rule = TypeVar("Rule", bound=FoulPenalty | TimeoutRules)


def count_for_teams(plays: PlayColumns, seasons: Sequence[str | None]) -> tuple[dict[str, Ints], Bools]:
    """Give the columns that snapshots get, and whether each play is a team foul over the limit.

    Each game is counted by the rules of its season, or with no season by the newest.
    """
    league, by_side, new_game = plays.league, plays.side == _SIDES, changed(plays.game)
    new_period, overtime = new_game | changed(plays.period), plays.period > league.clock.periods

    period_start, foul = latest(new_period), by_side & TEAM_FOULS[plays.kind]
    fouls = _count(foul, period_start)

    def fouls_to_give(rule: FoulPenalty) -> Ints:
        to_give: Ints = np.minimum(
            np.where(overtime, np.int8(rule.allowed_in_overtime), np.int8(rule.allowed)) - fouls,
            rule.allowed_late - _count(foul & (plays.clock <= rule.late_seconds), period_start),
        )
        return to_give

    seasons = seasons or [None]
    to_give = _by_rule(plays, [league.penalty_in(season) for season in seasons], fouls_to_give)
    bonus = (to_give <= 0).view(np.int8)

    timeout = by_side & (plays.kind == Kind.TIMEOUT.code)
    timeouts_left = partial(_timeouts_left, plays, timeout, new_game)
    left = _by_rule(plays, [league.timeouts_in(season) for season in seasons], timeouts_left)

    columns = {
        "home_fouls": fouls[0],
        "away_fouls": fouls[1],
        "home_bonus": bonus[1],
        "away_bonus": bonus[0],
        "home_timeouts": left[0],
        "away_timeouts": left[1],
    }
    return columns, (foul & (to_give < 0)).any(axis=0)


def _by_rule(plays: PlayColumns, rules: Sequence[Rule], count: Callable[[Rule], Ints]) -> Ints:
    """Count each game by its own rule, with one pass for each rule that differs."""
    first, *others = dict.fromkeys(rules)
    counts = count(first)
    for other in others:
        applies = np.array([each is other for each in rules])[plays.game]
        counts = np.where(applies, count(other), counts)
    return counts


def _timeouts_left(plays: PlayColumns, timeout: Bools, new_game: Bools, rules: TimeoutRules) -> Ints:
    """Count down from the allowance of each stretch, which in regulation is at most what was left."""
    clock = plays.league.clock
    stretch = np.where(plays.period > clock.periods, plays.period + len(rules.limits), 0)
    for limit in rules.limits:
        reached = (plays.period == limit.period) & (plays.clock <= limit.clock)
        if limit.after_taken:
            either = (timeout[0] | timeout[1]) & (plays.period == limit.period)
            reached &= running_total(either, latest(new_game)) - either >= limit.after_taken
        stretch += reached | (plays.period > limit.period)
    begins = new_game | changed(stretch)
    firsts = np.flatnonzero(begins)
    lengths = np.diff(firsts, append=len(begins))
    taken = _count(timeout, np.repeat(firsts, lengths))

    # There are a few stretches to a game, so each pass works out one more of them in every game.
    most = np.array([rules.in_game, *(limit.most for limit in rules.limits)], dtype=np.int8)
    in_regulation = stretch[firsts] < len(most)
    fresh = np.where(in_regulation, most.take(stretch[firsts], mode="clip"), np.int8(rules.in_overtime))
    carries, taken_before = in_regulation & ~new_game[firsts], taken[:, firsts - 1]
    allowance, previous = np.array([fresh, fresh]), np.arange(len(firsts)) - 1
    for _ in rules.limits:
        allowance = np.where(carries, np.minimum(fresh, allowance[:, previous] - taken_before), fresh)
    left: Ints = np.maximum(np.repeat(allowance, lengths, axis=1) - taken, 0)
    return left


def _count(marked: Bools, start: Ints) -> Ints:
    """Count each side's marked rows from each row's `start`. A total may wrap, but not a difference."""
    total = marked.cumsum(axis=1, dtype=np.int16)
    counts: Ints = np.minimum(total - (total - marked).take(start, axis=1), 99).astype(np.int8)
    return counts
