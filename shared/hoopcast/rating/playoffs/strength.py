"""In our model of a series, each game's log-odds are home court plus four weighted differences.

They are in rating, in the season's win rate and mean margin, and in last year's playoff wins. The weights
are fitted on whole series, since an edge that lasts seven games is worth more than one night's margin says.
The next game is the exception: it has a forecast of its own, and one game has one chance.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
import polars as pl

from hoopcast.game.arrays import Floats
from hoopcast.game.league import NBA, WNBA, League
from hoopcast.rating.playoffs.series_rules import hosts, next_game, p_wins
from hoopcast.rating.rated_games import latest_before, shipped_file, team_games
from hoopcast.scoring import log_losses

SHIPPED_STRENGTH = Path(__file__).with_name("strength.json")

# Each difference is scaled to about points a game.
DIFFERENCES = ("rating", "win_rate", "mean_margin", "playoff_wins")
_POINTS_A_WIN_RATE, _POINTS_A_PLAYOFF_WIN = 30, 1 / 3

_HOME_COURT = 0.4  # in log-odds
_GAMES_FOR_A_RECORD = {NBA: 40, WNBA: 17}  # about half a season
_AT_FACE_VALUE = np.array([0.15, 0, 0, 0])  # the weights until enough series are seen
_PULL_TO_FACE_VALUE = {NBA: 25, WNBA: 100}
# A rule of thumb, not a fit: 20 series for each weight, since one playoffs of upsets can turn a weight's
# sign. The WNBA has too few series to wait for, and its stronger pull guards the weights instead.
_FEWEST_SERIES = {NBA: 80, WNBA: 0}


def with_differences(
    series: pl.DataFrame, rating: pl.Series, games: pl.DataFrame, league: League
) -> pl.DataFrame:
    """Add `DIFFERENCES`, given the margin on a neutral court. Records are null early in a season."""
    seasons = series["season"].unique().drop_nulls()
    next_season = {league.calendar.seasons_before(season, 1)[0]: season for season in seasons}
    played = team_games(games.filter(pl.col("season").is_in([*seasons, *next_season])), league)
    playoff_wins = (
        played.filter(pl.col("season").is_in(list(next_season)), stage="playoffs")
        .group_by(pl.col("season").replace(next_season), "team")
        .agg(playoff_wins=pl.sum("won"))
    )
    count = pl.cum_count("date")
    records = (
        played.filter(stage="regular")
        .join(playoff_wins, on=["season", "team"], how="left", maintain_order="left")
        .select(
            "season",
            "team",
            "date",
            win_rate=(_POINTS_A_WIN_RATE * pl.col("won").cum_sum() / count).over("season", "team"),
            mean_margin=(pl.col("margin").cum_sum() / count).over("season", "team"),
            playoff_wins=_POINTS_A_PLAYOFF_WIN * pl.col("playoff_wins").fill_null(0),
        )
        .filter(count.over("season", "team") >= _GAMES_FOR_A_RECORD[league])
    )
    home, away = latest_before(series, records)
    return series.with_columns(home - away, rating=rating)


@dataclass(frozen=True)
class Strength:
    weights: list[float]  # of `DIFFERENCES`
    rating_alone: float  # the weight of the rating where the records are not known

    @classmethod
    def fit(cls, played: pl.DataFrame, league: League) -> Self:
        """Fit the weights on `played_series`, `with_differences`. With too few, only ratings count."""
        if played.height < _FEWEST_SERIES[league]:
            return cls(_AT_FACE_VALUE.tolist(), float(_AT_FACE_VALUE[0]))
        pull = _PULL_TO_FACE_VALUE[league]
        return cls(_fit(played, DIFFERENCES, pull), *_fit(played, DIFFERENCES[:1], pull))

    def chances(self, series: pl.DataFrame) -> Floats:
        """Give the chance of the team with home court in each of seven games."""
        edge = series.select(DIFFERENCES).to_numpy() @ self.weights
        return np.where(np.isnan(edge)[:, None], self.chances_by_rating(series), game_chances(series, edge))

    def chances_by_rating(self, series: pl.DataFrame) -> Floats:
        return game_chances(series, self.rating_alone * series["rating"].to_numpy())

    def worth(self, *, rating: Floats, win_rate: Floats, mean_margin: Floats, playoff_wins: Floats) -> Floats:
        """Give a number for each team, such that the gap between two is the log-odds of a neutral game."""
        scaled = rating, _POINTS_A_WIN_RATE * win_rate, mean_margin, _POINTS_A_PLAYOFF_WIN * playoff_wins
        return np.asarray(sum(weight * each for weight, each in zip(self.weights, scaled, strict=True)))


@cache
def shipped_strength(league: League) -> Strength:
    return msgspec.json.decode(shipped_file(SHIPPED_STRENGTH, league).read_bytes(), type=Strength)


def game_chances(series: pl.DataFrame, edge: Floats) -> Floats:
    """Give each of seven games' chance from log-odds on a neutral court. The next game's is any `p_next`."""
    court = np.where(hosts(series), _HOME_COURT, -_HOME_COURT) * ~series.select("neutral").to_numpy()
    chances: Floats = 1 / (1 + np.exp(-edge[:, None] - court))
    if "p_next" not in series:
        return chances
    return np.where(next_game(series), series.select("p_next").to_numpy(), chances)


def _fit(played: pl.DataFrame, differences: tuple[str, ...], pull: float) -> list[float]:
    from scipy.optimize import minimize  # keeps SciPy off the live path

    played = played.drop_nulls(differences)
    inputs, won = played.select(differences).to_numpy(), played["won"].to_numpy()
    usual = _AT_FACE_VALUE[: len(differences)]

    def loss(weights: Floats) -> float:
        misfit = log_losses(p_wins(played, game_chances(played, inputs @ weights)), won).sum()
        return float(misfit + pull * np.square(weights - usual).sum())

    weights: list[float] = minimize(loss, usual, method="L-BFGS-B").x.round(4).tolist()
    return weights
