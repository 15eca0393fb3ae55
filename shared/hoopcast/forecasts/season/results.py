"""Declares the season odds as data. The gateway imports this, so it loads nothing heavy."""

import datetime as dt
from dataclasses import dataclass

from hoopcast.forecasts.rating_basis import Basis
from hoopcast.game.prior import InjuryStatus


@dataclass(frozen=True)
class SeasonTeam:
    """This is one team's record so far, its wins at the end with an 80% range, and its chances."""

    team: str
    conference: str
    won: int
    lost: int
    wins: float
    wins_low: int
    wins_high: int
    p_seeds: list[float]  # from the first, after any play-in
    p_play_in: float
    p_playoffs: float
    p_rounds: dict[str, float]  # of reaching each round after the first
    p_title: float


@dataclass(frozen=True)
class SeasonAbsence:
    """A listed player's absence makes the team worse by `points` in each of its next `games`."""

    team: str
    name: str
    status: InjuryStatus
    games: int
    points: float


@dataclass(frozen=True)
class SeasonForecast:
    """These are every team's odds on the morning of `date`, by conference and best first."""

    date: dt.date
    season: str
    simulations: int
    games_left: int  # in the regular season
    basis: Basis
    rows: list[SeasonTeam]
    absences: list[SeasonAbsence]  # those that matter, the largest first


@dataclass(frozen=True)
class TrendPoint:
    date: dt.date
    team: str
    wins: float
    p_playoffs: float
    p_title: float


@dataclass(frozen=True)
class SeasonTrend:
    """These are every team's odds on one morning of each week of a regular season."""

    season: str
    rows: list[TrendPoint]
