"""Applies injury reports to a forecast. They change the minutes to expect, and never a rating."""

import datetime as dt
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from hoopcast.game.arrays import Bools, Floats, Ints
from hoopcast.game.prior import InjuryStatus
from hoopcast.rating.players import features
from hoopcast.rating.players.identity import match_names
from hoopcast.rating.players.player_ratings import PlayerRatings
from hoopcast.rating.players.slates import Slate
from hoopcast.tables.injuries import INJURIES, LONGEST_WAIT, last_before_tip_off
from hoopcast.tables.stints import SIDES

# The share of his minutes that a listed player is given. ESPN's "day-to-day" is taken for "questionable".
PLAYS: Mapping[InjuryStatus, float] = {
    "out": 0.0,
    "doubtful": 0.05,
    "questionable": 0.55,
    "day_to_day": 0.55,
    "probable": 0.93,
    "available": 0.97,
}
POINTS_THAT_MATTER = 0.5

_REGULAR_MINUTES = 15

_ABSENCE = pl.Struct({"name": pl.String, "side": pl.String, "status": pl.String, "margin_change": pl.Float64})
EFFECT = pl.Struct(  # the fields of `InjuryEffect`
    {
        "margin_change": pl.Float64,
        "reported_at": INJURIES["reported_at"],
        "absences": pl.List(_ABSENCE),
        "unmatched": pl.List(pl.String),
    }
)


class Report(NamedTuple):
    """A report is one team's list for one game, as a row of `INJURIES`."""

    date: dt.date
    team: str
    reported_at: dt.datetime
    tip_off: dt.datetime
    complete: bool
    players: list[dict[str, Any]]

    @property
    def names(self) -> list[str]:
        return [player["name"] for player in self.players]


Reports = Mapping[tuple[int, str], Report]  # by the ordinal of the game's day, and the team
_NO_REPORTS: Reports = {}


class Listed(NamedTuple):
    """This is one name on a report, once it is matched to a rated player."""

    side: int
    person: int
    status: InjuryStatus
    returns: dt.date | None


def reports_between(injuries: pl.DataFrame, first: dt.date, last: dt.date) -> Reports:
    """Pick the reports that count for the games of these days, and for the games just before."""
    rows = last_before_tip_off(injuries.filter(pl.col("date").is_between(first - LONGEST_WAIT, last)))
    return {(report.date.toordinal(), report.team): report for report in map(Report._make, rows.iter_rows())}


@dataclass(frozen=True)
class Availability:
    """Availability is the minutes to expect, with a row for each side and a column for each player."""

    ratings: PlayerRatings
    playoffs: Bools  # of each side
    unreported: Floats  # from earlier games alone
    fit: Floats  # had no regular missed a game
    expected: Floats
    listed: list[Listed]
    unmatched: list[list[str]]  # of each side

    @classmethod
    def from_reports(
        cls,
        ratings: PlayerRatings,
        teams: Ints,
        playoffs: Bools,
        tonight: Sequence[Report | None],
        reports: Reports,
        starts: Bools | None = None,
    ) -> Self:
        """Apply each side's report for `tonight`. A player who `starts` plays, whatever it says."""
        careers, names = ratings.careers, ratings.people.names
        starts = np.zeros((len(teams), len(careers)), np.bool_) if starts is None else starts
        regular = features.per_game(careers, "recent", "minutes") >= _REGULAR_MINUTES
        missing = regular & ((careers["missed"] > 0) | (careers["seasons_idle"] > 0))
        unreported = ratings.minutes(teams, starts)
        fit = replace(ratings, careers=features.as_if_present(careers, missing)).minutes(teams, starts)
        expected, listed, unmatched = unreported.copy(), [], [list[str]() for _ in teams]
        for side, (team, report) in enumerate(zip(teams, tonight, strict=True)):
            if report is None:
                continue
            roster = {person: names[person] for person in np.flatnonzero(careers["team"] == team).tolist()}
            matches = match_names(report.names, roster, names)
            if report.complete:
                before = reports.get((ratings.last_played[team], report.team))
                back = list(_cleared(ratings, roster, before) - matches.in_doubt)
                expected[side, back] = fit[side, back]
            for player in report.players:
                if (person := matches.people.get(player["name"])) is None:
                    unmatched[side].append(player["name"])
                elif not starts[side, person]:
                    expected[side, person] = fit[side, person] * PLAYS[player["status"]]
                    listed.append(Listed(side, person, player["status"], player["returns"]))
        return cls(ratings, playoffs, unreported, fit, expected, listed, unmatched)

    def gains(self, minutes: Floats) -> Floats:
        """Give the points by which each side is better with the `expected` minutes than with these."""
        with_expected, with_others = (
            self.ratings.strengths(each, self.playoffs) for each in (self.expected, minutes)
        )
        return with_expected - with_others

    def costs(self) -> Floats:
        """Give the points that each `listed` player's side loses, against his being fit."""
        sides, people = np.array([each[:2] for each in self.listed], int).reshape(-1, 2).T
        with_him = self.expected[sides]
        with_him[np.arange(len(sides)), people] = self.fit[sides, people]
        strengths = self.ratings.strengths
        return strengths(with_him, self.playoffs[sides]) - strengths(self.expected, self.playoffs)[sides]


def _cleared(ratings: PlayerRatings, roster: Mapping[int, str], before: Report | None) -> set[int]:
    """Choose those who are back if tonight's report does not list them.

    One who missed the last game without being on its report has left the team or the rotation.
    """
    if before and before.complete:
        return set(match_names(before.names, roster, ratings.people.names).people.values())
    return {person for person in roster if ratings.careers["seasons_idle"][person] == 0}


def _tonight(ratings: PlayerRatings, teams: Ints, reports: Reports) -> list[Report | None]:
    """Find each team's report for today. It is of no use for a team whose players are not known."""
    today, known = ratings.day.toordinal(), ratings.well_known
    return [reports.get((today, ratings.teams[team])) if known[team] else None for team in teams]


def injury_effects(ratings: PlayerRatings, slate: Slate, reports: Reports) -> Iterator[dict[str, Any] | None]:
    """Give each game of a slate its `EFFECT`, or None if neither team has a report."""
    teams = slate.games.teams.ravel()
    if not reports or not any(tonight := _tonight(ratings, teams, reports)):
        yield from [None] * len(slate.games.teams)
        return
    ratings, starts = ratings.with_starters(slate)
    playoffs = slate.games.playoffs.repeat(2)
    sides = Availability.from_reports(ratings, teams, playoffs, tonight, reports, starts)
    gains = sides.gains(sides.unreported)
    # A star who does not start is given no minutes, so his absence would seem to cost nothing.
    if starts.any():
        sides = Availability.from_reports(ratings, teams, playoffs, tonight, reports)
    costliest = sorted(zip(sides.costs().tolist(), sides.listed, strict=True), key=lambda each: -each[0])
    for home in range(0, len(teams), 2):
        away = home + 1
        absences = [
            {
                "name": ratings.people.names[player.person],
                "side": SIDES[player.side - home],
                "status": player.status,
                "margin_change": round(cost if player.side == away else -cost, 2),
            }
            for cost, player in costliest
            if player.side in (home, away)
            and cost >= POINTS_THAT_MATTER
            and not starts[player.side, player.person]
        ]
        times = [report.reported_at for report in tonight[home : away + 1] if report]
        effect = {
            "margin_change": round(gains[home] - gains[away], 3),
            "reported_at": max(times, default=None),
            "absences": absences,
            "unmatched": sides.unmatched[home] + sides.unmatched[away],
        }
        yield effect if times else None


def absence_cost(
    ratings: PlayerRatings,
    home: str,
    away: str,
    names: Collection[str],
    playoffs: bool = False,
    reports: Reports = _NO_REPORTS,
) -> float:
    """Give the change in the home team's margin if these players sit out, beyond what `reports` expect."""
    ratings = ratings.with_teams([home, away])
    teams = np.array([ratings.teams.index(home), ratings.teams.index(away)])
    ratings = ratings.opening_playoffs(teams) if playoffs else ratings
    sides = Availability.from_reports(
        ratings, teams, np.full(2, playoffs), _tonight(ratings, teams, reports), reports
    )
    theirs, without = np.flatnonzero(np.isin(ratings.careers["team"], teams)), sides.expected.copy()
    without[:, [ratings.people.find(name, theirs) for name in names]] = 0
    home_loss, away_loss = sides.gains(without)
    return float(away_loss - home_loss)
