"""Defines the snapshots of a game, which are all that a model sees of it.

A column is declared here and computed in `fold`. Its value at each second, its value in a final, its blank
and its packed form all follow from the declaration.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Annotated, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from hoopcast.game.arrays import Columns, Floats, Ints
from hoopcast.game.league import NBA, InLeague, League

MOMENTUM_WINDOWS = (15, 30, 60)
TIP_OFF = -1


class BallState(IntEnum):
    """Tells how the ball came to be where it is. Stored models use these numbers, so they never change."""

    DEAD = 0  # put in play from the side, or unknown
    MISSED_SHOT = 1
    BLOCKED_SHOT = 2
    MISSED_FREE_THROW = 3
    STEAL = 4
    DEFENSIVE_REBOUND = 5
    OFFENSIVE_REBOUND = 6
    SHOOTING_FOUL = 7  # until the first free throw, which tells whether there are three


class Column(NamedTuple):
    """Declares how a column is stored and behaves. By default it holds its value until the next play."""

    dtype: str
    once_clock_runs: int | str | None = None  # the number, or the other column, that it then falls back to
    zero_when_final: bool = False


@dataclass(frozen=True)
class Snapshots(Columns, InLeague):
    """Holds the state of games at some points in time. Signed columns are positive for the home team.

    Add a column at the end: rows that were packed without it then read as 0 there.
    """

    play: Ints  # the row of the latest play in what was folded, or TIP_OFF
    period: Annotated[Ints, Column("i1")]
    clock: Annotated[Floats, Column("<f8", zero_when_final=True)]
    home_score: Annotated[Ints, Column("<i2")]
    away_score: Annotated[Ints, Column("<i2")]
    possession: Annotated[Ints, Column("i1", zero_when_final=True)]  # 0 if loose, dead or unknown
    # A running clock means that the free throws still owed were taken, or never owed.
    free_throws: Annotated[Ints, Column("i1", once_clock_runs=0, zero_when_final=True)]
    # Who has the ball once those free throws are taken.
    next_ball: Annotated[Ints, Column("i1", once_clock_runs="possession", zero_when_final=True)]
    momentum: Annotated[Ints, Column(f"({len(MOMENTUM_WINDOWS)},)<i2")]  # the change in the lead
    # A `BallState`, with the sign of the team that has the ball or has just missed.
    ball_state: Annotated[Ints, Column("i1", zero_when_final=True)]
    # 1 once the feed has shown tenths of a second. A clock without them is rounded down.
    has_tenths: Annotated[Ints, Column("i1")]
    home_fouls: Annotated[Ints, Column("i1")]  # team fouls in this period
    away_fouls: Annotated[Ints, Column("i1")]
    home_bonus: Annotated[Ints, Column("i1")]  # 1 if that team shoots free throws after any defensive foul
    away_bonus: Annotated[Ints, Column("i1")]
    home_timeouts: Annotated[Ints, Column("i1")]  # left
    away_timeouts: Annotated[Ints, Column("i1")]

    @classmethod
    def from_columns(cls, league: League = NBA, **given: ArrayLike) -> Self:
        """Make snapshots with no plays behind them. A number fills its column, and one left out is 0."""
        rows = np.zeros(np.broadcast_shapes(1, *(np.shape(value)[:1] for value in given.values())), _BLANK)
        for name, value in given.items():
            rows[name] = value
        return cls(**{name: rows[name].copy() for name in ("game", "play", *COLUMNS)}, league=league)

    def as_final(self) -> Self:
        """Give each row as it would stand if its game ended with no further play."""
        zeros = {
            name: np.zeros_like(getattr(self, name))
            for name, column in COLUMNS.items()
            if column.zero_when_final
        }
        return replace(self, period=np.maximum(self.period, self.league.clock.periods), **zeros)

    @property
    def elapsed(self) -> Floats:
        return self.league.clock.elapsed(self.period, self.clock)

    @property
    def seconds_left(self) -> Floats:
        return self.league.clock.seconds_left(self.period, self.clock)

    @property
    def lead(self) -> Ints:
        return self.home_score - self.away_score

    @property
    def last_rows(self) -> Ints:
        """Give the row at which each game ends."""
        return np.append(np.flatnonzero(np.diff(self.game)), len(self) - 1)

    @property
    def lengths(self) -> Ints:
        """Give each game's length in seconds, were it to end with the period it has reached."""
        clock = self.league.clock
        return clock.period_end[np.maximum(self.period[self.last_rows], clock.periods)]


COLUMNS: dict[str, Column] = {
    name: hint.__metadata__[0] for name, hint in Snapshots.__annotations__.items() if name != "play"
}
PACKED_ROW = np.dtype([(name, column.dtype) for name, column in COLUMNS.items()])
_BLANK = np.dtype([("game", "i4"), ("play", "i4"), *PACKED_ROW.descr])
