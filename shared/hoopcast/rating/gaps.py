"""Finds the stretches of games that the history lacks, and tells them from the league's own breaks.

A rating is as old as its oldest gap, however recent its last game is.
"""

import datetime as dt
from collections.abc import Set
from typing import NamedTuple

import numpy as np
import polars as pl

from hoopcast.game.league import NBA, WNBA, League
from hoopcast.rating.rated_games import counted
from hoopcast.rating.team_ratings import shipped_days

_STALE_AFTER_DAYS = 14

_LONGEST_ALL_STAR_BREAK, _LONGEST_PLAYOFF_BREAK = 7, 9  # in days from one game to the next

_MonthDay = tuple[int, int]


class _Breaks(NamedTuple):
    """This says when a league does not play: the NBA since 1996, and the WNBA since 2010."""

    usual: int  # the most days from one game to the next
    all_star_month: int
    offseason_days: int  # at least
    earliest_end: _MonthDay  # of a recent regular season
    earliest_finals: _MonthDay
    latest_opening: _MonthDay  # of a recent season
    old_openings: tuple[_MonthDay, _MonthDay]  # the earliest and the latest
    resumptions: str  # the days on which play went on after a long stoppage
    # Once a whole season has followed a gap, the ratings owe next to nothing to the games that it lacks.
    games_to_outlive_a_gap: int


_BREAKS = {
    NBA: _Breaks(
        usual=3,
        all_star_month=2,
        offseason_days=120,
        earliest_end=(4, 9),
        earliest_finals=(6, 1),
        latest_opening=(10, 25),
        old_openings=((9, 1), (11, 2)),
        # The lockouts, the pandemic's two stoppages and its All-Star break.
        resumptions="1999-02-05 2011-12-25 2020-07-30 2020-12-22 2021-03-10",
        games_to_outlive_a_gap=1230,
    ),
    WNBA: _Breaks(
        usual=4,
        all_star_month=7,
        offseason_days=190,
        earliest_end=(9, 7),
        earliest_finals=(9, 12),
        latest_opening=(5, 20),
        old_openings=((5, 1), (6, 6)),
        # The pandemic, the Olympic Games and the World Cup of 2026.
        resumptions="2012-08-16 2016-08-26 2020-07-25 2021-08-12 2021-08-15 2024-08-15 2026-09-17",
        games_to_outlive_a_gap=204,
    ),
}


class Gap(NamedTuple):
    """Games are missing between two days that have some."""

    last_before: dt.date
    first_after: dt.date

    def days_of_play(self, league: League) -> int:
        """Give the gap's length in days, without its off-seasons."""
        resting = _BREAKS[league].offseason_days * league.calendar.offseasons_between(*self)
        return (self.first_after - self.last_before).days - resting


def gaps_in(games: pl.DataFrame, checked: Set[dt.date], league: League) -> list[Gap]:
    """Return the gaps among the finished `games`, oldest first. A `checked` day is known to lack nothing.

    A day on which shipped ratings end counts as a day with games, and closes the gap that leads up to it.
    """
    shipped = pl.DataFrame({"date": shipped_days(league), "postseason": False})
    played = counted(games, league).select("date", postseason=pl.col("stage").is_in(["play_in", "playoffs"]))
    days = pl.concat([played, shipped]).group_by("date").agg(pl.col("postseason").any()).sort("date")
    breaks = days.select(pl.col("date").shift().alias("before"), "date", "postseason").filter(
        (pl.col("date") - pl.col("before")).dt.total_days() > _BREAKS[league].usual
    )
    return [
        Gap(before, after)
        for before, after, postseason in breaks.iter_rows()
        if after not in shipped_days(league)
        and not _is_scheduled_break(before, after, postseason, league)
        and not all(before + dt.timedelta(days) in checked for days in range(1, (after - before).days))
    ]


def complete_until(
    last_games: pl.Series, games: pl.DataFrame, checked: Set[dt.date], league: League
) -> pl.Series:
    """For ratings that end with each of `last_games`, return the last day before their oldest gap.

    Without a gap that is the last game's own day. No later game has a bearing on the answer.
    """
    last, played = last_games.to_numpy(), counted(games, league)["date"].to_numpy()
    shipped = np.array(shipped_days(league), "datetime64[D]")[:, np.newaxis]
    until, games_taken_in = last.copy(), np.searchsorted(played, last, "right")
    for before, after in np.array(gaps_in(games, checked, league), "datetime64[D]")[::-1]:
        games_since = games_taken_in - np.searchsorted(played, after)
        in_the_shipped = ((after <= shipped) & (shipped <= last)).any(axis=0)
        outlived = games_since >= _BREAKS[league].games_to_outlive_a_gap
        until[(after <= last) & ~outlived & ~in_the_shipped] = before
    return pl.Series(last_games.name, until, pl.Date)


def is_stale(until: dt.date, day: dt.date, league: League) -> bool:
    """Tell whether ratings that are complete `until` one day lack weeks of play on another."""
    opening = _next_opening(until, _BREAKS[league].earliest_finals, league)
    return (day - until).days > _STALE_AFTER_DAYS and not (opening and day <= opening)


def filling_advice(until: dt.date, day: dt.date, league: League) -> str:
    """Say how to add the games between two days."""
    # A history that is complete up to the Finals lacks nothing of that season.
    lacking = _next_opening(until, _BREAKS[league].earliest_finals, league) or until
    first, last = map(league.calendar.season_of, (lacking, day))
    seasons = ":".join(dict.fromkeys([min(first, last), last]))
    return f"Add any later ones with `hoopcast history pull {seasons}{league.option}`."


def _next_opening(day: dt.date, season_over: _MonthDay, league: League) -> dt.date | None:
    """Give the day by which the next season opens, if `day` is between `season_over` and that."""
    opening = _BREAKS[league].latest_opening
    year = day.year + ((day.month, day.day) > opening)
    return dt.date(year, *opening) if day >= dt.date(year - (season_over > opening), *season_over) else None


def _is_scheduled_break(before: dt.date, after: dt.date, postseason: bool, league: League) -> bool:
    """Tell whether the league's calendar explains why no game lies between two days."""
    breaks = _BREAKS[league]
    if after.isoformat() in breaks.resumptions:
        return True
    if not league.calendar.offseasons_between(before, after):
        all_star = _LONGEST_ALL_STAR_BREAK * (before.month == breaks.all_star_month)
        return (after - before).days <= (_LONGEST_PLAYOFF_BREAK if postseason else all_star)
    if after < shipped_days(league)[0]:
        # Old seasons are imported one by one, and each that is seen from its opening is a fresh start.
        return breaks.old_openings[0] <= (after.month, after.day) <= breaks.old_openings[1]
    # A history of regular seasons alone is whole enough, so the playoffs need not be there.
    opening = _next_opening(before, breaks.earliest_end, league)
    return opening is not None and after <= opening
