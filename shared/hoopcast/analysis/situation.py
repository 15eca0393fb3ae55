"""Gives the chance of winning from situations described as a scoreboard would show them."""

import re
from collections.abc import Iterable
from numbers import Real
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hoopcast.errors import HoopcastError
from hoopcast.game.arrays import Floats, Ints
from hoopcast.game.league import League, choose_league
from hoopcast.game.plays import SIGN_OF, Side
from hoopcast.game.prior import LARGEST_MARGIN
from hoopcast.game.snapshots import Snapshots
from hoopcast.models.interface import PriorColumns
from hoopcast.models.registry import DEFAULT, ModelSpec
from hoopcast.models.resolver import is_shipped, resolve
from hoopcast.models.versions import ModelVersion

if TYPE_CHECKING:
    from hoopcast.database import HistoryLike


@overload
def win_probability(
    *,
    home_score: int,
    away_score: int,
    period: int,
    clock: float | str,
    possession: Side | None = ...,
    free_throws: int = ...,
    technical: bool = ...,
    expected_margin: float | None = ...,
    model: str | ModelVersion = ...,
    league: League | str | None = ...,
    history: "HistoryLike" = ...,
) -> float: ...
@overload
def win_probability(
    *,
    model: str | ModelVersion = ...,
    league: League | str | None = ...,
    history: "HistoryLike" = ...,
    **columns: Iterable[Any] | float | None,
) -> Floats: ...
def win_probability(  # type: ignore[misc]
    *,
    home_score: ArrayLike,
    away_score: ArrayLike,
    period: ArrayLike,
    clock: ArrayLike,
    possession: ArrayLike | None = None,
    free_throws: ArrayLike = 0,
    technical: ArrayLike = False,
    expected_margin: ArrayLike | None = None,
    model: str | ModelVersion = DEFAULT,
    league: League | str | None = None,
    history: "HistoryLike" = None,
) -> float | Floats:
    """Give the home team's chance of winning a game that is not yet final.

    `period` 5 is the first overtime, and `clock` is what is left of it: seconds, or text like "4:07".
    `free_throws` are those still owed, and `expected_margin` is the pregame line: both are positive for
    the home team, so a home favourite at -6.5 has an `expected_margin` of 6.5. The other team gets the ball
    after free throws, unless they are `technical`: then it stays with `possession`.

    Any of these may be a list, an array or a column. They broadcast as in NumPy, and the answer is an array.
    A `model` that does not come with the package is looked for in `history`. `league`, such as "wnba", is by
    default that of the model, the history or HOOPCAST_LEAGUE. With no `expected_margin`, home court counts.
    """
    version = find_version(model, history, league)
    rules = version.league
    expected_margin = rules.home_court_points if expected_margin is None else expected_margin
    given = home_score, away_score, period, clock, possession, free_throws, technical, expected_margin
    try:
        arrays = np.broadcast_arrays(*map(np.asarray, given))
    except ValueError as error:
        raise HoopcastError(f"the arrays must have one length, or shapes that broadcast: {error}") from None
    home, away, periods, clocks, sides, owed, keeps_ball, margins = (array.ravel() for array in arrays)
    periods, owed = _whole("period", periods, 1, rules.clock.max_periods), _whole("free_throws", owed, -3, 3)
    if clocks.dtype.kind in "UO":
        clocks = np.array([_seconds(each) for each in clocks.tolist()])
    ball = np.array([_sign(each) for each in sides.tolist()], dtype=np.intp)
    changes_hands = (owed != 0) & (_whole("technical", keeps_ball, 0, 1) == 0)
    clocks = _within("clock", clocks, 0, rules.clock.period_length[periods])
    snapshots = Snapshots.from_columns(
        rules,
        game=np.arange(len(ball)),
        period=periods,
        clock=clocks,
        has_tenths=clocks % 1 != 0,
        home_score=_whole("home_score", home, 0, 999),
        away_score=_whole("away_score", away, 0, 999),
        possession=np.where(changes_hands, np.sign(owed), ball),
        free_throws=owed,
        next_ball=np.where(changes_hands, -np.sign(owed), ball),
    )
    margins = _within("expected_margin", margins, -LARGEST_MARGIN, LARGEST_MARGIN)
    p_home = version.p_home(snapshots, PriorColumns(margins, np.zeros(len(ball))))
    return p_home.reshape(arrays[0].shape) if arrays[0].ndim else float(p_home[0])


def find_version(
    model: str | ModelVersion,
    history: "HistoryLike",
    league: League | str | None = None,
    *,
    may_open: bool = False,
) -> ModelVersion:
    """Give the shipped version of this name if there is one, and else the one in `history`.

    `league` is that of the games to forecast. By default it is the version's, the history's or the one set.
    With `may_open` and no `history`, the usual one is opened for a version that is not shipped.
    """
    if isinstance(model, ModelVersion):
        league, may_open = league or model.league, False
    if history is None and (not may_open or is_shipped(ModelSpec.parse(str(model)).ref)):
        return resolve(model, league=choose_league(league))
    # These load the Postgres driver, which is slow to import.
    from hoopcast.database import use_history
    from hoopcast.history import model_versions

    with use_history(history, league) as opened:
        return model_versions.load(opened.connection, model, "shipped")


def _sign(side: Any) -> int:
    if side not in ("home", "away", None):
        raise HoopcastError(f"possession must be 'home', 'away' or None, not {side!r}")
    return SIGN_OF[side]


def _seconds(clock: object) -> object:
    if not isinstance(clock, str):
        return clock
    if shown := re.fullmatch(r"(?:(\d\d?):(?=[0-5]\d\b))?(\d+(?:\.\d+)?)", clock.strip()):
        return 60 * int(shown[1] or 0) + float(shown[2])
    raise HoopcastError(f"cannot read the clock {clock!r}: write it like '4:07', or give the seconds left")


def _within(name: str, values: NDArray[Any], least: int, most: int | Ints) -> Floats:
    if values.dtype.kind not in "biuf":
        for value in values.tolist():
            if not isinstance(value, Real):
                raise HoopcastError(f"{name} must be a number, not {value!r}")
    numbers = values.astype(np.float64)
    if (wrong := ~((least <= numbers) & (numbers <= most))).any():
        limit = np.broadcast_to(most, wrong.shape)[wrong][0]
        raise HoopcastError(f"{name} must be from {least} to {limit}, not {values[wrong][0]}")
    return numbers


def _whole(name: str, values: NDArray[Any], least: int, most: int) -> Ints:
    numbers = _within(name, values, least, most)
    if (wrong := numbers % 1 != 0).any():
        raise HoopcastError(f"{name} must be a whole number, not {values[wrong][0]}")
    return numbers.astype(np.intp)
