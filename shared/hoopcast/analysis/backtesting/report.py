"""Writes a backtest as one web page that needs no other file and no network."""

import textwrap
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from hoopcast.analysis.backtesting.backtest import Backtest
from hoopcast.analysis.backtesting.comparisons import FEWEST_GAMES_FOR_A_VERDICT
from hoopcast.analysis.backtesting.outside_scores import describe_left_out
from hoopcast.analysis.chart_drawing import mark_periods
from hoopcast.analysis.probability_table import forecast_rows
from hoopcast.analysis.scorecards import DEFINITIONS, MEASURES, Scorecard
from hoopcast.game.arrays import Floats, changed
from hoopcast.game.clock import GameClock
from hoopcast.game.snapshots import Snapshots
from hoopcast.reports.figures import GUIDE, HALF, WIDE, legend, one_plot, plain, reliability_diagram
from hoopcast.reports.formatting import describe_priors
from hoopcast.reports.page import render

Value = TypeVar("Value")

_LABEL_WIDTH = 26  # characters, of which two labels fit across a figure


def report(backtest: Backtest) -> str:
    studies, cards = _wrapped(backtest.study()), _wrapped(backtest.cards)
    models = list(cards)
    clock = backtest.league.clock
    figures = {
        "by_second": _brier_by_second(cards, clock),
        "reliability": reliability_diagram({model: card.reliability for model, card in cards.items()}),
        "box_plots": _box_plots({model: card.games["brier"].to_numpy() for model, card in cards.items()}),
        "game": _game_curve(_wrapped(_example_curves(backtest)), clock),
    }
    if studies:
        by_size = {model: each.by_training_size for model, each in studies.items()}
        left_out = {model: each.by_season_left_out for model, each in studies.items()}
        figures["by_training_size"] = _briers_by("Training seasons, latest first", by_size, models)
        figures["left_out"] = _briers_by("Season left out", left_out, models)
    label_lines = sum(model.count("\n") + 1 for model in models)
    for figure in figures.values():  # One width keeps their text readable on a phone.
        figure.set_size_inches(HALF[0], HALF[1] + 0.1 * label_lines)
    summary = backtest.summary()
    return render(
        "analysis/backtesting/report.html",
        figures,
        summary=summary,
        league=backtest.league.title,
        priors=describe_priors(summary.priors),
        measures=MEASURES,
        definitions=DEFINITIONS,
        fewest_games=FEWEST_GAMES_FOR_A_VERDICT,
        describe_left_out=describe_left_out,
    )


def _wrapped(by_model: Mapping[str, Value]) -> dict[str, Value]:
    """Break each model's name into lines that fit a figure."""
    return {textwrap.fill(name.replace(",", ", "), _LABEL_WIDTH): each for name, each in by_model.items()}


def most_lead_changes(snapshots: Snapshots) -> int:
    """Give the number of the game with the most changes of leader. Taking the first lead is not one."""
    led = snapshots[snapshots.lead != 0]
    return int(np.bincount(led.game[changed(np.sign(led.lead)) & ~changed(led.game)], minlength=1).argmax())


def _example_curves(backtest: Backtest) -> dict[str, pl.DataFrame]:
    """Give each model's curve in the last season's game with the most changes of leader."""
    season = backtest.test[-1]
    snapshots = season.snapshots
    game = most_lead_changes(snapshots)
    its_own = snapshots[snapshots.game == game]
    its_own = replace(its_own, game=its_own.game - game)
    games = season.games.slice(game, 1)
    return {
        model: forecast_rows(games, its_own, version, "second")
        for model, version in backtest.versions.items()
    }


def _game_curve(curves: Mapping[str, pl.DataFrame], clock: GameClock) -> Figure:
    """Draw one game's table of probabilities from each model, above the lead."""
    game = next(iter(curves.values()))
    end = game.row(-1, named=True)
    figure = Figure(figsize=WIDE, layout="constrained")
    chance, lead = figure.subplots(2, sharex=True, height_ratios=[3, 1])
    for model, curve in curves.items():
        chance.step(curve["elapsed"], curve["p_home"], where="post", label=model, linewidth=1.3)
    chance.axhline(0.5, color=GUIDE, linewidth=0.8)
    chance.set_ylim(-0.02, 1.02)
    chance.yaxis.set_major_formatter(PercentFormatter(1))
    chance.set_ylabel(f"Chance that {end['home_team']} wins", parse_math=False)
    chance.set_title(_scoreline(end, clock), loc="left", parse_math=False)
    legend(figure, columns=3)
    margin = game["home_score"] - game["away_score"]
    lead.fill_between(game["elapsed"], margin, step="post", color=GUIDE, alpha=0.6, linewidth=0)
    lead.set_ylabel(f"{end['home_team']} lead", parse_math=False)
    lead.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    for axes in chance, lead:
        plain(axes)
        mark_periods(axes, clock, max(end["period"], clock.periods))
    return figure


def _brier_by_second(cards: Mapping[str, Scorecard], clock: GameClock) -> Figure:
    figure, axes = one_plot(HALF, "", "Brier")
    for model, card in cards.items():
        axes.plot(card.errors_by_second / card.games.height, label=model, linewidth=1.1)
    mark_periods(axes, clock, clock.periods)
    axes.set_ylim(bottom=0)
    legend(figure, columns=2)
    return figure


def _box_plots(briers: Mapping[str, Floats]) -> Figure:
    figure, axes = one_plot((WIDE[0], 1 + 0.5 * len(briers)), "A game's Brier", "")
    axes.boxplot(
        list(briers.values()),
        tick_labels=list(briers),
        orientation="horizontal",
        widths=0.6,
        medianprops={"color": "black"},
        flierprops={"markersize": 3, "markeredgecolor": GUIDE},
    )
    axes.invert_yaxis()
    return figure


def _briers_by(label: str, briers: Mapping[str, Mapping[Any, float]], colours: list[str]) -> Figure:
    """Draw a line for each model, in its colour from the other figures, whose models are `colours`."""
    figure, axes = one_plot(HALF, label, "Brier")
    for model, points in briers.items():
        colour = f"C{colours.index(model)}"
        axes.plot(list(points), list(points.values()), label=model, color=colour, marker="o", markersize=4)
        axes.set_xticks(list(points))
        axes.tick_params(axis="x", labelrotation=90 if isinstance(next(iter(points)), str) else 0)
    legend(figure, columns=2)
    return figure


def _scoreline(end: Mapping[str, Any], clock: GameClock) -> str:
    when = "final" if end["status"] == "final" else clock.describe(end["period"], end["clock"])
    score = f"{end['away_team']} {end['away_score']} at {end['home_team']} {end['home_score']}, {when}"
    return f"{score} ({end['date'] or end['game_id']})"
