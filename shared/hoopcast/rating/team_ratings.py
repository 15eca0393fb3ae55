"""Rates teams in points a game, by a Kalman filter on the margins of finished games.

A team is the sum of its quality, which lasts for years, and its form, which lasts for weeks. Two more terms
follow the worth of home court and the cost of having played the day before. An expansion team joins the
filter with its first game.
"""

import datetime as dt
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import compress
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from hoopcast.game.arrays import Floats, Ints
from hoopcast.game.league import NBA, WNBA, League
from hoopcast.rating.cache import Arrays, CacheTable, RatingCache
from hoopcast.rating.kalman import KalmanState, Term
from hoopcast.rating.rated_games import (
    counted,
    dates_and_teams,
    places_in,
    rows_by_day,
    shipped_files,
    states_before,
    teams_in,
)

SHIPPED_RATINGS = Path(__file__).with_name("teams.json")

_LARGEST_SURPRISE = 25.0
_FORM = Term(0.0, 1.7**2, half_life=20)
_BACK_TO_BACK = Term(-1.8, 0.3**2, half_life=2000)
# A judgement, not a fit: no expansion team played in the seasons that chose the other settings.
_NEWCOMER_QUALITY, _NEWCOMER_VARIANCE = -5.0, 5.5**2
# No team is tired after such a break, so a walk can resume without knowing of the games before it.
_LONG_BREAK = dt.timedelta(days=30)


class _Settings(NamedTuple):
    game_noise: float
    quality: Term
    home_court: Term


_SETTINGS = {
    NBA: _Settings(
        np.sqrt(125.0),
        Term(0.0, 4.5**2, half_life=2000, offseason_carryover=0.75),
        Term(NBA.home_court_points, 0.7**2, half_life=2000),
    ),
    WNBA: _Settings(
        np.sqrt(135.0),
        Term(0.0, 5.0**2, half_life=1000, offseason_carryover=0.65),
        Term(WNBA.home_court_points, 0.7**2, half_life=2000),
    ),
}


@cache
def _terms(league: League, teams: int) -> Floats:
    _, quality, home_court = _SETTINGS[league]
    return np.array([quality] * teams + [_FORM] * teams + [home_court, _BACK_TO_BACK])


@cache
def _terms_of_each(teams: int) -> Floats:
    return np.eye(teams, 2 * teams + 2) + np.eye(teams, 2 * teams + 2, k=teams)


def _terms_among(teams: Sequence[str], everyone: Sequence[str]) -> Ints:
    """Find the terms of ratings of `teams` among those of ratings of `everyone`."""
    places = np.searchsorted(everyone, teams)
    return np.concatenate([places, places + len(everyone), np.arange(2) + 2 * len(everyone)])


@dataclass(frozen=True)
class TeamRatings(KalmanState):
    """This is the filter's state on `day`."""

    day: dt.date
    league: League
    teams: tuple[str, ...]  # in alphabetical order

    @classmethod
    def blank(cls, day: dt.date, league: League) -> Self:
        season = league.calendar.season_of(day)
        teams = tuple(sorted(team.code for team in league.teams if team.first < season))
        usual, variance, *_ = _terms(league, len(teams)).T
        return cls(usual, np.diag(variance), day, league, teams)

    @classmethod
    def from_arrays(cls, saved: Arrays, league: League) -> Self:
        day, teams = dt.date.fromisoformat(str(saved["day"])), tuple(map(str, saved["teams"]))
        return cls(np.array(saved["mean"]), np.array(saved["covariance"]), day, league, teams)

    @property
    def terms(self) -> Floats:
        """Give a `Term` in each row: each team's quality, each team's form, home court and tiredness."""
        return _terms(self.league, len(self.teams))

    @property
    def game_noise(self) -> float:
        """Give the standard deviation of a margin between teams of known strength."""
        return _SETTINGS[self.league].game_noise

    def with_teams(self, teams: Iterable[str]) -> Self:
        """Add those of `teams` that are not yet rated, each as a weak and uncertain newcomer."""
        everyone = tuple(sorted({*self.teams, *teams}))
        if everyone == self.teams:
            return self
        mean, variance, *_ = _terms(self.league, len(everyone)).T.copy()
        mean[: len(everyone)] = self.mean[: len(self.teams)].mean() + _NEWCOMER_QUALITY
        variance[: len(everyone)] = _NEWCOMER_VARIANCE
        covariance, rated = np.diag(variance), _terms_among(self.teams, everyone)
        mean[rated], covariance[np.ix_(rated, rated)] = self.mean, self.covariance
        return replace(self, mean=mean, covariance=covariance, teams=everyone)

    def terms_of(self, teams: Sequence[str]) -> tuple[Floats, Floats]:
        """Weigh each term in each team's rating, and in the worth of home court."""
        rows = [self.teams.index(team) for team in teams]
        return _terms_of_each(len(self.teams))[rows], np.eye(len(self.mean))[-2]

    def table(self) -> pl.DataFrame:
        """List each `team`, best first, with its `rating` against an average team and its `sd`."""
        of_teams, _ = self.terms_of(self.teams)
        against_average = of_teams - of_teams.mean(axis=0)
        sd = np.sqrt(np.diag(against_average @ self.covariance @ against_average.T))
        table = pl.DataFrame({"team": self.teams, "rating": against_average @ self.mean, "sd": sd})
        return table.sort("rating", descending=True)

    def predict_to(self, day: dt.date) -> Self:
        offseasons = self.league.calendar.offseasons_between(self.day, day)
        return replace(self.predict(self.terms, (day - self.day).days, offseasons), day=day)

    def after(self, match_ups: Floats, margins: Floats) -> Self:
        """Take in one day's results. A rout counts for no more than a large surprise."""
        surprise = (margins - match_ups @ self.mean).clip(-_LARGEST_SURPRISE, _LARGEST_SURPRISE)
        return self.update(match_ups / self.game_noise, surprise / self.game_noise)

    def to_arrays(self) -> Arrays:
        return {"day": str(self.day), "teams": self.teams, "mean": self.mean, "covariance": self.covariance}

    def to_json(self) -> str:
        return json.dumps(
            self.to_arrays(), separators=(",", ":"), default=lambda array: array.round(4).tolist()
        )


@cache
def all_shipped_ratings(league: League) -> list[TeamRatings]:
    """Return the ratings in the package, oldest first."""
    paths = shipped_files(SHIPPED_RATINGS, league)
    return [TeamRatings.from_arrays(json.loads(path.read_text()), league) for path in paths]


def shipped_ratings(league: League) -> TeamRatings:
    """Return the latest ratings in the package."""
    return all_shipped_ratings(league)[-1]


def shipped_days(league: League) -> list[dt.date]:
    """List the last day that each of the package's ratings took in, oldest first."""
    return [ratings.day for ratings in all_shipped_ratings(league)]


def rated_days(games: pl.DataFrame, league: League) -> list[dt.date]:
    """List the days after which there are new ratings: those with results, and the `shipped_days`."""
    return [*counted(games, league)["date"].unique(), *shipped_days(league)]


def day_by_day(
    league: League, results: pl.DataFrame, ratings: TeamRatings | None = None
) -> Iterator[TeamRatings]:
    """Yield the ratings after each day of `results`, which are `counted` games later than `ratings`."""
    if results.is_empty():
        return
    ratings = ratings or TeamRatings.blank(results["date"][0], league)
    everyone = ratings.with_teams(teams_in(results)).teams
    match_ups = weigh_terms(results, results, everyone)
    margins = (results["home_score"] - results["away_score"]).to_numpy().astype(np.float64)
    days = results["date"].unique(maintain_order=True)
    for day, games in zip(days, rows_by_day(results, days), strict=True):
        ratings, weights = ratings.predict_to(day), match_ups[games]
        if ratings.teams != everyone:  # A team that has yet to play is no part of the state.
            ratings = ratings.with_teams(compress(everyone, np.abs(weights).sum(axis=0)))
            weights = weights[:, _terms_among(ratings.teams, everyone)]
        ratings = ratings.after(weights, margins[games])
        yield ratings


def ratings_before(
    days: Sequence[dt.date], known: pl.DataFrame, league: League, cache: CacheTable | None = None
) -> dict[dt.date, TeamRatings]:
    """Give each of `days`, which are in order, the ratings after the last game before it, if there is one."""
    starts = all_shipped_ratings(league)
    if cache and days and days[0] <= starts[0].day:
        starts = [*_checkpoint_before(days[0], known, league, cache), *starts]
    return dict(states_before(days, counted(known, league), starts, partial(day_by_day, league)))


def _checkpoint_before(
    day: dt.date, known: pl.DataFrame, league: League, table: CacheTable
) -> list[TeamRatings]:
    """List the ratings at the last long break before `day`, if any. One walk stores those of every break."""
    days = counted(known, league)["date"].unique().sort()
    ends = days.filter((days.shift(-1) - days > _LONG_BREAK) & (days < shipped_days(league)[0]))
    if not (end := max(ends.filter(ends < day), default=None)):
        return []
    cache = RatingCache(table, "team ratings", known)
    if saved := cache.checkpoint(end):
        return [TeamRatings.from_arrays(saved, league)]
    walked = ratings_before((ends + dt.timedelta(days=1)).to_list(), known, league)
    cache.keep_checkpoints({ratings.day: ratings.to_arrays() for ratings in walked.values()})
    return [walked[end + dt.timedelta(days=1)]]


def ratings_on(
    day: dt.date, known: pl.DataFrame, league: League, cache: CacheTable | None = None
) -> TeamRatings | None:
    """Return the ratings on the morning of `day`, unless no game before it is known."""
    if not (latest := ratings_before([day], known, league, cache)):
        return None
    season = league.calendar.season_of(day)
    return latest[day].predict_to(day).with_teams(team.code for team in league.teams if team.first <= season)


def rate(
    games: pl.DataFrame, known: pl.DataFrame, league: League, cache: CacheTable | None = None
) -> pl.DataFrame:
    """Give the `margin` to expect in each game, played or not, and the date of the `last_game` rated.

    Both are null for a game with no date, with a team from outside the league, or with nothing before it.
    """
    results = counted(known, league)
    dates, everyone = dates_and_teams(games, [*shipped_ratings(league).teams, *teams_in(results)], league)
    days = dates.drop_nulls().unique().sort().to_list()
    rated = {
        day: (latest.day, latest.predict_to(day).with_teams(everyone).mean)
        for day, latest in ratings_before(days, known, league, cache).items()
    }
    match_ups = weigh_terms(games, results, everyone)
    unrated = None, np.full(match_ups.shape[1], np.nan)
    found = [rated.get(day, unrated) for day in dates]
    margins = (match_ups * np.reshape([mean for _, mean in found], match_ups.shape)).sum(axis=1)
    last_game = pl.Series([day for day, _ in found], dtype=pl.Date)
    return pl.DataFrame({"margin": margins, "last_game": last_game}, nan_to_null=True)


def weigh_terms(games: pl.DataFrame, results: pl.DataFrame, teams: Sequence[str]) -> Floats:
    """Weigh each term of ratings of `teams` in each game's margin."""
    team_days, of_teams = _team_days(games, teams), _terms_of_each(len(teams))
    home, away = team_days % len(teams)
    home_tired, away_tired = np.isin(team_days - len(teams), _team_days(results, teams)).astype(np.float64)
    match_ups: Floats = of_teams[home] - of_teams[away]
    match_ups[:, -2:] = np.column_stack([~games["neutral"].fill_null(False), home_tired - away_tired])
    return match_ups


def _team_days(games: pl.DataFrame, teams: Sequence[str]) -> Ints:
    """Number each team and date, with a row for the home teams and a row for the visitors."""
    numbers = places_in(teams) + pl.col("date").to_physical() * len(teams)
    return games.select(numbers.fill_null(0)).to_numpy().T
