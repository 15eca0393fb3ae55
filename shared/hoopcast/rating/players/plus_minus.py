"""Estimates adjusted plus-minus, in points for each game's length, by a Kalman filter on stints' margins.

A player's value is a weighted sum of his box-score features, plus a term of his own for what they miss. The
filter follows those weights and terms, each team's form, home court, fatigue, and how far leaders coast.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Self

import numpy as np

from hoopcast.game.arrays import Bools, Floats, Ints
from hoopcast.rating.kalman import KalmanState, Term
from hoopcast.rating.players.features import BOX_FEATURES
from hoopcast.rating.players.settings import PlayerSettings
from hoopcast.rating.players.slates import Games, Stints
from hoopcast.tables.on_court import FIVE

_SHORTEST_STINT = 0.002  # in games: one of a second can still hold three free throws
_STINTS_AT_ONCE = 100  # any number gives the same result, and about this many is quickest

_LEAD = Term(0.0, 0.1)  # each point of it
_SIGNS = np.repeat([1.0, -1.0], FIVE)


@cache
def _terms(settings: PlayerSettings, teams: int) -> Floats:
    """List the shared terms, which end with the features' weights, and then that of any one player."""
    weights = [Term(0.0, settings.weight_variance)] * BOX_FEATURES
    context = [*[settings.team_form] * teams, settings.home_court, settings.back_to_back]
    return np.array([*context, _LEAD, *weights, settings.own_term])


@dataclass(frozen=True)
class PlusMinus(KalmanState):
    """The state holds the shared terms, then one for each player. Single precision halves a long walk."""

    settings: PlayerSettings
    teams: int

    @classmethod
    def blank(cls, settings: PlayerSettings, teams: int) -> Self:
        terms = _terms(settings, teams)
        return cls(terms[:, 0], np.diag(terms[:, 1]).astype(np.float32), settings, teams)

    @property
    def _shared(self) -> int:
        return len(_terms(self.settings, self.teams)) - 1

    def player_values(self, box_features: Floats) -> Floats:
        """Value every player from his features. Any newcomers come last."""
        values = box_features @ self.mean[self._shared - BOX_FEATURES : self._shared]
        values[: len(self.mean) - self._shared] += self.mean[self._shared :]
        return values

    def context_margin(self, games: Games, tired: Ints) -> Floats:
        """Give the part of each game's margin that is no player's doing."""
        context = _context(games, tired)
        return context @ self.mean[: context.shape[1]]

    def against_average(self, box_features: Floats, shares: Floats) -> tuple[Floats, Floats]:
        """Give each player's value minus the mean that `shares` weigh, and its deviation."""
        terms = np.hstack([box_features, np.eye(len(box_features))])
        terms -= shares @ terms
        theirs = slice(self._shared - BOX_FEATURES, None)
        variance = (terms @ self.covariance[theirs, theirs] * terms).sum(axis=1)
        return terms @ self.mean[theirs], np.sqrt(variance)

    def predict_ahead(self, days: int, offseasons: int) -> Self:
        rows = np.arange(len(self.mean)).clip(max=self._shared)
        return self.predict(_terms(self.settings, self.teams)[rows], days, offseasons)

    def only(self, people: Bools) -> Self:
        kept = np.concatenate([np.ones(self._shared, np.bool_), people])
        return replace(self, mean=self.mean[kept], covariance=self.covariance[np.ix_(kept, kept)])

    def with_newcomers(self, people: int) -> Self:
        return self._inserted(len(self.mean), self._shared + people - len(self.mean), self.settings.own_term)

    def with_teams(self, teams: int) -> Self:
        return replace(self._inserted(self.teams, teams - self.teams, self.settings.team_form), teams=teams)

    def _inserted(self, place: int, count: int, term: Term) -> Self:
        if not count:
            return self
        size, new = len(self.mean) + count, range(place, place + count)
        covariance = np.zeros((size, size), self.covariance.dtype)
        parts = (slice(place), slice(place)), (slice(place + count, None), slice(place, None))
        for (rows, old_rows), (columns, old_columns) in product(parts, parts):  # quicker than `np.insert`
            covariance[rows, columns] = self.covariance[old_rows, old_columns]
        covariance[new, new] = term.variance
        return replace(self, mean=np.insert(self.mean, [place] * count, term.usual), covariance=covariance)

    def after(self, stints: Stints, games: Games, tired: Ints, who: Ints, box_features: Floats) -> Self:
        """Take in one day's stints. `who` and `box_features` have a row for each appearance."""
        values, context = self, _context(games, tired)
        for first in range(0, len(stints), _STINTS_AT_ONCE):
            some = stints[first : first + _STINTS_AT_ONCE]
            design = np.zeros((len(some), len(self.mean)))
            design[:, : self._shared] = np.column_stack(
                [context[some.game], some.lead, _SIGNS @ box_features[some.on_the_floor]]
            )
            np.add.at(design, (np.arange(len(some))[:, None], self._shared + who[some.on_the_floor]), _SIGNS)
            noise = np.sqrt(self.settings.game_variance * some.length.clip(_SHORTEST_STINT))
            design *= (some.length / noise)[:, None]
            values = values.update(design, some.margin / noise - design @ values.mean)
        return values


def _context(games: Games, tired: Ints) -> Floats:
    """Weigh each team's term, home court and fatigue in each game's margin."""
    home, away = games.teams.T
    teams = np.eye(len(tired))
    return np.column_stack([teams[home] - teams[away], ~games.neutral, tired[home] - tired[away]])
