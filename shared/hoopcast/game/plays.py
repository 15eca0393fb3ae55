"""Defines a play, in the terms that every provider is translated to."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal, Self

import numpy as np
from msgspec import Meta, Struct

from hoopcast.game.arrays import Bools, Columns, Floats, Ints
from hoopcast.game.league import LEAGUES, InLeague, League

Side = Literal["home", "away"]
HOME, NEITHER, AWAY = 1, 0, -1
SIGN_OF: dict[Side | None, int] = {"home": HOME, None: NEITHER, "away": AWAY}
SIDE_OF = {sign: side for side, sign in SIGN_OF.items()}
OTHER_SIDE: dict[Side, Side] = {"home": "away", "away": "home"}

NOT_SHOWN = -1
_LONGEST_PERIOD = max(league.clock.period_seconds for league in LEAGUES.values())

Timestamp = Annotated[datetime, Meta(tz=True)]
Probability = Annotated[float, Meta(ge=0, le=1)]
Score = Annotated[int, Meta(ge=0, le=999)]
PlayerId = Annotated[int, Meta(ge=1, lt=2**31)]


class Kind(StrEnum):
    """A kind says what happened on a play."""

    code: int  # The history stores it, so it never changes. A new kind takes the next one.

    def __new__(cls, name: str, code: int = 0) -> Self:
        kind = str.__new__(cls, name)
        kind._value_, kind.code = name, code
        return kind

    OTHER = "other", 0
    SHOT = "shot", 1
    FREE_THROW = "free_throw", 2
    TECHNICAL_FREE_THROW = "technical_free_throw", 3  # the ball stays where it was
    FLAGRANT_FREE_THROW = "flagrant_free_throw", 4  # the shooter's side keeps the ball
    REBOUND = "rebound", 5
    TURNOVER = "turnover", 6
    FOUL = "foul", 7
    SHOOTING_FOUL = "shooting_foul", 8
    OFFENSIVE_FOUL = "offensive_foul", 9
    TECHNICAL_FOUL = "technical_foul", 10
    FLAGRANT_FOUL = "flagrant_foul", 11
    VIOLATION = "violation", 12
    JUMP_BALL = "jump_ball", 13
    SUBSTITUTION = "substitution", 14
    TIMEOUT = "timeout", 15
    REVIEW = "review", 16
    PERIOD_START = "period_start", 17
    PERIOD_END = "period_end", 18
    POSSESSION = "possession", 19  # a whole possession that has just ended, where no finer detail is known


FREE_THROWS = (Kind.FREE_THROW, Kind.TECHNICAL_FREE_THROW, Kind.FLAGRANT_FREE_THROW)
PERSONAL_FOULS = (Kind.FOUL, Kind.SHOOTING_FOUL, Kind.OFFENSIVE_FOUL, Kind.FLAGRANT_FOUL)
KIND_BY_CODE = sorted(Kind, key=lambda kind: kind.code)


def kinds(*members: Kind) -> Bools:
    """Make a table that, indexed by a column of kind codes, tells which rows are of these kinds."""
    return np.array([kind in members for kind in KIND_BY_CODE])


class Play(Struct, omit_defaults=True, gc=False):
    """A play is one line of the play-by-play."""

    id: Annotated[
        str, Meta(max_length=64, description="Unique in the game, and kept when the play is edited")
    ]
    period: Annotated[int, Meta(ge=1, le=99, description="5 is the first overtime")]
    clock: Annotated[float, Meta(ge=0, le=_LONGEST_PERIOD, description="Seconds left in the period")]
    kind: Kind
    points: Annotated[int, Meta(ge=0, le=9, description="Scored by `side` on this play; 0 for a miss")]
    side: Annotated[Side | None, Meta(description="Who did it; for a jump ball, who came away with it")] = (
        None
    )
    home_score: Annotated[Score | None, Meta(description="After the play, as a check on the points")] = None
    away_score: Score | None = None
    shot_value: Annotated[int, Meta(ge=0, le=3, description="2 or 3 for a shot, made or missed")] = 0
    free_throws_left: Annotated[
        int,
        Meta(ge=0, le=2, description="In this trip, after this one; 1 on a foul worth one shot and the ball"),
    ] = 0
    text: str = ""
    player: Annotated[PlayerId | None, Meta(description="Who did it; in a substitution, who leaves")] = None
    second_player: Annotated[
        PlayerId | None, Meta(description="Who assisted, blocked, stole, was fouled, jumped or comes in")
    ] = None
    third_player: Annotated[PlayerId | None, Meta(description="Who took the tip of a jump ball")] = None
    happened_at: Timestamp | None = None
    provider_p_home: Annotated[Probability | None, Meta(description="The feed's own forecast")] = None


@dataclass(frozen=True)
class PlayColumns(Columns, InLeague):
    """Holds what the fold reads of plays: kinds as codes, sides as signs, blank scores as `NOT_SHOWN`."""

    period: Ints
    clock: Floats
    kind: Ints
    side: Ints
    points: Ints
    home_score: Ints
    away_score: Ints
    free_throws_left: Ints
    has_second_player: Bools  # which makes a turnover a steal, and a miss a block

    @classmethod
    def from_plays(cls, plays: Sequence[Play], league: League) -> Self:
        def column(values: list[int]) -> Ints:
            return np.array(values, dtype=np.int16)

        return cls(
            league=league,
            game=np.zeros(len(plays), dtype=np.int32),
            period=column([play.period for play in plays]),
            clock=np.array([play.clock for play in plays], dtype=np.float64),
            kind=column([play.kind.code for play in plays]),
            side=column([SIGN_OF[play.side] for play in plays]),
            points=column([play.points for play in plays]),
            home_score=column([NOT_SHOWN if play.home_score is None else play.home_score for play in plays]),
            away_score=column([NOT_SHOWN if play.away_score is None else play.away_score for play in plays]),
            free_throws_left=column([play.free_throws_left for play in plays]),
            has_second_player=np.array([play.second_player is not None for play in plays], dtype=np.bool_),
        )
