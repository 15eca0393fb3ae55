"""Backtests playoff series, each forecast on the morning of its first game."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

from hoopcast.database import HistoryLike, league_of
from hoopcast.errors import HoopcastError
from hoopcast.forecasts.backtests.backtest_report import (
    OURS,
    BacktestReport,
    MethodScore,
    reliabilities,
    score_cells,
    score_methods,
)
from hoopcast.forecasts.inputs import rated_series
from hoopcast.forecasts.match_ups import open_rater
from hoopcast.forecasts.papers import van_roon
from hoopcast.forecasts.papers.van_roon import ATTRIBUTE_SETS, CLASSIFIERS
from hoopcast.game.league import NBA, League
from hoopcast.game.seasons import Seasons, describe_seasons
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.playoffs.series_results import played_series
from hoopcast.rating.playoffs.series_rules import p_wins
from hoopcast.rating.playoffs.strength import Strength
from hoopcast.rating.rated_games import has_seasons
from hoopcast.reports.formatting import Section
from hoopcast.sources.other.benchmarks import chances_for, series_chances
from hoopcast.tables.game_tables import GameTables

PUBLISHED_SEASONS, PUBLISHED_TEST = NBA.calendar.parse_seasons("2002-03:2010-11"), "2011-12"
HOME_COURT, _PRICES = "home court wins", "series prices"
_PAPER = 'Max van Roon, "Predicting the development of the NBA playoffs" (Vrije Universiteit Amsterdam, 2012)'


def method_name(classifier: str, attribute_set: int) -> str:
    return f"{classifier}, set {attribute_set}"


_METHODS = {
    method_name(classifier, number): (classifier, number)
    for classifier, number in product(CLASSIFIERS, ATTRIBUTE_SETS)
}


@dataclass(frozen=True)
class PastPlayoffs:
    """These are the series that were played, and the playoff games that van Roon's classifiers learn from."""

    series: pl.DataFrame  # played, with differences and attributes
    games: pl.DataFrame  # with attributes
    league: League

    def tested(self, seasons: Sequence[str]) -> pl.DataFrame:
        return self.series.filter(pl.col("season").is_in(seasons))

    def walk_forward(self, seasons: Sequence[str]) -> pl.DataFrame:
        """Give each method's chance for the team with home court in each series of `seasons`."""
        return self.ours(seasons).hstack(self.classified(seasons, lambda season: pl.col("season") < season))

    def ours(self, seasons: Sequence[str]) -> pl.DataFrame:
        ours = []
        for season in self.tested(seasons).partition_by("season"):
            strength = Strength.fit(self.series.filter(pl.col("season") < season["season"][0]), self.league)
            whole = p_wins(season, strength.chances(season))
            by_rating = p_wins(season, strength.chances_by_rating(season))
            ours.append(pl.DataFrame({OURS: whole, f"{OURS}, rating alone": by_rating}))
        return pl.concat(ours)

    def classified(self, seasons: Sequence[str], learns_from: Callable[[str], pl.Expr]) -> pl.DataFrame:
        """Give the chances by van Roon's classifiers, or null with too little to learn from."""
        tested = self.tested(seasons)
        found = {method: np.full(tested.height, np.nan) for method in _METHODS}
        for season in seasons:
            rows = (tested["season"] == season) & van_roon.have_attributes(tested)
            series, training = tested.filter(rows), self.games.filter(learns_from(season))
            if series.height and training.height >= van_roon.LEAST_GAMES:
                for method, (classifier, attribute_set) in _METHODS.items():
                    chances = van_roon.chances(classifier, attribute_set, training, series)
                    found[method][rows.to_numpy()] = p_wins(series, chances)
        return pl.DataFrame({HOME_COURT: np.ones(tested.height)} | found, nan_to_null=True)

    def as_published(self, seasons: Sequence[str]) -> list[MethodScore]:
        """Score as van Roon did: each season learns from all the others, even later ones."""
        if not has_seasons(self.games, [*PUBLISHED_SEASONS, *seasons]):
            return []
        among_them = pl.col("season").is_in(PUBLISHED_SEASONS)
        chances = self.classified(seasons, lambda season: among_them & (pl.col("season") != season))
        return score_methods(chances, self.tested(seasons)["won"])


@dataclass(frozen=True)
class SeriesBacktest:
    seasons: Sequence[str]
    series: int
    brier: float
    methods: list[MethodScore]
    each_left_out_2003_to_2011: list[MethodScore]
    then_on_2012: list[MethodScore]


def backtest_series(
    seasons: Seasons, *, benchmark: str | Path | None = None, history: HistoryLike = None
) -> BacktestReport[SeriesBacktest]:
    """Score every method on the playoffs of `seasons`. `benchmark` is a CSV of series prices."""
    league = league_of(history)
    prices = series_chances(Path(benchmark), league) if benchmark else None
    names = league.calendar.parse_seasons(seasons)
    with open_rater(history, names) as rater:
        playoffs = past_playoffs(names, rater)
    tested, chances = playoffs.tested(names), playoffs.walk_forward(names)
    if prices is not None:
        theirs = chances_for(tested, prices).alias(_PRICES)
        chances = chances.insert_column(chances.get_column_index(HOME_COURT), theirs)
    methods = score_methods(chances, tested["won"])
    published = playoffs.as_published(PUBLISHED_SEASONS), playoffs.as_published([PUBLISHED_TEST])
    backtest = SeriesBacktest(names, chances.height, methods[0].brier, methods, *published)
    drawn = OURS, _PRICES, method_name("naive-bayes", 1)
    figures = reliabilities(
        chances, tested["won"], drawn, "Chance given to home court", "Share of series that it won"
    )
    return BacktestReport("Playoff series", backtest, _sections(backtest, league), figures)


def past_playoffs(seasons: Sequence[str], rater: PlayerRater) -> PastPlayoffs:
    """Gather every finished series up to the last of `seasons`, or of van Roon's if that is later."""
    league = rater.known.league
    played = played_series(rater.known.games, league)
    if missing := set(seasons) - set(played["season"]):
        raise HoopcastError(
            f"the history has no whole series of {describe_seasons(missing)}: import playoff logs"
        )
    needed = played.filter(pl.col("season") <= max(*seasons, PUBLISHED_TEST))
    # Another league has nothing for the classifiers to learn from.
    studied = rater.known if league.has_papers else GameTables()
    table = van_roon.attributes(studied, van_roon.past_seeds(studied.games))
    series = van_roon.with_attributes(rated_series(needed, rater), table)
    return PastPlayoffs(series, van_roon.past_games(studied.games, table), league)


def _answer(backtest: SeriesBacktest) -> Section:
    ours, by_method = backtest.methods[0], {each.method: each for each in backtest.methods}
    classifiers = [each for each in backtest.methods if each.method in _METHODS]
    rivals = {
        "betting prices for the series": by_method.get(_PRICES),
        "the best of van Roon's classifiers": min(classifiers, key=lambda each: each.brier, default=None),
        "always picking the team with home court": by_method[HOME_COURT],
    }
    others = ", ".join(f"{each.brier:.3f} for {name}" for name, each in rivals.items() if each)
    return Section(
        f"hoopcast named the winner of {ours.accuracy.mean:.1%} of {backtest.series:,} series",
        f"Each playoff series of {describe_seasons(backtest.seasons)} was forecast before its first game, by"
        f" models fitted on earlier seasons. hoopcast's Brier score was {ours.brier:.3f}, against {others}."
        " A Brier score is the mean squared error of the chances: a coin toss scores 0.25, and lower is"
        " better." + f" The classifiers are those of {_PAPER}." * bool(classifiers),
    )


def _sections(backtest: SeriesBacktest, league: League) -> list[Section]:
    classifiers = (
        " A classifier is naive Bayes, a vote of so many nearest neighbours, or a decision tree. Its"
        " attribute set is what it knows of the teams: 1 seed, round and win rates; 2 box scores for and"
        " against; 3 seed and box scores; 4 seed, win rates, and scoring for and against; 5 seed, win rates"
        " and scoring."
    )
    scores = Section(
        "Every method",
        "Accuracy is the share of winners named, and mean p(winner) the mean chance given to the team that"
        " won. A Brier difference above 0 means that hoopcast was better; ± gives a 95% interval. Rating"
        " alone leaves out the teams' records and last year's playoffs."
        + (classifiers if league.has_papers else f" The classifiers of {_PAPER}, are NBA-only."),
        ("Method", "Series", "Brier", "Brier difference", "Accuracy", "Mean p(winner)"),
        [(*score_cells(result), f"{result.winner_chance:.1%}") for result in backtest.methods],
    )
    studies = _study_sections(backtest) if league.has_papers else []
    return [_answer(backtest), scores, *studies]


def _study_sections(backtest: SeriesBacktest) -> list[Section]:
    if not backtest.each_left_out_2003_to_2011:
        needed = describe_seasons([*PUBLISHED_SEASONS, PUBLISHED_TEST])
        return [Section("van Roon (2012)", f"Its studies need the logs of {needed}, with playoffs.")]
    studies = (
        ("2003 to 2011, each left out in turn", backtest.each_left_out_2003_to_2011, "77%", "75.2%"),
        ("then 2012", backtest.then_on_2012, "60%", "74.11%"),
    )
    return [_study(title, results, *published) for title, results, *published in studies if results]


def _study(title: str, results: list[MethodScore], right: str, winner: str) -> Section:
    by_method = {result.method: result for result in results}
    cells = {
        name: f"{100 * each.accuracy.mean:.1f} / {100 * each.winner_chance:.1f}"
        for name, each in by_method.items()
    }
    return Section(
        f"van Roon (2012): {title}",
        f"Accuracy / mean p(winner), in percent. Published, as the best of many tries: {right} accuracy by"
        f" neighbours-15 on attribute set 4, and {winner} to the winner by naive-bayes on attribute set 1."
        f" Home court won {by_method[HOME_COURT].accuracy.mean:.1%} of these"
        f" {by_method[HOME_COURT].forecasts} series.",
        ("Classifier", *(f"Attributes {number}" for number in ATTRIBUTE_SETS)),
        [(name, *(cells[method_name(name, number)] for number in ATTRIBUTE_SETS)) for name in CLASSIFIERS],
    )
