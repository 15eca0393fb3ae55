"""Backtests totals: how far each forecast missed, and whether betting on it would have paid."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from hoopcast.database import HistoryLike, league_of
from hoopcast.errors import HoopcastError
from hoopcast.forecasts.backtests.backtest_report import OURS, BacktestReport, hit_rate
from hoopcast.forecasts.match_ups import open_rater, played_with_lines
from hoopcast.forecasts.papers.over_under import POINTS, WENT_OVER, call_games, training_games, with_features
from hoopcast.game.league import League
from hoopcast.game.seasons import Seasons, describe_seasons
from hoopcast.rating.pace import expected_totals
from hoopcast.reports.figures import HALF, one_plot
from hoopcast.reports.formatting import Section, bounds, interval
from hoopcast.scoring import Interval, resampled_mean
from hoopcast.tables.game_tables import GameTables

BREAK_EVEN = 110 / 210  # a bet risks 110 to win 100
PUBLISHED_SEASON = "2020-21"

_TRAINING_SHARE = 0.7  # of the published season
_CLEAR_GAP = 5
_PAPER = '"Predicting Over-Under Outcomes for NBA Games", a study of 2020-21'


@dataclass(frozen=True)
class Bets:
    method: str
    bets: int
    hit_rate: Interval

    @property
    def shows_an_edge(self) -> bool:
        return (self.hit_rate.low or 0) > BREAK_EVEN


@dataclass(frozen=True)
class ClassifierScore:
    """These are the five measures of the over/under paper, in which over is the positive class."""

    classifier: str
    games_of: str
    games: int
    accuracy: Interval
    sensitivity: float
    specificity: float
    kappa: float
    auc: float

    @classmethod
    def from_calls(cls, calls: pl.DataFrame, games_of: str) -> Self:
        over, leaning = calls.select(WENT_OVER).to_series().to_numpy(), calls["leaning"].to_numpy()
        hits = (leaning > 0) == over
        return cls(
            classifier=calls["classifier"][0],
            games_of=games_of,
            games=len(hits),
            accuracy=hit_rate(hits),
            sensitivity=float(hits[over].mean()),
            specificity=float(hits[~over].mean()),
            kappa=float(cohen_kappa_score(over, leaning > 0)),
            auc=float(roc_auc_score(over, leaning)),
        )


@dataclass(frozen=True)
class TotalBacktest:
    seasons: Sequence[str]
    games: int
    mae: float
    games_with_line: int
    market_mae: float | None
    versus_market: Interval | None  # our error less the market's, on those games
    break_even: float
    bets: list[Bets]
    edge_shown: bool
    clustered: list[ClassifierScore]
    clustered_as_published: list[ClassifierScore]


def backtest_totals(seasons: Seasons, *, history: HistoryLike = None) -> BacktestReport[TotalBacktest]:
    """Score our totals and the clustered over/under method on `seasons`, beside the market."""
    tested = league_of(history).calendar.parse_seasons(seasons)
    with open_rater(history, tested) as rater:
        known = rater.known
    backtest = _scored(tested, known)
    figures = _hit_rate_chart(backtest.bets) if backtest.bets else {}
    return BacktestReport(
        "Total points, and bets on over or under", backtest, _sections(backtest, known.league), figures
    )


def _scored(seasons: Sequence[str], known: GameTables) -> TotalBacktest:
    games = played_with_lines(known)
    games = games.with_columns(expected_totals(games, known)["total"])
    tested = games.filter(pl.col("season").is_in(seasons), pl.col("total").is_not_null())
    if tested.is_empty():
        raise HoopcastError("those seasons have too few dated games to forecast: import their game logs")
    errors = tested.select(
        ours=(POINTS - pl.col("total")).abs(), market=(POINTS - pl.col("line_total")).abs()
    )
    ours, market = errors.drop_nulls().to_numpy().T

    featured = with_features(games if known.league.has_papers else games.clear(), known)
    calls = walk_forward(featured, seasons)
    gap, settled = pl.col("total") - pl.col("line_total"), tested.filter(WENT_OVER.is_not_null())
    clear = settled.filter(gap.abs() >= _CLEAR_GAP)
    bets = _bets(OURS, settled, gap) + _bets(f"{OURS}, {_CLEAR_GAP} or more from the line", clear, gap)
    for each in calls:
        bets += _bets(f"{each['classifier'][0]}, chosen subclusters", each.filter("bet"), pl.col("leaning"))
    return TotalBacktest(
        seasons=seasons,
        games=tested.height,
        mae=float(errors["ours"].to_numpy().mean()),
        games_with_line=len(market),
        market_mae=float(market.mean()) if len(market) else None,
        versus_market=resampled_mean(ours - market) if len(market) else None,
        break_even=BREAK_EVEN,
        bets=bets,
        edge_shown=any(each.shows_an_edge for each in bets),
        clustered=_measures(calls),
        clustered_as_published=_measures(_as_published(featured)),
    )


def walk_forward(featured: pl.DataFrame, seasons: Sequence[str]) -> list[pl.DataFrame]:
    """Return each classifier's calls, trained afresh before each season."""
    settled = featured.filter(WENT_OVER.is_not_null())
    return _calls(settled.filter(pl.col("season").is_in(seasons)).partition_by("season"), settled)


def _as_published(featured: pl.DataFrame) -> list[pl.DataFrame]:
    """Return the calls within the paper's one season, trained on its earlier games."""
    season = featured.filter(WENT_OVER.is_not_null(), season=PUBLISHED_SEASON)
    return _calls([season[int(_TRAINING_SHARE * season.height) :]] if season.height else [], season)


def _calls(batches: list[pl.DataFrame], played: pl.DataFrame) -> list[pl.DataFrame]:
    calls = [call_games(each, past) for each in batches if (past := training_games(each, played)).height]
    return pl.concat(calls).partition_by("classifier") if calls else []


def _bets(method: str, games: pl.DataFrame, leaning: pl.Expr) -> list[Bets]:
    hits = games.select((leaning > 0) == WENT_OVER).to_series().to_numpy()
    return [Bets(method, len(hits), hit_rate(hits))] if len(hits) else []


def _measures(calls: list[pl.DataFrame]) -> list[ClassifierScore]:
    measures = []
    for each in calls:
        parts = {
            "unclustered": each.with_columns(leaning="unclustered"),
            "all subclusters": each,
            "chosen to bet": each.filter("bet"),
        }
        if each["season"].n_unique() == 1:  # each season's clustering numbers its subclusters afresh
            names = each["subcluster"].unique().sort()
            parts |= {f"subcluster {name}": each.filter(subcluster=name) for name in names}
        measures += [
            ClassifierScore.from_calls(games, games_of)
            for games_of, games in parts.items()
            if games.select(WENT_OVER).n_unique() == 2
        ]
    return measures


def _sections(backtest: TotalBacktest, league: League) -> list[Section]:
    measures = [
        *_measure_sections("trained on the season before", backtest.clustered),
        *_measure_sections(
            f"on {PUBLISHED_SEASON} alone, trained on its first 70%", backtest.clustered_as_published
        ),
    ]
    return [_answer(backtest), _bet_section(backtest), _paper_section(bool(measures), league), *measures]


def _answer(backtest: TotalBacktest) -> Section:
    title = f"hoopcast missed a game's total by {backtest.mae:.1f} points on average"
    note = (
        f"A total is both teams' points together. Each of {backtest.games:,} games of"
        f" {describe_seasons(backtest.seasons)} was forecast from earlier days alone, and hoopcast's mean"
        f" absolute error was {backtest.mae:.2f}."
    )
    if backtest.market_mae is not None:
        title += f", and the betting line by {backtest.market_mae:.1f}"
        note += (
            f" The line is the bookmakers' own forecast. It missed by {backtest.market_mae:.2f} in the"
            f" {backtest.games_with_line:,} games that have one, where hoopcast's error minus the line's is"
            f" {interval(backtest.versus_market, '+.2f')}; ± gives a 95% interval."
        )
    return Section(title, note)


def _paper_section(was_run: bool, league: League) -> Section:
    title = "The clustered method of calling over or under"
    if not was_run:
        reason = "It needs box scores and lines of two seasons." if league.has_papers else "It is NBA-only."
        return Section(title, f"This is the method of {_PAPER}. {reason}")
    return Section(
        title,
        f"This is the method of {_PAPER}. It sorts games into six subclusters by the teams' last four box"
        " scores, and trains three classifiers in each; unclustered is one classifier for all games. It bets"
        " in the two subclusters that did best in training. Accuracy is the share of calls that were right,"
        " sensitivity that share in games that went over, and specificity in games that went under. Kappa is"
        " accuracy beyond chance, and AUC the chance that a game that went over is ranked above one that went"
        " under. Guessing gives a kappa of 0 and an AUC of 0.5, and 1 is perfect in both.",
    )


def _bet_section(backtest: TotalBacktest) -> Section:
    if not backtest.bets:
        return Section("Bets on over or under", "No edge is shown: these games have no lines to bet against.")
    verdict = "No edge is shown: no interval lies wholly above that."
    if backtest.edge_shown:
        above = "; ".join(bets.method for bets in backtest.bets if bets.shows_an_edge)
        verdict = f"Above that: {above}. One of several tries may be by chance: test it on other seasons."
    rows = [
        (bets.method, f"{bets.bets:,}", f"{bets.hit_rate.mean:.1%}", bounds(bets.hit_rate, ".1%"))
        for bets in backtest.bets
    ]
    note = (
        "Each method bets over if it expects more points than the line, and under if fewer. The hit rate is"
        " the share of bets won, leaving out games that end on the line. At the usual price a bet breaks"
        f" even at {backtest.break_even:.1%}. {verdict}"
    )
    title = f"{'Some' if backtest.edge_shown else 'No'} way of betting over or under clearly paid"
    return Section(title, note, ("Method", "Bets", "Hit rate", "95% interval"), rows)


def _measure_sections(how: str, scores: list[ClassifierScore]) -> list[Section]:
    def row(each: ClassifierScore) -> tuple[str, ...]:
        rates = interval(each.accuracy, ".1%"), f"{each.sensitivity:.1%}", f"{each.specificity:.1%}"
        return each.games_of, f"{each.games:,}", *rates, f"{each.kappa:z.2f}", f"{each.auc:.3f}"

    header = ("", "Games", "Accuracy", "Sensitivity", "Specificity", "Kappa", "AUC")
    return [
        Section(f"Clustered, {how}: {classifier}", "", header, [*map(row, its_own)])
        for classifier, its_own in groupby(scores, lambda each: each.classifier)
    ]


def _hit_rate_chart(all_bets: list[Bets]) -> dict[str, Figure]:
    figure, axes = one_plot(HALF, "Hit rate, with its 95% interval", "")
    for bets in all_bets:
        method, rate = bets.method.replace(", ", ",\n"), bets.hit_rate
        axes.plot([rate.low or 0, rate.high or 0], [method, method], color="C0")
        axes.plot(rate.mean, method, "o", color="C0")
    axes.axvline(BREAK_EVEN, color="C3", linestyle="--", linewidth=1)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.invert_yaxis()
    return {f"Hit rates beside the {BREAK_EVEN:.1%} that breaks even": figure}
