"""Scores several models on the same games, and sums up how they differ."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from msgspec import Struct

from hoopcast.analysis.backtesting.comparisons import (
    Comparison,
    compare_pairs,
    differences,
    intervals,
    verdict,
)
from hoopcast.analysis.backtesting.outside_scores import (
    PairedForecasts,
    SourceResult,
    pair_forecasts,
    read_forecast_tables,
    with_stored_ids,
)
from hoopcast.analysis.backtesting.sensitivity import Study, studies
from hoopcast.analysis.datasets import OnProgress, SeasonDataset, Selection, load_datasets
from hoopcast.analysis.game_files import Source, as_list
from hoopcast.analysis.scorecards import Scorecard, score
from hoopcast.analysis.training import fit
from hoopcast.database import HistoryLike, league_of, use_history
from hoopcast.errors import HoopcastError
from hoopcast.game.league import League
from hoopcast.game.seasons import Seasons, as_date, describe_seasons
from hoopcast.history import model_versions
from hoopcast.models.registry import DEFAULT, ModelSpec, require_made_for
from hoopcast.models.versions import ModelVersion
from hoopcast.rating.priors import PriorChoice
from hoopcast.reports.formatting import priors_used
from hoopcast.scoring import Interval
from hoopcast.text import count_of


class Spread(Struct):
    """This is how the games' Brier scores vary."""

    sd: float
    min: float
    max: float
    quartiles: list[float]


class ReliabilityPoint(Struct):
    """Of the seconds forecast in one tenth, this has the mean forecast and how often the home team won."""

    p_home: float
    home_won: float


class ModelResult(Struct, omit_defaults=True):
    model: str  # as it was asked for
    ref: str
    seasons: tuple[str, ...]
    games_trained_on: int
    scores: dict[str, Interval]
    versus_first: dict[str, Interval]  # paired differences from the first model; below 0 is better
    spread: Spread
    reliability: list[ReliabilityPoint]
    brier_by_second: list[float]  # of regulation
    game_briers: dict[str, float] | None = None
    study: Study | None = None  # once `Backtest.study` or `report` has refitted the model


class BacktestSummary(Struct):
    """This is a backtest as data. The measures at the top level are the first model's."""

    games: int
    brier: float
    brier_regulation: float
    brier_clutch: float | None
    log_loss: float
    seasons: list[str]
    priors: dict[str, int]  # games, by the source that each really used
    notes: list[str]
    models: list[ModelResult]
    train_seasons: list[str]
    until: dt.date | None
    playoffs: bool
    best: str  # the model with the lowest Brier score
    verdict: str | None  # whether its lead is real, if there are several
    comparisons: list[Comparison]  # of every pair of models
    forecasts: list[SourceResult]  # of each outside source
    league: str

    def describe_games(self) -> str:
        """Say which games were scored."""
        stages = "regular season and playoffs" if self.playoffs else "regular season only"
        until = f", up to {self.until}" if self.until else ""
        games = count_of(self.games, "game")
        return f"{games} of {describe_seasons(self.seasons)}{until}, {stages}"


@dataclass(frozen=True)
class Backtest:
    """A backtest holds models' scores on the same games, keyed by how each model was asked for."""

    test: Sequence[SeasonDataset]
    train: Sequence[SeasonDataset]
    fitted: Mapping[str, ModelSpec]  # the models that were fitted on `train`
    versions: Mapping[str, ModelVersion]
    cards: Mapping[str, Scorecard]
    selection: Selection  # of the test games
    forecasts: Sequence[PairedForecasts] = ()
    file_notes: Sequence[str] = ()
    _studies: dict[str, Study] = field(default_factory=dict, init=False, repr=False)

    @property
    def games(self) -> pl.DataFrame:
        return pl.concat([season.games for season in self.test])

    @property
    def league(self) -> League:
        return self.test[0].snapshots.league

    def study(self, on_fit: OnProgress = lambda done, total: None) -> dict[str, Study]:
        """Refit each fitted model on fewer seasons, and without each season. Only the first call does so."""
        if not self._studies:
            known = {name: (spec, self.cards[name]) for name, spec in self.fitted.items()}
            self._studies.update(studies(known, self.train, self.test, on_fit))
        return self._studies

    def report(self) -> str:
        """Give a web page of the verdict, the scores and charts. It calls `study`, which can take a while."""
        from hoopcast.analysis.backtesting.report import report  # Drawing and statistics are slow to import.

        return report(self)

    def summary(self, *, each_game: bool = False) -> BacktestSummary:
        """Give each model's scores with their 95% intervals, and the differences between every pair."""
        results = [self._result(model, each_game) for model in self.versions]
        first = next(iter(self.cards.values())).means()
        comparisons = compare_pairs({model: card.totals() for model, card in self.cards.items()})
        return BacktestSummary(
            games=self.games.height,
            brier=first["brier"],
            brier_regulation=first["brier_regulation"],
            brier_clutch=first.get("brier_clutch"),
            log_loss=first["log_loss"],
            seasons=[season.name for season in self.test],
            priors=priors_used(self.games["source"]),
            notes=self._notes(results),
            models=results,
            train_seasons=[season.name for season in self.train],
            until=self.selection.until,
            playoffs=self.selection.playoffs,
            best=comparisons[0].better if comparisons else results[0].model,
            verdict=verdict(comparisons),
            comparisons=comparisons,
            forecasts=[each.result() for each in self.forecasts],
            league=self.league.name,
        )

    def _result(self, model: str, each_game: bool) -> ModelResult:
        version, card, first = self.versions[model], self.cards[model], next(iter(self.cards.values()))
        briers = card.games["brier"].to_numpy()
        quartiles = np.quantile(briers, [0.25, 0.5, 0.75]).tolist()
        return ModelResult(
            model=model,
            ref=version.ref,
            seasons=version.seasons,
            games_trained_on=sum(
                version.trained_on(*game) for game in self.games["season", "stage", "date"].rows()
            ),
            scores=intervals(card.totals()),
            versus_first={} if card is first else differences(card.totals(), first.totals()),
            spread=Spread(float(briers.std()), float(briers.min()), float(briers.max()), quartiles),
            reliability=list(map(ReliabilityPoint, *(each.tolist() for each in card.reliability.curve()))),
            brier_by_second=(card.errors_by_second / len(briers)).round(5).tolist(),
            study=self._studies.get(model),
            game_briers=dict(zip(self.games["game_id"], briers.tolist(), strict=True)) if each_game else None,
        )

    def _notes(self, results: Sequence[ModelResult]) -> list[str]:
        notes = list(self.file_notes)
        for result in results:
            if result.games_trained_on:
                notes.append(
                    f"{result.ref} was trained on {result.games_trained_on:,} of these games, "
                    "which flatters it. For a fair score, train on earlier seasons."
                )
            elif result.seasons and max(result.seasons) > self.test[0].name:
                notes.append(f"{result.ref} was trained on seasons later than {self.test[0].name}.")
        if any(season.looks_ahead for season in self.test):
            notes.append("End-of-season PIE looks ahead: no live forecast by snapshot-strength could use it.")
        if left_out := sum(season.left_out for season in self.test):
            notes.append(f"Games left out because their plays are missing, cut short or wrong: {left_out:,}.")
        return notes


def backtest(
    *,
    test: Seasons | None = None,
    train: Seasons | None = None,
    model: str | ModelVersion | Sequence[str | ModelVersion] = DEFAULT,
    prior: PriorChoice = "line",
    until: dt.date | str | None = None,
    playoffs: bool = False,
    season_end_pie: bool = False,
    forecasts: Source | Sequence[Source] = (),
    from_period: int = 1,
    history: HistoryLike = None,
    on_season: OnProgress = lambda done, total: None,
) -> Backtest:
    """Score one model or several at every second of the `test` seasons, such as "2021-22:2024-25".

    With `train`, each model that is not already a version is fitted on those seasons. Without it, a bare
    name means the version promoted, else the one trained last, else the one shipped.

    `forecasts` are files or DataFrames of other people's probabilities. Each source is scored beside the
    models on its own rows, from the period `from_period` on. With no `test`, their games give the seasons.

    `on_season` is told how many seasons have been read, and of how many.
    """
    specs = [each if isinstance(each, ModelVersion) else ModelSpec.parse(each) for each in as_list(model)]
    models = {each.ref if isinstance(each, ModelVersion) else str(each): each for each in specs}
    league = league_of(history)
    for each in specs:
        require_made_for(each.name, league)
    calendar = league.calendar
    training = Selection(calendar.parse_seasons(train) if train else [])
    testing = Selection(calendar.parse_seasons(test) if test is not None else [], playoffs, as_date(until))
    notes: list[str] = []
    tables = read_forecast_tables(as_list(forecasts), notes, league)
    if not (testing.seasons or tables):
        raise HoopcastError("name the seasons to test on, such as 2024-25, or give forecasts to score")
    if from_period != 1 and not tables:
        raise HoopcastError("a period to start from applies only to other people's forecasts: give some")
    if not models:
        raise HoopcastError("name at least one model to score")
    fitted = {
        n: each for n, each in models.items() if train and isinstance(each, ModelSpec) and not each.version
    }
    if train and not fitted:
        raise HoopcastError(
            "a NAME:VERSION is already trained: give no seasons to train on, or only its name"
        )

    with use_history(history) as opened:
        if tables:
            known = opened.games().games
            tables = [with_stored_ids(table, known) for table in tables]
            testing = testing if testing.seasons else _games_of(tables, known, testing)
        if overlap := set(training.seasons) & set(testing.seasons):
            raise HoopcastError(
                f"train and test both have {describe_seasons(overlap)}: test on other seasons"
            )
        stored = {
            name: model_versions.load(opened.connection, each if isinstance(each, ModelVersion) else name)
            for name, each in models.items()
            if name not in fitted
        }
        tested, trained = load_datasets(opened, [testing, training], prior, season_end_pie, on_season)
        versions = {name: stored.get(name) or fit(fitted[name], trained) for name in models}
        paired = pair_forecasts(opened, tables, tested, versions, from_period) if tables else []
    cards = {name: score(version, tested) for name, version in versions.items()}
    return Backtest(tested, trained, fitted, versions, cards, testing, paired, notes)


def _games_of(tables: Sequence[pl.DataFrame], known: pl.DataFrame, asked: Selection) -> Selection:
    """Select the seasons of the games that were forecast, with the playoffs if any of them is in those."""
    games = known.filter(pl.col("game_id").is_in(pl.concat(table["game_id"] for table in tables).implode()))
    games = Selection(games["season"].unique().to_list(), playoffs=True, until=asked.until).filter(games)
    if games.is_empty():
        raise HoopcastError(
            "the history has none of the games that were forecast: add them with"
            " `hoopcast history import PATH`, and use the ids that `hoopcast games` lists"
        )
    playoffs = asked.playoffs or (games["stage"] != "regular").any()
    return Selection(games["season"].unique().sort().to_list(), playoffs, asked.until)
