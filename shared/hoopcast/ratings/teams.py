"""Team ratings in points a game: a Kalman filter on the margins of finished games.

A team is the sum of its quality, which lasts for years, and its form, which lasts for weeks. Two more terms
follow the worth of home court and the cost of having played the day before.
"""

import datetime as dt
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from hoopcast.game.arrays import Floats, Ints
from hoopcast.game.prior import HOME_COURT_POINTS
from hoopcast.game.seasons import season_of, starting_year
from hoopcast.game.teams import CODES
from hoopcast.ratings.results import BETWEEN_LEAGUE_TEAMS, counted

SHIPPED_RATINGS = Path(__file__).with_name("teams.json")

_CODES = sorted(CODES)
_GAME_VARIANCE = 125.0
_LARGEST_SURPRISE = 25.0

# Left alone, each term drifts back to its usual value and its usual spread.
_TERMS = (
    # usual value, spread, days for a difference to halve, share that lasts a summer
    *[(0.0, 4.5, 2000.0, 0.75)] * len(_CODES),  # quality
    *[(0.0, 1.7, 20.0, 1.0)] * len(_CODES),  # form
    (HOME_COURT_POINTS, 0.7, 2000.0, 1.0),
    (-1.8, 0.3, 2000.0, 1.0),  # the second night of a back-to-back
)
_USUAL, _SPREAD, _HALF_LIFE, _LASTS_A_SUMMER = np.array(_TERMS).T
_USUAL_COVARIANCE = np.diag(_SPREAD**2)
_TERMS_OF_TEAM = np.eye(len(_CODES), len(_TERMS)) + np.eye(len(_CODES), len(_TERMS), k=len(_CODES))
_HOME_COURT, _BACK_TO_BACK = -2, -1


@dataclass(frozen=True)
class TeamRatings:
    """What is believed of every term on `day`."""

    day: dt.date
    mean: Floats
    covariance: Floats

    def table(self) -> pl.DataFrame:
        """Each `team`, best first, with its `rating` against an average team and that rating's `sd`."""
        against_average = _TERMS_OF_TEAM - _TERMS_OF_TEAM.mean(axis=0)
        sd = np.sqrt(np.diag(against_average @ self.covariance @ against_average.T))
        table = pl.DataFrame({"team": _CODES, "rating": against_average @ self.mean, "sd": sd})
        return table.sort("rating", descending=True)

    def faded_to(self, day: dt.date) -> Self:
        kept = _kept((day - self.day).days, _year(day) - _year(self.day))
        covariance = _USUAL_COVARIANCE + (self.covariance - _USUAL_COVARIANCE) * kept * kept[:, None]
        return type(self)(day, _USUAL + (self.mean - _USUAL) * kept, covariance)

    def after(self, match_ups: Floats, margins: Floats) -> Self:
        """With one day's results taken in. A rout counts for no more than a large surprise."""
        shared = match_ups @ self.covariance
        gain = np.linalg.solve(shared @ match_ups.T + _GAME_VARIANCE * np.eye(len(margins)), shared)
        surprise = (margins - match_ups @ self.mean).clip(-_LARGEST_SURPRISE, _LARGEST_SURPRISE)
        return type(self)(self.day, self.mean + surprise @ gain, self.covariance - shared.T @ gain)

    def to_json(self) -> str:
        numbers = {"mean": self.mean.round(4).tolist(), "covariance": self.covariance.round(4).tolist()}
        return json.dumps({"day": self.day.isoformat()} | numbers, separators=(",", ":"))


@cache
def shipped_ratings() -> TeamRatings:
    saved = json.loads(SHIPPED_RATINGS.read_text())
    day = dt.date.fromisoformat(saved["day"])
    return TeamRatings(day, np.array(saved["mean"]), np.array(saved["covariance"]))


def day_by_day(results: pl.DataFrame, ratings: TeamRatings | None = None) -> Iterator[TeamRatings]:
    """The ratings after each day of `results`, which are `counted` games later than `ratings`."""
    match_ups = _match_ups(results, results)
    margins = (results["home_score"] - results["away_score"]).to_numpy().astype(np.float64)
    first = 0
    for games, day in results["date"].rle().struct.unnest().iter_rows():
        today = slice(first, first := first + games)
        before = ratings.faded_to(day) if ratings else TeamRatings(day, _USUAL, _USUAL_COVARIANCE)
        yield (ratings := before.after(match_ups[today], margins[today]))


def ratings_on(day: dt.date, known: pl.DataFrame) -> TeamRatings | None:
    """The ratings on the morning of `day`, unless no game before it is known."""
    latest = next(_latest_before([day], counted(known)))
    return latest.faded_to(day) if latest else None


def rate(games: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """For each of `games`, played or not, the `margin` to expect and the date of the `last_game` rated.

    Both are null for a game with no date, with a team from outside the league, or with nothing before it.
    """
    results = counted(known)
    dates = games.select(pl.when(BETWEEN_LEAGUE_TEAMS).then("date")).to_series()
    days = dates.drop_nulls().unique().sort().to_list()
    rated = {
        day: (latest.day, latest.faded_to(day).mean)
        for day, latest in zip(days, _latest_before(days, results), strict=True)
        if latest
    }
    found = [rated.get(day, (None, _USUAL * np.nan)) for day in dates]
    means = np.array([mean for _, mean in found]).reshape(games.height, len(_TERMS))
    margins = (_match_ups(games, results) * means).sum(axis=1)
    last_game = pl.Series([day for day, _ in found], dtype=pl.Date)
    return pl.DataFrame({"margin": margins, "last_game": last_game}, nan_to_null=True)


def _latest_before(days: list[dt.date], results: pl.DataFrame) -> Iterator[TeamRatings | None]:
    """For `days` in order. The shipped ratings would look ahead on any day up to their own."""
    shipped = shipped_ratings()
    yield from _follow([day for day in days if day <= shipped.day], results, None)
    later = results.filter(pl.col("date") > shipped.day)
    yield from _follow([day for day in days if day > shipped.day], later, shipped)


def _follow(
    days: list[dt.date], results: pl.DataFrame, latest: TeamRatings | None
) -> Iterator[TeamRatings | None]:
    steps = day_by_day(results, latest)
    step = None
    for day in days:
        while (step := step or next(steps, None)) and step.day < day:
            latest, step = step, None
        yield latest


def _match_ups(games: pl.DataFrame, results: pl.DataFrame) -> Floats:
    """How much of each term goes into each game's margin."""
    home, away = _team_days(games)
    played = np.concatenate(_team_days(results))
    match_ups: Floats = _TERMS_OF_TEAM[home % len(_CODES)] - _TERMS_OF_TEAM[away % len(_CODES)]
    match_ups[:, _HOME_COURT] = ~games["neutral"].fill_null(False)
    match_ups[:, _BACK_TO_BACK] = np.isin(home - len(_CODES), played)
    match_ups[:, _BACK_TO_BACK] -= np.isin(away - len(_CODES), played)
    return match_ups


def _team_days(games: pl.DataFrame) -> Ints:
    """One number for each team and date: a row for the home teams, and a row for the visitors."""
    team = pl.col("home_team", "away_team").cast(pl.Enum(_CODES), strict=False).to_physical()
    return games.select((team + pl.col("date").to_physical() * len(_CODES)).fill_null(0)).to_numpy().T


def _kept(days: int, summers: int) -> Floats:
    kept: Floats = 0.5 ** (days / _HALF_LIFE) * _LASTS_A_SUMMER**summers
    return kept


def _year(day: dt.date) -> int:
    return starting_year(season_of(day))
