"""What a backtest found: as data, as tables and as a web page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import polars as pl
from matplotlib.figure import Figure

from hoopcast.atomic_write import atomic_write
from hoopcast.forecasts.evaluation import MethodScore
from hoopcast.forecasts.sections import Section, interval
from hoopcast.reports.figures import reliability_diagram
from hoopcast.reports.page import render
from hoopcast.scoring import reliability

_Backtest = TypeVar("_Backtest")


@dataclass(frozen=True)
class BacktestReport(Generic[_Backtest]):
    """A backtest's figures as data, with the tables and charts that show them."""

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
    count, versus_ours = f"{result.forecasts:,}", interval(result.versus_ours, "+.4f")
    return (
        result.method.replace(", set ", ", attribute set "),
        count,
        f"{result.brier:.4f}",
        versus_ours,
        f"{result.accuracy.mean:.1%}",
    )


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
