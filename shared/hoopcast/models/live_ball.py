"""Prices a miss, a steal or a rebound, as a mix of the states in which the ball is put in play.

A miss goes to either side at its real rate. A live ball is an ordinary one with some chance of a quick
basket. Without this the chance drifts predictably after such plays, and their credit goes to the next.
"""

from dataclasses import dataclass

import numpy as np

from hoopcast.game.arrays import Floats, Ints
from hoopcast.game.snapshots import BallState, Snapshots

MISSES = (BallState.MISSED_SHOT, BallState.BLOCKED_SHOT, BallState.MISSED_FREE_THROW)
LIVE_BALLS = (BallState.STEAL, BallState.DEFENSIVE_REBOUND, BallState.OFFENSIVE_REBOUND)

_STATES = len(MISSES) + len(LIVE_BALLS)
_DEAD_BALLS = 3


@dataclass(frozen=True)
class LiveBall:
    """These are the rates by which each `BallState` is priced."""

    offensive_rebound: Floats  # the shooting side's chance of the ball, after each of `MISSES`
    quick_basket: Floats  # the added chance of two points at once, after each of `LIVE_BALLS`
    break_seconds: float = 6.0  # with less of the game left, a quick basket is less likely

    def extended(self, log_odds: Floats, seconds_left: Floats) -> Floats:
        """Follow a table's three columns with one for each state of the home team, then of the visitors."""
        their_ball, _, own_ball = np.moveaxis(1 / (1 + np.exp(-log_odds)), 2, 0)
        basket = their_ball.take(np.arange(their_ball.shape[1]) + 2, axis=1, mode="clip")
        gain = np.maximum(basket - own_ball, 0) * np.minimum(seconds_left / self.break_seconds, 1)[:, None]
        steal, defensive, offensive = (own_ball + chance * gain for chance in self.quick_basket)
        their_break = 1 - defensive[:, ::-1]
        outcomes = zip(self.offensive_rebound, (their_break, their_break, their_ball), strict=True)
        misses = [kept * offensive + (1 - kept) * lost for kept, lost in outcomes]
        home = np.stack([*misses, steal, defensive, offensive], axis=2).clip(1e-12, 1 - 1e-12)
        home = np.log(home / (1 - home))
        return np.concatenate([log_odds, home, -home[:, ::-1]], axis=2)

    def columns(self, snapshots: Snapshots, dead_ball: Ints) -> Ints:
        """Give each snapshot's column in the extended table, which is `dead_ball` unless the ball is live."""
        state = snapshots.ball_state
        live = _DEAD_BALLS - 1 + np.abs(state) + (state < 0) * np.int8(_STATES)
        return np.where(
            (state != 0) & (np.abs(state) <= _STATES) & (snapshots.free_throws == 0), live, dead_ball
        )
