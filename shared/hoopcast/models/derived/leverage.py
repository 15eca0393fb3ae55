"""Measures how much the next possession matters, as the change in the probability to expect from it."""

from dataclasses import replace

import numpy as np

from hoopcast.game.arrays import Floats
from hoopcast.game.plays import AWAY, HOME
from hoopcast.game.snapshots import Snapshots
from hoopcast.models.derived.parameters import Derived, first_derived
from hoopcast.models.hoopcast import POINTS, free_throw_chances
from hoopcast.models.interface import PriorColumns
from hoopcast.models.time_grid import past_period_end
from hoopcast.models.versions import ModelVersion

# Every way the next possession can go: who has it, and what it adds to each score.
_SIDE = np.repeat([HOME, AWAY], len(POINTS))
_HOME_POINTS, _AWAY_POINTS = np.kron(np.eye(2, dtype=np.int16), POINTS)


def leverage(version: ModelVersion, snapshots: Snapshots, priors: PriorColumns) -> Floats:
    """Give each snapshot's leverage: 1 on average, 0 once decided, and about 10 before a shot to win."""
    derived = version.derived or first_derived()
    snapshots, over = past_period_end(snapshots, derived.trust_tenths)
    p_after = version.p_home(_outcomes(snapshots, derived), priors).reshape(len(snapshots), 2, len(POINTS))
    chances = _chances(snapshots, derived)[:, None]
    p_before = (chances * p_after).sum(axis=2, keepdims=True)
    home_swing, away_swing = (chances * np.abs(p_after - p_before)).sum(axis=2).T

    side = np.where(snapshots.free_throws, np.sign(snapshots.free_throws), snapshots.possession)
    swing: Floats = ((1 + side) * home_swing + (1 - side) * away_swing) / 2 * ~over
    return swing / derived.average_swing


def _chances(snapshots: Snapshots, derived: Derived) -> Floats:
    """Give the chance that the next possession scores 0, 1, 2 or 3. Less time makes 0 likelier."""
    lost, offset = derived.rushed_seconds
    rushed = (lost / (snapshots.clock + offset) * (snapshots.free_throws == 0))[:, None]
    by_free_throws = np.array([derived.possession_points, *free_throw_chances(derived.free_throw_rate)[1:]])
    unhurried = by_free_throws.take(np.abs(snapshots.free_throws), axis=0, mode="clip")
    chances: Floats = (1 - rushed) * unhurried + rushed * (POINTS == 0)
    return chances


def _outcomes(snapshots: Snapshots, derived: Derived) -> Snapshots:
    """Give, for each snapshot, the game after every way that the next possession can go."""
    now = replace(snapshots, **{name: each.repeat(len(_SIDE), 0) for name, each in vars(snapshots).items()})
    outcome = np.arange(len(now)) % len(_SIDE)
    at_line = now.free_throws != 0
    ball = np.where(at_line, now.next_ball, -_SIDE[outcome])
    return replace(
        now,
        clock=now.clock - np.minimum(now.clock / 2, derived.possession_seconds) * ~at_line,
        home_score=now.home_score + _HOME_POINTS[outcome],
        away_score=now.away_score + _AWAY_POINTS[outcome],
        possession=ball,
        free_throws=np.zeros_like(now.free_throws),
        next_ball=ball,
        ball_state=np.zeros_like(now.ball_state),
    )
