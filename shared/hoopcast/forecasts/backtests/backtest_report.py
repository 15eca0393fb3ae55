"""Scores each method of naming a winner beside ours, and holds what any backtest found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from scipy.stats import binomtest

from hoopcast.atomic_write import atomic_write
from hoopcast.game.arrays import Bools
from hoopcast.reports.figures import reliability_diagram
from hoopcast.reports.formatting import Section, interval
from hoopcast.reports.page import render
from hoopcast.scoring import Interval, brier, reliability, resampled_mean, squared_errors

OURS = "hoopcast"

_Backtest = TypeVar("_Backtest")


@dataclass(frozen=True)
class MethodScore:
    method: str
    forecasts: int
    brier: float
    versus_ours: Interval | None  # its Brier less ours, where both made a forecast
    accuracy: Interval
    winner_chance: float  # the mean chance given to the side that won


def score_methods(chances: pl.DataFrame, won: pl.Series) -> list[MethodScore]:
    """Score each column of `chances` that is not all null."""
    results = []
    for method in chances:
        if not (made := method.is_not_null()).any():
            continue
        p, happened = method.filter(made).to_numpy(), won.filter(made).to_numpy()
        versus_ours = None
        if OURS in chances and method.name != OURS:
            ours = chances[OURS].filter(made).to_numpy()
            versus_ours = resampled_mean(squared_errors(p, happened) - squared_errors(ours, happened))
        accuracy = hit_rate((p >= 0.5) == happened)
        winner_chance = float(np.where(happened, p, 1 - p).mean())
        results.append(
            MethodScore(method.name, len(p), brier(p, happened), versus_ours, accuracy, winner_chance)
        )
    return results


def hit_rate(hits: Bools) -> Interval:
    """Return the share of hits with Wilson's interval, which stays wide when a few all go one way."""
    low, high = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return Interval(float(hits.mean()), float(low), float(high))


@dataclass(frozen=True)
class BacktestReport(Generic[_Backtest]):
    """A report holds a backtest's figures as data, with the tables and charts that show them."""

    title: str
    backtest: _Backtest
    sections: Sequence[Section]
    figures: Mapping[str, Figure]

    def save(self, path: str | Path) -> None:
        """Write the tables and charts as one web page."""
        page = render(
            "forecasts/backtests/report.html", self.figures, title=self.title, sections=self.sections
        )
        with atomic_write(Path(path)) as temporary:
            temporary.write_text(page, "utf-8")


def score_cells(result: MethodScore) -> tuple[str, ...]:
    """Format the method, its count, its Brier score, the difference from ours, and its accuracy."""
    method, gap = (
        result.method.replace(", set ", ", attribute set "),
        interval(result.versus_ours, "+.4f"),
    )
    return method, f"{result.forecasts:,}", f"{result.brier:.4f}", gap, f"{result.accuracy.mean:.1%}"


def reliabilities(
    chances: pl.DataFrame, won: pl.Series, methods: Sequence[str], *labels: str
) -> dict[str, Figure]:
    """Draw the reliability of those `methods` that made forecasts, with any other `labels` for the axes."""
    made = {method: chances[method].is_not_null() for method in methods if method in chances}
    bins = {
        method: reliability(chances[method].filter(rows).to_numpy(), won.filter(rows).to_numpy())
        for method, rows in made.items()
        if rows.any()
    }
    return {"Reliability": reliability_diagram(bins, *labels)}
