"""Backtests winners and margins, and refits every model before each season."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

from hoopcast.database import HistoryLike, league_of
from hoopcast.forecasts.backtests.backtest_report import (
    OURS,
    BacktestReport,
    MethodScore,
    reliabilities,
    score_cells,
    score_methods,
)
from hoopcast.forecasts.backtests.jones_report import jones_sections, residual_plots
from hoopcast.forecasts.match_ups import open_rater
from hoopcast.forecasts.papers import jones
from hoopcast.forecasts.papers.jones_studies import JonesStudies, replicate, residuals
from hoopcast.game.league import League
from hoopcast.game.seasons import Seasons, describe_seasons
from hoopcast.models.hoopcast import edge
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.priors import priors_for
from hoopcast.rating.rated_games import MARGIN, counted
from hoopcast.rating.team_ratings import rate
from hoopcast.reports.formatting import Section, describe_priors, number, priors_used
from hoopcast.sources.other.benchmarks import chances_for, game_chances
from hoopcast.tables.game_tables import GameTables
from hoopcast.tables.injuries import last_before_tip_off

WITH_STARTERS = f"{OURS}, starters known"
WITHOUT_REPORTS = f"{OURS}, without injury reports"
SEASONS_FITTED = 3  # as in Jones (2016)

_LINE, _FIVETHIRTYEIGHT = "the line", "FiveThirtyEight"
_RATED_BY = {"players": "its player ratings", "rating": "its team ratings"}
_HEADER = ("Method", "Games", "Brier", "Brier difference", "Accuracy")
_LEAST_GAMES = 200
_USUAL_SLOPE = 0.12  # log-odds for each point of `edge`, until there are games to fit it on


@dataclass(frozen=True)
class PastForecasts:
    """Each game is a row, and each method a column of `margins` and of `chances`."""

    games: pl.DataFrame
    margins: pl.DataFrame
    chances: pl.DataFrame

    @property
    def home_won(self) -> pl.Series:
        return self.games.select(MARGIN > 0).to_series()


@dataclass(frozen=True)
class ReportedGames:
    """These are the scores on the games for which either team had an injury report before tip-off."""

    games: int
    names_listed: int
    names_matched: int  # to a player rated on that team
    methods: list[MethodScore]


@dataclass(frozen=True)
class MarginBacktest:
    seasons: Sequence[str]
    games: int
    brier: float
    brier_with_starters: float
    rated_by: dict[str, int]
    methods: list[MethodScore]
    margin_mae: dict[str, float]
    thesis: JonesStudies | None  # the studies of Jones (2016), repeated
    with_injury_reports: ReportedGames | None


def _fitted_for(season: str, league: League) -> pl.Expr:
    """Choose the games to fit on for a season: those that Jones would, or with no paper all earlier ones."""
    if league.has_papers:
        return pl.col("season").is_in(league.calendar.seasons_before(season, SEASONS_FITTED))
    return pl.col("season") < season


def _by_jones(games: pl.DataFrame, known: GameTables) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return Jones's margins and logistic chances, which are null with too few box scores to fit on."""
    played, estimated = jones.own_differences(known), jones.estimates(games, known)
    margins, chances = [], []
    for season in games["season"].unique(maintain_order=True):
        inputs = {name: each.filter(games["season"] == season) for name, each in estimated.items()}
        training = played.filter(_fitted_for(season, known.league))
        if training.height >= _LEAST_GAMES:
            models = jones.BoxScoreModels.fit(training)
        else:  # any model makes nulls of nulls
            models = jones.PUBLISHED
            inputs = {name: each.clear(each.height) for name, each in inputs.items()}
        margins.append(models.margins(inputs))
        chances.append(models.chances(inputs))
    return pl.concat(margins), pl.concat(chances)


def chances_of(games: pl.DataFrame, margins: pl.Series, league: League) -> pl.Series:
    """Turn margins into chances by the live model's curve, with a slope fitted on earlier seasons."""
    edges, won = edge(margins.to_numpy()), games.select(MARGIN > 0).to_series().to_numpy()
    slopes = {}
    for season in games["season"].unique():
        in_earlier_seasons = games.select(_fitted_for(season, league)).to_series()
        rows = (in_earlier_seasons & margins.is_not_null()).to_numpy()
        slopes[season] = _USUAL_SLOPE
        if rows.sum() >= _LEAST_GAMES:
            curve = LogisticRegression(fit_intercept=False).fit(edges[rows, None], won[rows])
            slopes[season] = curve.coef_.item()
    log_odds = edges * games["season"].replace_strict(slopes).to_numpy()
    return pl.Series(margins.name, 1 / (1 + np.exp(-log_odds)), nan_to_null=True)


def backtest_pregame(
    seasons: Seasons, *, benchmark: str | Path | None = None, history: HistoryLike = None
) -> BacktestReport[MarginBacktest]:
    """Score every method on `seasons`, like "2015-16:2021-22". `benchmark` is a CSV of FiveThirtyEight's."""
    league = league_of(history)
    tested = league.calendar.parse_seasons(seasons)
    fivethirtyeight = game_chances(Path(benchmark), league) if benchmark else None
    with open_rater(history, tested) as rater:
        forecasts = past_forecasts(tested, rater)
    if fivethirtyeight is not None:
        theirs = chances_for(forecasts.games, fivethirtyeight).alias(_FIVETHIRTYEIGHT)
        chances = forecasts.chances.insert_column(forecasts.chances.get_column_index(_LINE), theirs)
        forecasts = replace(forecasts, chances=chances)
    methods = score_methods(forecasts.chances, forecasts.home_won)
    briers = {score.method: score.brier for score in methods}
    errors = forecasts.margins.select((pl.all() - forecasts.games.select(MARGIN).to_series()).abs().mean())
    backtest = MarginBacktest(
        seasons=tested,
        games=forecasts.games.height,
        brier=briers[OURS],
        brier_with_starters=briers[WITH_STARTERS],
        rated_by=priors_used(forecasts.games["source"]),
        methods=methods,
        margin_mae={method: mae for method, mae in errors.row(0, named=True).items() if mae is not None},
        thesis=replicate(rater.known) if league.has_papers else None,
        with_injury_reports=_reported_games(forecasts, rater.known.injuries),
    )
    drawn = (OURS, _LINE, _FIVETHIRTYEIGHT, "Jones: logistic, season mean")
    figures = reliabilities(forecasts.chances.rename(_credited), forecasts.home_won, drawn)
    if backtest.thesis:
        figures |= residual_plots(*residuals(rater.known, backtest.thesis.refitted))
    return BacktestReport(
        "Margins and winners before tip-off", backtest, _sections(backtest, league), figures
    )


def past_forecasts(seasons: Sequence[str], rater: PlayerRater) -> PastForecasts:
    """Forecast every game of `seasons` by our ratings, by the line and by Jones (2016)."""
    known, league = rater.known, rater.known.league
    games = counted(known.games, league).filter(
        _fitted_for(seasons[0], league) | pl.col("season").is_in(seasons)
    )
    # One walk through the seasons serves both, since a game with no id has no starters.
    both = pl.concat([games.with_columns(game_id=pl.lit(None, pl.String)), games])
    priors, with_starters = priors_for(both, known, "rating", rater).iter_slices(games.height)
    reported = priors["injuries"].struct.field("margin_change")
    by_ratings = {OURS: priors["expected_margin"]}
    if reported.filter(games["season"].is_in(seasons)).count():
        by_ratings[WITHOUT_REPORTS] = priors["expected_margin"] - reported.fill_null(0)
    by_ratings |= {
        WITH_STARTERS: with_starters["expected_margin"],
        f"{OURS}, teams alone": rate(games, known.games, league)["margin"],
        _LINE: priors["line_margin"],
    }
    spreads, logistic = _by_jones(games, known) if league.has_papers else (pl.DataFrame(),) * 2
    margins = pl.DataFrame(by_ratings).hstack(spreads.select(pl.all().name.prefix("spread, ")))
    chances = pl.DataFrame([chances_of(games, method, league) for method in margins])
    chances = chances.hstack(logistic.select(pl.all().name.prefix("logistic, ")))
    games, tested = games.with_columns(priors["source"], priors["injuries"]), games["season"].is_in(seasons)
    return PastForecasts(games.filter(tested), margins.filter(tested), chances.filter(tested))


def _reported_games(forecasts: PastForecasts, injuries: pl.DataFrame) -> ReportedGames | None:
    if WITHOUT_REPORTS not in forecasts.chances:
        return None
    games = forecasts.games.with_row_index("row")
    sides = games.unpivot(["home_team", "away_team"], index=["row", "date", "injuries"], value_name="team")
    reports = sides.join(last_before_tip_off(injuries), on=["date", "team"])
    rows = reports["row"].unique().sort()
    listed = int(reports.drop_nulls("injuries")["players"].list.len().sum())
    unmatched = int(games["injuries"].struct.field("unmatched").list.len().sum())
    compared = forecasts.chances.select(OURS, WITHOUT_REPORTS, WITH_STARTERS, _LINE)
    methods = score_methods(compared[rows], forecasts.home_won[rows])
    return ReportedGames(len(rows), listed, listed - unmatched, methods)


def _sections(backtest: MarginBacktest, league: League) -> list[Section]:
    rows = [
        (*_cells(result), number(backtest.margin_mae.get(result.method), ".1f"))
        for result in backtest.methods
    ]
    used = {_RATED_BY.get(source, source): games for source, games in backtest.rated_by.items()}
    priors = describe_priors(used, "hoopcast used")
    scores = Section(
        "Every method",
        "The Brier difference is a method's score less hoopcast's on the same games, so above 0 hoopcast was"
        " better; ± gives a 95% interval. Accuracy is the share of winners named. MAE is the margin's mean"
        f" absolute error, in points. {priors} 'Starters known' adds each team's first five, 'teams alone'"
        " rates teams from final scores only, and the line is the bookmakers' closing spread.",
        (*_HEADER, "MAE"),
        rows,
    )
    sections = [_answer(backtest), scores]
    if reported := backtest.with_injury_reports:
        note = (
            "A team's last report before tip-off counts. Of the"
            f" {reported.names_listed:,} names listed, {reported.names_matched:,} matched a player who last"
            " played for that team. The rest, such as a signing who has yet to play, change nothing."
        )
        title = f"The {reported.games:,} games with an injury report"
        sections.append(Section(title, note, _HEADER, [_cells(result) for result in reported.methods]))
    return [*sections, *jones_sections(backtest.thesis, league)]


def _answer(backtest: MarginBacktest) -> Section:
    scores = {result.method: result for result in backtest.methods}
    note = (
        f"Each was forecast from earlier days' games{' and any injury report' * (WITHOUT_REPORTS in scores)},"
        f" with no betting line. hoopcast's Brier score was {backtest.brier:.4f}. That is the mean squared"
        " error of its chances: lower is better, and a coin toss scores 0.25."
    )
    if line := scores.get(_LINE):
        note += f" The betting line scored {line.brier:.4f}, on the {line.forecasts:,} games that had one."
    games = f"{backtest.games:,} games of {describe_seasons(backtest.seasons)}"
    return Section(f"hoopcast named the winner in {scores[OURS].accuracy.mean:.1%} of {games}", note)


def _cells(result: MethodScore) -> tuple[str, ...]:
    return score_cells(replace(result, method=_credited(result.method)))


def _credited(method: str) -> str:
    return f"Jones: {method}" if method.startswith(("spread, ", "logistic, ")) else method
