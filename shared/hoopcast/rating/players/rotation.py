"""Predicts each player's minutes by small regressions, one for each situation, refitted every day.

A situation is how long he has been missing, whether he started his last game, and whether he starts this one.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from hoopcast.game.arrays import Floats, Ints
from hoopcast.rating.players.features import Careers, per_game

UNKNOWN, BENCH, STARTS = ROLES = range(3)

_GAMES_MISSED = (1, 2, 4, 10, 30)
_GAMES_MISSED_SINCE_SUMMER = (1, 3)
_ABSENCES = len(_GAMES_MISSED) + len(_GAMES_MISSED_SINCE_SUMMER) + 2
_SITUATIONS = (len(ROLES), _ABSENCES, 2)
_INPUTS = 5
_RIDGE = np.diag([1.0] + [100.0] * (_INPUTS - 1))


@dataclass(frozen=True)
class Rotation:
    """`moments` sums, for each situation, the products of the inputs with themselves and with the minutes."""

    moments: Floats = field(default_factory=lambda: np.zeros((np.prod(_SITUATIONS), _INPUTS, _INPUTS + 1)))

    def minutes(self, careers: Careers, roles: Ints) -> Floats:
        minutes: Floats = (_inputs(careers) * self._weights[_situations(careers, roles)]).sum(axis=1)
        return minutes.clip(0)

    def after(self, careers: Careers, roles: Ints, minutes: Floats) -> Self:
        inputs = _inputs(careers)
        products = inputs[:, :, None] * np.column_stack([inputs, minutes])[:, None, :]
        members = _situations(careers, roles) == np.arange(len(self.moments))[:, None]
        return type(self)(self.moments + np.tensordot(members, products, axes=1))

    @cached_property
    def _weights(self) -> Floats:
        solved = np.linalg.solve(self.moments[..., :-1] + _RIDGE, self.moments[..., -1:])
        return np.asarray(solved[..., 0], np.float64)


def _inputs(careers: Careers) -> Floats:
    usual = per_game(careers, "recent", "minutes")
    as_starter, when_fit = usual * per_game(careers, "recent", "starts"), usual * careers["attendance"]
    return np.column_stack(
        [np.ones(len(careers)), usual, as_starter, when_fit, per_game(careers, "long", "minutes")]
    )


def _situations(careers: Careers, roles: Ints) -> Ints:
    this_season = np.digitize(careers["missed"], _GAMES_MISSED)
    since_summer = len(_GAMES_MISSED) + 1 + np.digitize(careers["missed"], _GAMES_MISSED_SINCE_SUMMER)
    absence = np.where(careers["seasons_idle"] > 0, since_summer, this_season)
    return np.ravel_multi_index((roles, absence, careers["started_last"].astype(int)), _SITUATIONS)
