"""What each player is worth, in points for each 48 minutes: a Kalman filter on the margins of stints.

A player's value is a weighted sum of his traits, plus a term of his own for what box scores miss. The filter
follows those weights and terms, each team's form, home court, fatigue, and how far leaders coast.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hoopcast.game.arrays import Bools, Floats, Ints
from hoopcast.game.prior import HOME_COURT_POINTS
from hoopcast.game.spells import FIVE
from hoopcast.ratings.players.careers import TRAITS
from hoopcast.ratings.players.slates import TEAMS, Games, Stints

_GAME_VARIANCE = 260.0
_SHORTEST_STINT = 0.002  # in games: one of a second can still hold three free throws

# Left alone, each term drifts back to its usual value and its usual variance.
_SHARED_TERMS = (
    # usual value, variance, days for a difference to halve, share that lasts a summer
    *[(0.0, 2.0, 30.0, 0.0)] * len(TEAMS),
    (HOME_COURT_POINTS, 1.0, 4000.0, 1.0),
    (-2.0, 0.5, np.inf, 1.0),  # the second night of a back-to-back
    (0.0, 0.1, np.inf, 1.0),  # each point of the lead
    *[(0.0, 0.02, np.inf, 1.0)] * TRAITS,
)
_OWN_TERM = (0.0, 4.5, 3500.0, 0.85)
_TERMS = np.array([*_SHARED_TERMS, _OWN_TERM])
_SHARED = len(_SHARED_TERMS)
_WEIGHTS = slice(_SHARED - TRAITS, _SHARED)
_SIGNS = np.repeat([1, -1], FIVE)


@dataclass(frozen=True)
class Values:
    """The shared terms, then a term for each person. Single precision halves the time of a long walk."""

    mean: Floats
    covariance: NDArray[np.float32]

    @classmethod
    def blank(cls) -> Self:
        return cls(_TERMS[:, 0], np.diag(_TERMS[:, 1]).astype(np.float32))

    def of_people(self, traits: Floats) -> Floats:
        """Given everyone's traits, those of any newcomers last."""
        values = traits @ self.mean[_WEIGHTS]
        values[: len(self.mean) - _SHARED] += self.mean[_SHARED:]
        return values

    def of_setting(self, games: Games, tired: Ints) -> Floats:
        """The part of each game's margin that is no player's doing."""
        setting = _setting(games, tired)
        return setting @ self.mean[: setting.shape[1]]

    def against_average(self, traits: Floats, shares: Floats) -> tuple[Floats, Floats]:
        """Each person's value less the mean that `shares` weigh, and its standard deviation."""
        terms = np.hstack([traits, np.eye(len(traits))])
        terms -= shares @ terms
        theirs = slice(_WEIGHTS.start, None)
        variance = (terms @ self.covariance[theirs, theirs] * terms).sum(axis=1)
        return terms @ self.mean[theirs], np.sqrt(variance)

    def faded(self, days: int, summers: int) -> Self:
        usual, variance, half_life, lasts = _TERMS.take(np.arange(len(self.mean)), axis=0, mode="clip").T
        kept = (0.5 ** (days / half_life) * lasts**summers).astype(np.float32)
        covariance = self.covariance * kept
        covariance *= kept[:, None]
        covariance[np.diag_indices_from(covariance)] += variance * (1 - kept**2)
        return type(self)(usual + (self.mean - usual) * kept, covariance)

    def only(self, people: Bools) -> Self:
        kept = np.concatenate([np.ones(_SHARED, np.bool_), people])
        return type(self)(self.mean[kept], self.covariance[np.ix_(kept, kept)])

    def with_newcomers(self, people: int) -> Self:
        if not (added := _SHARED + people - len(self.mean)):
            return self
        covariance = np.pad(self.covariance, (0, added))
        np.fill_diagonal(covariance[-added:, -added:], _OWN_TERM[1])
        return type(self)(np.pad(self.mean, (0, added)), covariance)

    def after(self, stints: Stints, games: Games, tired: Ints, who: Ints, traits: Floats) -> Self:
        """With one day's stints taken in. `who` and `traits` have a row for each of the day's appearances."""
        on_the_floor = np.zeros((len(stints), len(who)))
        np.add.at(on_the_floor, (np.arange(len(stints))[:, None], stints.on_the_floor), _SIGNS)
        setting = _setting(games, tired)[stints.game]
        design = np.column_stack([setting, stints.lead, on_the_floor @ traits, on_the_floor])
        terms = np.concatenate([np.arange(_SHARED), _SHARED + who])

        # In units of each stint's own noise.
        noise = np.sqrt(_GAME_VARIANCE * stints.length.clip(_SHORTEST_STINT))
        design = (design * (stints.length / noise)[:, None]).astype(np.float32)
        surprise = stints.margin / noise - design @ self.mean[terms]
        shared = design @ self.covariance[terms]
        whiten = np.linalg.inv(np.linalg.cholesky(shared[:, terms] @ design.T + np.eye(len(stints))))
        learnt = whiten.astype(np.float32) @ shared
        return type(self)(self.mean + (whiten @ surprise) @ learnt, self.covariance - learnt.T @ learnt)


def _setting(games: Games, tired: Ints) -> Floats:
    """How much of each team's term, of home court and of fatigue goes into each game's margin."""
    home, away = games.teams.T
    teams = np.eye(len(TEAMS))
    return np.column_stack([teams[home] - teams[away], ~games.neutral, tired[home] - tired[away]])
