"""Works out what today's injury reports take from the teams in the games that are left."""

import datetime as dt

import numpy as np
import polars as pl

from hoopcast.forecasts.season.results import SeasonAbsence
from hoopcast.game.arrays import Floats
from hoopcast.rating.players.injuries import POINTS_THAT_MATTER, Availability, reports_between
from hoopcast.rating.players.rater import PlayerRater


def absences_ahead(
    day: dt.date, rater: PlayerRater, remaining: pl.DataFrame
) -> tuple[Floats, list[SeasonAbsence]]:
    """Give the change in the margin of each `remaining` game, and the absences that matter, largest first.

    A report covers its own game, and one who is out also misses those before the day on which he `returns`.
    """
    reports = reports_between(rater.known.injuries, day, day)
    latest = {report.team: report for report in sorted(reports.values(), key=lambda report: report.date)}
    current = [
        report
        for report in latest.values()
        if report.date == day or any((player["returns"] or day) > day for player in report.players)
    ]
    changes, absences = np.zeros(remaining.height), []
    if not current or (ratings := rater.on(day)) is None:
        return changes, []
    rated = {ratings.teams[place]: place for place in np.flatnonzero(ratings.well_known)}
    current = [report for report in current if report.team in rated]
    teams = np.array([rated[report.team] for report in current], int)
    sides = Availability.from_reports(ratings, teams, np.zeros(len(teams), np.bool_), current, reports)
    for player, cost in zip(sides.listed, sides.costs(), strict=True):
        report, career = current[player.side], ratings.careers[player.person]
        played_since = (
            ratings.last_played[teams[player.side]] >= report.date.toordinal() and not career["missed"]
        )
        is_missed = pl.col("date") == report.date
        if player.status == "out" and player.returns and not played_since:
            is_missed |= pl.col("date") < player.returns
        at_home, away = (
            remaining.select((pl.col("home_team", "away_team") == report.team) & is_missed).to_numpy().T
        )
        # The team's rating already reflects the games that he has lately missed.
        points = float(cost * career["attendance"])
        changes += points * away - points * at_home
        if (missed := int((at_home | away).sum())) and points >= POINTS_THAT_MATTER:
            name = ratings.people.names[player.person]
            absences.append(SeasonAbsence(report.team, name, player.status, missed, round(points, 2)))
    absences.sort(key=lambda each: -each.points * each.games)
    return changes, absences
