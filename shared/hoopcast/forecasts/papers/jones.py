"""Fits the two models of Jones (2016) on box-score differences, and estimates those before a game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from hoopcast.forecasts.papers.box_scores import REBOUNDS, SHOOTING, with_box_scores
from hoopcast.game.arrays import Floats
from hoopcast.rating.rated_games import latest_before
from hoopcast.tables.game_tables import GameTables

VARIABLES = ("fg_pct", "fg3_pct", "ft_pct", "oreb", "ast", "tov", "fta")
CANDIDATES = (*VARIABLES, "ftm", "dreb", "reb")

THREE_GAME_MEAN = "three-game mean"
THREE_GAME_MEDIAN = "three-game median"
THREE_GAME_WEIGHTED = "three-game weighted"
SEASON_MEAN = "season mean"
BLEND = "70/30 blend"

_COUNTS = ("fgm", "fga", "fg3m", "fg3a", "ftm", "fta", "oreb", "ast", "tov", "margin")
_WEIGHT_OF_THE_SPREAD = 0.7


@dataclass(frozen=True)
class BoxScoreModels:
    """Each model maps variables to coefficients. With no intercept, it is symmetric in the two teams."""

    spread: Mapping[str, float]
    logistic: Mapping[str, float]

    @classmethod
    def fit(cls, played: pl.DataFrame) -> Self:
        """Fit both models on rows of `own_differences`."""
        return cls(fit_spread(played, VARIABLES), fit_logistic(played, VARIABLES))

    @property
    def margin(self) -> pl.Expr:
        return weighted_sum(self.spread)

    @property
    def chance(self) -> pl.Expr:
        return 1 / (1 + (-weighted_sum(self.logistic)).exp())

    @property
    def blend(self) -> pl.Expr:
        """Give the blend's margin from season means, whose `margin` is the difference in mean margin."""
        return _WEIGHT_OF_THE_SPREAD * self.margin + (1 - _WEIGHT_OF_THE_SPREAD) * pl.col("margin")

    def margins(self, estimated: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
        """Return a column of margins for each of the `estimates`, and one for the blend."""
        spreads = {name: inputs.select(self.margin).to_series() for name, inputs in estimated.items()}
        return pl.DataFrame(spreads | {BLEND: estimated[SEASON_MEAN].select(self.blend).to_series()})

    def chances(self, estimated: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
        return pl.DataFrame({name: rows.select(self.chance).to_series() for name, rows in estimated.items()})


PUBLISHED = BoxScoreModels(
    spread=dict(zip(VARIABLES, (1.485, 0.169, 0.196, 0.879, 0.239, -0.837, 0.337), strict=True)),
    logistic=dict(zip(VARIABLES, (0.985, 0.168, 0.146, 0.517, 0.276, -0.661, 0.410), strict=True)),
)


def weighted_sum(coefficients: Mapping[str, float]) -> pl.Expr:
    terms = (pl.col(variable) * coefficient for variable, coefficient in coefficients.items())
    return pl.sum_horizontal(terms, ignore_nulls=False)


def fit_spread(played: pl.DataFrame, variables: Sequence[str]) -> dict[str, float]:
    from sklearn.linear_model import LinearRegression

    model = LinearRegression(fit_intercept=False).fit(_inputs(played, variables), played["margin"].to_numpy())
    return dict(zip(variables, model.coef_.tolist(), strict=True))


def fit_logistic(played: pl.DataFrame, variables: Sequence[str]) -> dict[str, float]:
    from sklearn.linear_model import LogisticRegression

    # A trace of a penalty keeps the fit finite when variables add up to the margin itself.
    model = LogisticRegression(C=1000, fit_intercept=False, solver="newton-cholesky")
    model.fit(_inputs(played, variables), played["margin"].to_numpy() > 0)
    return dict(zip(variables, model.coef_[0].tolist(), strict=True))


def own_differences(known: GameTables) -> pl.DataFrame:
    """Give each regular-season game's `season`, `margin` and home box score minus the visitors'."""
    sides = with_box_scores(known).filter(stage="regular").with_columns(**SHOOTING, reb=REBOUNDS)
    both = sides.filter("at_home").join(sides.filter(at_home=False), on="game_id", maintain_order="left")
    differences = (pl.col(name) - pl.col(f"{name}_right") for name in CANDIDATES)
    return both.select("season", "margin", *differences)


def estimates(games: pl.DataFrame, known: GameTables) -> dict[str, pl.DataFrame]:
    """Estimate the differences in `games` in each of four ways, from that season's earlier games."""
    played = with_box_scores(known.where(pl.col("season").is_in(games["season"].unique().implode())))
    team = ("season", "team")
    inputs = pl.col(*VARIABLES, "margin").cast(pl.Float64)
    per_game = played.with_columns(**SHOOTING)
    running_means = pl.col(_COUNTS).cast(pl.Float64).cum_sum() / pl.cum_count("date")
    so_far = played.with_columns(running_means.over(team)).with_columns(**SHOOTING)

    def differences(running: pl.DataFrame, estimate: pl.Expr) -> pl.DataFrame:
        home, away = latest_before(games, running.select(*team, "date", estimate.over(team)))
        return home - away

    means = differences(per_game, inputs.rolling_mean(3))
    medians = differences(per_game, inputs.rolling_median(3))
    return {
        THREE_GAME_MEAN: means,
        THREE_GAME_MEDIAN: medians,
        THREE_GAME_WEIGHTED: (means * 3 + medians) / 4,  # the middle one of the three counts twice
        SEASON_MEAN: differences(so_far, inputs),
    }


def _inputs(played: pl.DataFrame, variables: Sequence[str]) -> Floats:
    return played.select(variables).to_numpy().astype(np.float64)
