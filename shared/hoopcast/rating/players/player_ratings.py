"""Holds the player ratings of one day, and gives the margins that follow from them."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from hoopcast.game.arrays import Bools, Floats, Ints
from hoopcast.game.league import League
from hoopcast.rating.players import features
from hoopcast.rating.players.features import CAREER, NO_TEAM, Careers
from hoopcast.rating.players.identity import PlayerIndex, PlayerRef
from hoopcast.rating.players.plus_minus import PlusMinus
from hoopcast.rating.players.rotation import BENCH, UNKNOWN, Rotation
from hoopcast.rating.players.settings import SETTINGS, PlayerSettings
from hoopcast.rating.players.slates import Slate
from hoopcast.tables.on_court import FIVE

_BEFORE_THE_NEW_SEASON_IS_SEEN = 0.8
_OFFSEASONS_KEPT = 2
_ENOUGH_COVERAGE = 0.75


@dataclass(frozen=True, eq=False)
class PlayerRatings:
    day: dt.date
    league: League
    teams: tuple[str, ...]  # the league's, and then any others in the order that they first played
    people: PlayerIndex
    careers: Careers
    values: PlusMinus
    rotation: Rotation
    # For each team: the ordinal of its last game's day, whether it was a playoff game, and the share of its
    # recent games that had stints.
    last_played: Ints
    in_playoffs: Bools
    coverage: Floats

    @classmethod
    def blank(cls, league: League) -> Self:
        """Return the ratings before any game, which are dated `date.min`."""
        nobody = features.with_newcomers(np.zeros(0, CAREER), 1)
        values = PlusMinus.blank(SETTINGS[league], 0)
        of_teams = np.zeros(0, np.int64), np.zeros(0, np.bool_), np.zeros(0)
        empty = cls(dt.date.min, league, (), PlayerIndex(), nobody, values, Rotation(), *of_teams)
        return empty.with_teams(sorted(league.teams.codes))

    @property
    def is_blank(self) -> bool:
        return self.day == dt.date.min

    @property
    def settings(self) -> PlayerSettings:
        return self.values.settings

    def with_teams(self, codes: Iterable[str]) -> Self:
        """Make room for any new teams, whose players are not `well_known` until they have been seen."""
        teams = tuple(dict.fromkeys([*self.teams, *codes]))
        if not (added := len(teams) - len(self.teams)):
            return self
        return replace(
            self,
            teams=teams,
            values=self.values.with_teams(len(teams)),
            last_played=np.pad(self.last_played, (0, added)),
            in_playoffs=np.pad(self.in_playoffs, (0, added)),
            coverage=np.pad(self.coverage, (0, added)),
        )

    @property
    def well_known(self) -> Bools:
        """Tell for each team whether enough of its recent plays are known to rate it by its players."""
        lately = self.careers["team"][self.careers["seasons_idle"] <= 1]
        return (self.coverage >= _ENOUGH_COVERAGE) & np.isin(np.arange(len(self.teams)), lately)

    @property
    def lists_anyone(self) -> bool:
        """Tell whether any team's players are known well and lately enough for `table` to be shown."""
        remembered = self.careers["team"][self.careers["seasons_idle"] <= _OFFSEASONS_KEPT]
        return bool((self.coverage[remembered[remembered != NO_TEAM]] >= _ENOUGH_COVERAGE).any())

    def table(self) -> pl.DataFrame:
        """List those who have played in their team's latest season, best first, with `minutes`.

        `rating` is in points for each game of regulation length, against the average player on the floor.
        """
        team, idle = self.careers["team"], self.careers["seasons_idle"]
        listed = (team != NO_TEAM) & ((idle == 0) | ~np.isin(team, self._teams_seen_this_season))
        minutes = features.per_game(self.careers, "recent", "minutes")
        weights = minutes * self.careers["attendance"] * listed
        rating, sd = self.values.against_average(self._box_features, weights / weights.sum())
        table = {"name": self.people.names, "team": np.take(self.teams, team), "rating": rating, "sd": sd}
        return (
            pl.DataFrame(table | {"minutes": minutes.astype(float)})
            .filter(listed)
            .sort("rating", descending=True)
        )

    def margins(self, slate: Slate) -> Floats:
        """Give the home side's edge in each game of a slate, whose appearances are any starters.

        It is NaN where either team is not `well_known`, or has not been seen since the summer and has no
        starters to show who has come and gone.
        """
        games, (resolved, starts) = slate.games, self.with_starters(slate)
        sides = resolved.strengths(resolved.minutes(games.teams.ravel(), starts), games.playoffs.repeat(2))
        margins = sides[::2] - sides[1::2]
        margins += self._margin_share(games.playoffs) * self.values.context_margin(games, self._tired)
        seen = np.isin(games.teams, self._teams_seen_this_season)
        margins *= np.where(seen.all(axis=1), 1, _BEFORE_THE_NEW_SEASON_IS_SEEN)
        rated = self.well_known[games.teams] & (seen | starts.any(axis=1).reshape(seen.shape))
        return np.where(rated.all(axis=1), margins, np.nan)

    def with_starters(self, slate: Slate) -> tuple[Self, Bools]:
        """Add any newcomers among a slate's starters, and mark who starts in a row for each side."""
        resolved, who = self._with_appearances(slate)
        return resolved, resolved._by_side(slate, who, slate.appearances.starter) > 0

    def predict_to(self, day: dt.date) -> Self:
        offseasons = self.league.calendar.offseasons_between(self.day, day)
        values = self.values.predict_ahead((day - self.day).days, offseasons)
        predicted = replace(self, day=day, values=values)
        if not offseasons:
            return predicted
        rested = features.after_offseasons(self.careers, offseasons)
        kept = (rested["seasons_idle"] <= _OFFSEASONS_KEPT) | (rested["team"] != NO_TEAM)
        return replace(
            predicted,
            people=self.people.only(kept),
            careers=rested[kept],
            values=predicted.values.only(kept),
            coverage=self.coverage * self.settings.coverage_after_a_lost_season ** (offseasons - 1),
        )

    def after(self, slate: Slate) -> Self:
        """Take in today's results. Those of its games that have appearances must have stints."""
        teams, rebuilt = slate.games.teams, slate.games.rebuilt[:, None]
        last_played, in_playoffs = self.last_played.copy(), self.in_playoffs.copy()
        last_played[teams] = self.day.toordinal()
        in_playoffs[teams] = slate.games.playoffs[:, None]
        coverage, kept = self.coverage.copy(), self.settings.coverage_kept
        coverage[teams] = kept * coverage[teams] + (1 - kept) * rebuilt
        learnt = self._after_stints(slate) if rebuilt.any() else self
        return replace(learnt, last_played=last_played, in_playoffs=in_playoffs, coverage=coverage)

    def _after_stints(self, slate: Slate) -> Self:
        resolved, who = self._with_appearances(slate)
        values = self.values.with_newcomers(len(resolved.careers))
        starts = resolved._by_side(slate, who, slate.appearances.starter) > 0
        minutes = resolved._by_side(slate, who, slate.appearances.minutes)
        rotation, watched = self.rotation, minutes.any(axis=1)
        for known in np.zeros_like(starts[watched]), starts[watched]:  # without the starters, and with
            side, person, role = resolved._candidates(slate.games.teams.ravel()[watched], known)
            rotation = rotation.after(resolved.careers[person], role, minutes[watched][side, person])
        return replace(
            resolved,
            careers=features.after_games(resolved.careers, slate, who),
            values=values.after(
                slate.stints,
                slate.games,
                self._tired,
                who,
                features.box_features(resolved.careers[who], self.settings),
            ),
            rotation=rotation,
        )

    @property
    def _teams_seen_this_season(self) -> Ints:
        return np.extract(self.careers["seasons_idle"] == 0, self.careers["team"])

    @property
    def _tired(self) -> Ints:
        return np.where(self.last_played == self.day.toordinal() - 1, 1, 0)

    def _with_appearances(self, slate: Slate) -> tuple[Self, Ints]:
        """Add a career for each newcomer, and return the player of each appearance too."""
        seen, teams = slate.appearances, slate.games.teams.ravel()[slate.sides]
        refs = map(PlayerRef, seen.provider, seen.player.tolist(), seen.name, teams.tolist())
        people, who = self.people.resolve(list(refs), self.careers["team"])
        resolved = replace(
            self, people=people, careers=features.with_newcomers(self.careers, len(people.names))
        )
        return resolved.opening_playoffs(slate.games.teams[slate.games.playoffs].ravel()), who

    def opening_playoffs(self, teams: Ints) -> Self:
        """Expect back those who were rested by any of `teams` that has yet to play a playoff game."""
        if not (opening := teams[~self.in_playoffs[teams]]).size:
            return self
        return replace(self, careers=features.without_rest_days(self.careers, opening))

    def _by_side(self, slate: Slate, who: Ints, amounts: Floats | Bools) -> Floats:
        """Lay `amounts` out with a row for each side of each game and a column for each player."""
        table = np.zeros((slate.games.teams.size, len(self.careers)))
        table[slate.sides, who] = amounts
        return table

    def _candidates(self, teams: Ints, starts: Bools) -> tuple[Ints, Ints, Ints]:
        """List each side, player and role that might play: starters, and the team's last seen."""
        side, person = np.nonzero(starts | (self.careers["team"] == teams[:, None]))
        return side, person, np.where(starts.sum(axis=1)[side], BENCH + starts[side, person], UNKNOWN)

    def minutes(self, teams: Ints, starts: Bools) -> Floats:
        """Predict the minutes of each player, in a row for each of `teams`."""
        side, person, role = self._candidates(teams, starts)
        minutes = np.zeros(starts.shape)
        minutes[side, person] = self.rotation.minutes(self.careers[person], role)
        return minutes

    def strengths(self, minutes: Floats, playoffs: Bools) -> Floats:
        """Give the points that each row of minutes is worth. Only their differences mean anything."""
        weights = minutes**self.settings.share_power
        shares = FIVE * weights / weights.sum(axis=1, keepdims=True).clip(1)
        value = shares @ self.values.player_values(self._box_features)
        fitness = self.settings.points_a_fit_minute * minutes.sum(axis=1)
        points: Floats = self._margin_share(playoffs) * value + fitness
        return points

    def _margin_share(self, playoffs: Bools) -> Floats:
        return np.where(playoffs, self.settings.playoff_share, self.settings.regular_share)

    @cached_property
    def _box_features(self) -> Floats:
        return features.box_features(self.careers, self.settings)
