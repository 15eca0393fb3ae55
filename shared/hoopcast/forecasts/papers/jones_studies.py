"""Repeats the studies of Jones (2016) on whole seasons."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from statistics import NormalDist

import numpy as np
import polars as pl
from scipy.stats import chi2

from hoopcast.forecasts.bracket import Bracket, seeds_on
from hoopcast.forecasts.papers import jones
from hoopcast.forecasts.papers.jones import CANDIDATES, PUBLISHED, VARIABLES, BoxScoreModels, weighted_sum
from hoopcast.game.arrays import Floats
from hoopcast.game.league import NBA
from hoopcast.rating.playoffs.series_results import WINNER, champions, first_day, played_series
from hoopcast.rating.rated_games import MARGIN, counted, has_seasons
from hoopcast.tables.game_tables import GameTables

TRAINING = NBA.calendar.parse_seasons("2008-09:2010-11")
_OWN_BOX_SCORE = "own box score"
LEVEL = 0.15  # of significance, in stepwise selection

# The share of winners named: by the inputs and the season, for the spread and for the logistic model.
_PUBLISHED_ACCURACY = {
    (_OWN_BOX_SCORE, "2011-12"): (0.94, 0.88),
    (jones.THREE_GAME_MEAN, "2012-13"): (0.62, 0.60),
    (jones.THREE_GAME_MEDIAN, "2012-13"): (0.57, 0.54),
    (jones.THREE_GAME_WEIGHTED, "2012-13"): (0.60, 0.57),
    (jones.SEASON_MEAN, "2013-14"): (0.709, None),
}

# The method of each bracket, and the day on which its inputs were taken if not the playoffs' first.
_BRACKETS = {
    "2012-13": (jones.THREE_GAME_MEAN, dt.date(2013, 4, 1)),
    **dict.fromkeys(NBA.calendar.parse_seasons("2013-14:2015-16"), (jones.BLEND, None)),
}


@dataclass(frozen=True)
class Accuracy:
    inputs: str
    season: str
    games: int
    spread: float
    logistic: float
    published_spread: float
    published_logistic: float | None


@dataclass(frozen=True)
class Picks:
    """This is a whole bracket, filled in before its first game with the published coefficients."""

    season: str
    method: str
    winners: list[list[str]]  # by round
    right: int
    champion: str  # the real one


@dataclass(frozen=True)
class JonesStudies:
    games: int
    refitted: BoxScoreModels
    r_squared: float  # uncentred
    stepwise_spread: list[str]
    stepwise_logistic: list[str]
    variance_inflation: dict[str, float]
    season_indicators_p: float
    accuracy: list[Accuracy]
    brackets: list[Picks]


def replicate(known: GameTables) -> JonesStudies | None:
    """Repeat the studies, or return None without the box scores that Jones fitted on."""
    training = _training(known)
    if not has_seasons(training, TRAINING):
        return None
    refitted = BoxScoreModels.fit(training)
    fitted, errors = residuals(known, refitted)
    inflation = np.diag(np.linalg.inv(training.select(VARIABLES).corr().to_numpy()))
    return JonesStudies(
        games=training.height,
        refitted=refitted,
        r_squared=float(1 - np.square(errors).sum() / np.square(fitted + errors).sum()),
        stepwise_spread=stepwise(CANDIDATES, partial(_spread_deviance, training)),
        stepwise_logistic=stepwise(CANDIDATES, partial(_logistic_deviance, training)),
        variance_inflation=dict(zip(VARIABLES, inflation.tolist(), strict=True)),
        season_indicators_p=_season_indicators_p(training),
        accuracy=[each for test in _PUBLISHED_ACCURACY if (each := _accuracy(refitted, *test, known))],
        brackets=[picks for season in _BRACKETS if (picks := _picks(season, known))],
    )


def residuals(known: GameTables, models: BoxScoreModels) -> tuple[Floats, Floats]:
    """Return the fitted margins of the training games in date order, and by how much each missed."""
    training = _training(known)
    fitted = training.select(models.margin).to_series().to_numpy()
    return fitted, training["margin"].to_numpy() - fitted


def _training(known: GameTables) -> pl.DataFrame:
    return jones.own_differences(known.where(pl.col("season").is_in(TRAINING)))


def _spread_deviance(played: pl.DataFrame, variables: tuple[str, ...]) -> float:
    fitted = weighted_sum(jones.fit_spread(played, variables)) if variables else 0
    errors = played.select(pl.col("margin") - fitted).to_numpy().astype(np.float64)
    return float(played.height * np.log(np.square(errors).sum()))


def _logistic_deviance(played: pl.DataFrame, variables: tuple[str, ...]) -> float:
    log_odds = weighted_sum(jones.fit_logistic(played, variables)) if variables else 0
    for_the_winner = played.select(pl.col("margin").sign() * log_odds).to_numpy()
    return float(2 * np.logaddexp(0, -for_the_winner.astype(np.float64)).sum())


def _season_indicators_p(training: pl.DataFrame) -> float:
    indicators = {season: (pl.col("season") == season).cast(pl.Float64) for season in TRAINING[:-1]}
    deviance = partial(_spread_deviance, training.with_columns(**indicators))
    return float(chi2.sf(deviance(VARIABLES) - deviance((*VARIABLES, *indicators)), len(indicators)))


def _accuracy(models: BoxScoreModels, inputs: str, season: str, known: GameTables) -> Accuracy | None:
    known = known.where((pl.col("season") == season) & (pl.col("stage") == "regular"))
    if inputs == _OWN_BOX_SCORE:
        tested = jones.own_differences(known)
    else:
        games = counted(known.games, known.league)
        tested = jones.estimates(games, known)[inputs].with_columns(games.select(margin=MARGIN))
    won = pl.col("margin") > 0
    hits = tested.select(spread=(models.margin > 0) == won, logistic=(models.chance >= 0.5) == won)
    hits = hits.drop_nulls()
    if hits.is_empty():
        return None
    spread, logistic = hits.mean().row(0)
    return Accuracy(inputs, season, hits.height, spread, logistic, *_PUBLISHED_ACCURACY[inputs, season])


def _picks(season: str, known: GameTables) -> Picks | None:
    champion = champions(known.games, known.league).get(season)
    if not champion or not has_seasons(known.games.filter(stage="regular"), [season]):
        return None
    (method, taken_on), day = _BRACKETS[season], first_day(known.games, season)
    bracket = Bracket(seeds_on(day, known.games, known.league), day, known.league)
    match_ups = bracket.match_ups(known.games).with_columns(date=taken_on or day)
    margins = PUBLISHED.margins(jones.estimates(match_ups, known))[method]
    if margins.has_nulls():
        return None
    reached = bracket.advance(match_ups, (margins > 0).cast(pl.Float64).to_numpy())
    winners = [[team for team, wins in zip(bracket.teams, row, strict=True) if wins] for row in reached]
    actual = played_series(known.games, known.league).filter(season=season).select("round", WINNER)
    right = sum(team in winners[round - 1] for round, team in actual.iter_rows())
    return Picks(season, method, winners, right, champion)


# The fall in deviance that one variable must bring: a quantile of chi-squared with one degree of freedom.
_CRITICAL = NormalDist().inv_cdf(1 - LEVEL / 2) ** 2


def stepwise(candidates: Sequence[str], deviance: Callable[[tuple[str, ...]], float]) -> list[str]:
    """Drop the weakest variable if it is not significant, else add the strongest that is, until neither."""
    chosen: frozenset[str] = frozenset()

    @cache
    def deviance_of(variables: frozenset[str]) -> float:
        return deviance(tuple(name for name in candidates if name in variables))

    def worth(name: str) -> float:
        # Rounded, so that of variables that are as good as each other the first named is taken.
        return round(deviance_of(chosen - {name}) - deviance_of(chosen | {name}), 3)

    while True:
        weakest = min((name for name in candidates if name in chosen), key=worth, default=None)
        strongest = max((name for name in candidates if name not in chosen), key=worth, default=None)
        if weakest and worth(weakest) < _CRITICAL:
            chosen -= {weakest}
        elif strongest and worth(strongest) > _CRITICAL:
            chosen |= {strongest}
        else:
            return [name for name in candidates if name in chosen]
