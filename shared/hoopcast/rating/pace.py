"""Gives our expected total, which is the possessions to expect times the points that each brings.

Pace and efficiency are each a sum of four terms: the league's, the two teams' and one for the playoffs.
After each day every term moves a little towards what was seen. An old game with no such ratings
gets the mean total of its era.
"""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
import numpy as np
import polars as pl

from hoopcast.game.arrays import Floats
from hoopcast.game.league import NBA, WNBA, League
from hoopcast.game.prior import HIGHEST_TOTAL, LOWEST_TOTAL
from hoopcast.rating.rated_games import (
    counted,
    dates_and_teams,
    places_in,
    rows_by_day,
    shipped_files,
    states_before,
    teams_in,
)
from hoopcast.tables.game_tables import GameTables

SHIPPED_PACE = Path(__file__).with_name("pace.json")

_LEAGUE, _PLAYOFFS = -2, -1  # their places in the terms, after the teams'

# For possessions in a game with no overtime, and for a team's points in 100 possessions.
_Pair = tuple[float, float]

# The mean of both teams' points in each regular season, by the year in which it began. Each list stops when
# scoring reached the level that the shipped projection assumes of a game with no expected total.
_NBA_FROM_1996 = (194, 191, 183, 195, 190, 191, 190, 187, 194, 194)
_NBA_FROM_2006 = (197, 200, 200, 201, 199, 193, 196, 202, 200, 205, 211)
_MEAN_TOTALS = {
    NBA: dict(enumerate(_NBA_FROM_1996 + _NBA_FROM_2006, start=1996)),
    WNBA: dict(enumerate((161, 155, 155, 151, 154), start=2010)),
}


class _Term(NamedTuple):
    first_guess: _Pair
    gain: _Pair  # the share of a surprise that is taken in
    daily_carryover: _Pair = (1, 1)
    offseason_carryover: _Pair = (1, 1)


class _Settings(NamedTuple):
    team: _Term
    league: _Term
    playoffs: _Term
    opening_night: _Pair  # how a season's start differs from the end of the last
    games_to_settle: int  # until then a season's surprises count for up to double
    usual_threes: float
    # In a short season the teams take in much of a change in the whole league, which a summer must not undo.
    recentres: bool = False


_SETTINGS = {
    NBA: _Settings(
        team=_Term((0, 0), (0.08, 0.03), (0.997, 0.995), (0.6, 0.85)),
        league=_Term((95, 108), (0.002, 0.004)),
        playoffs=_Term((-3, -1), (0.02, 0.004)),
        opening_night=(1.5, -3.9),  # fast and rusty
        games_to_settle=200,
        usual_threes=0.357,
    ),
    WNBA: _Settings(
        team=_Term((0, 0), (0.08, 0.05), (0.997, 0.995), (0.6, 0.7)),
        league=_Term((79, 99), (0.004, 0.004)),
        playoffs=_Term((-1, 0), (0.02, 0.004)),
        opening_night=(0, -3),
        games_to_settle=40,
        usual_threes=0.34,
        recentres=True,
    ),
}
_GAMES_TO_TRUST = 100
_WITH_OVERTIME = 1.01
_LUCK_IN_THREES = 0.4


@cache
def _terms(league: League, teams: int) -> Floats:
    """Give each field of `_Term` as an array, with a row for each term."""
    settings = _SETTINGS[league]
    return np.array([settings.team] * teams + [settings.league, settings.playoffs], float).transpose(1, 0, 2)


@dataclass(frozen=True)
class PaceRatings:
    """These are the terms of pace and efficiency, as the games up to `day` left it."""

    day: dt.date
    league: League
    teams: Sequence[str]
    terms: Floats
    games: int = 0
    games_this_season: int = 0

    def with_teams(self, teams: Iterable[str]) -> Self:
        """Add those of `teams` that are not yet rated, each as an average one."""
        everyone = sorted({*self.teams, *teams})
        if len(everyone) == len(self.teams):
            return self
        terms = np.zeros((len(everyone) + 2, 2))
        terms[[*map(everyone.index, self.teams), _LEAGUE, _PLAYOFFS]] = self.terms
        return replace(self, teams=everyone, terms=terms)

    def predict_to(self, day: dt.date) -> Self:
        offseasons = self.league.calendar.offseasons_between(self.day, day)
        if not offseasons:
            return self
        *_, carryover = _terms(self.league, len(self.teams))
        terms = self.terms.copy()
        if _SETTINGS[self.league].recentres:
            rated = np.flatnonzero(terms[:_LEAGUE].any(axis=1))
            shared = terms[rated].sum(axis=0) / max(len(rated), 1)
            terms[rated] -= shared
            terms[_LEAGUE] += 2 * shared
        terms *= carryover**offseasons
        terms[_LEAGUE] += _SETTINGS[self.league].opening_night
        return replace(self, terms=terms, games_this_season=0)

    def after(self, day: dt.date, match_ups: Floats, paces: Floats, points: Floats) -> Self:
        """Take in one day's games. One of unknown pace is taken to have had the pace expected."""
        expected = match_ups @ self.terms
        paces = np.where(np.isnan(paces), expected[:, 0], paces)
        surprise = np.array([paces, 100 * points / paces]).T - expected
        _, gain, carryover, _ = _terms(self.league, len(self.teams))
        gain = gain * (1 + np.exp(-self.games_this_season / _SETTINGS[self.league].games_to_settle))
        gain[_LEAGUE] += 1 / (self.games + _GAMES_TO_TRUST / 4)  # to leave the first guess quickly
        terms = self.terms * carryover + gain * (match_ups.T @ surprise)
        return type(self)(
            day, self.league, self.teams, terms, self.games + len(paces), self.games_this_season + len(paces)
        )

    def to_json(self) -> bytes:
        saved = {name: value for name, value in vars(self).items() if name != "league"}
        return msgspec.json.encode(saved | {"terms": self.terms.round(4).tolist()})


@cache
def shipped_pace(league: League) -> list[PaceRatings]:
    """Return the ratings in the package, oldest first."""
    return [
        PaceRatings(
            **saved | {"day": dt.date.fromisoformat(saved["day"]), "terms": np.array(saved["terms"])},
            league=league,
        )
        for saved in (msgspec.json.decode(path.read_bytes()) for path in shipped_files(SHIPPED_PACE, league))
    ]


def expected_totals(games: pl.DataFrame, known: GameTables) -> pl.DataFrame:
    """Give each game's `pace`, `efficiency` and `total`, and the date of the `last_game` taken in.

    All are null for a game with no date, with a team from outside the league, or with too few before it.
    """
    league = known.league
    results, shipped = counted(known.games, league), shipped_pace(league)
    dates, everyone = dates_and_teams(games, [*shipped[-1].teams, *teams_in(results)], league)
    days = dates.drop_nulls().unique().sort().to_list()
    latest = {
        day: ratings.predict_to(day).with_teams(everyone)
        for day, ratings in states_before(days, results, shipped, partial(day_by_day, known))
        if ratings.games >= _GAMES_TO_TRUST
    }
    found, unknown = [latest.get(day) for day in dates], np.full((len(everyone) + 2, 2), np.nan)
    terms = np.array([ratings.terms if ratings else unknown for ratings in found]).reshape(-1, *unknown.shape)
    pace, efficiency = np.einsum("gt,gtk->kg", _match_ups(games, everyone), terms)
    total = (2 * pace * efficiency / 100 * _WITH_OVERTIME).clip(LOWEST_TOTAL, HIGHEST_TOTAL)
    expected = pl.DataFrame({"pace": pace, "efficiency": efficiency, "total": total}, nan_to_null=True)
    last_game = pl.Series([ratings and ratings.day for ratings in found], dtype=pl.Date)
    return expected.select(pl.all().round(2), last_game=last_game)


def day_by_day(
    known: GameTables, results: pl.DataFrame, ratings: PaceRatings | None = None
) -> Iterator[PaceRatings]:
    """Yield the terms after each day of `results`, which are `counted` games later than `ratings`."""
    if results.is_empty():
        return
    ratings = ratings or PaceRatings(results["date"][0], known.league, [], _terms(known.league, 0)[0])
    ratings = ratings.with_teams(teams_in(results))
    match_ups, (paces, points) = _match_ups(results, ratings.teams), _observed(results, known)
    days = results["date"].unique(maintain_order=True)
    for day, games in zip(days, rows_by_day(results, days), strict=True):
        ratings = ratings.predict_to(day).after(day, match_ups[games], paces[games], points[games])
        yield ratings


def _observed(results: pl.DataFrame, known: GameTables) -> Floats:
    """Return a row of paces, NaN with no box score, and one of points without overtime or luck."""
    minutes = known.league.clock.regulation // 60
    possessions = pl.col("fga") + 0.44 * pl.col("fta") - pl.col("oreb") + pl.col("tov")
    luck = _LUCK_IN_THREES * 3 * (pl.col("fg3m") - _SETTINGS[known.league].usual_threes * pl.col("fg3a"))
    boxed = (
        known.box_scores.join(results, on="game_id", how="semi")
        .filter(possessions > 0)
        .group_by("game_id")
        .agg(pl.max("minutes"), possessions=possessions.mean(), luck=luck.mean())
    )
    length = pl.col("minutes").fill_null(minutes).clip(minutes) / minutes
    points = (pl.col("home_score") + pl.col("away_score")) / 2 - pl.col("luck").fill_null(0)
    seen = results.join(boxed, on="game_id", how="left", maintain_order="left")
    return seen.select(pace=pl.col("possessions") / length, points=points / length).to_numpy().T


def _match_ups(games: pl.DataFrame, teams: Sequence[str]) -> Floats:
    """Mark which terms go into each game."""
    match_ups = np.zeros((games.height, len(teams) + 2))
    np.put_along_axis(match_ups, games.select(places_in(teams).fill_null(0)).to_numpy(), 1, axis=1)
    match_ups[:, _LEAGUE] = 1
    match_ups[:, _PLAYOFFS] = games["stage"].eq_missing("playoffs")
    return match_ups


def era_totals(seasons: pl.Series, league: League) -> pl.Series:
    """Give the mean total of the season before each, or the earliest that is known. A recent one has null."""
    means = _MEAN_TOTALS[league]
    year_before = seasons.cast(pl.String).str.head(4).cast(pl.Int32, strict=False) - 1
    return year_before.clip(min(means)).replace_strict(means, default=None, return_dtype=pl.Float64)
