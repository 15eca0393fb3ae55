"""Declares the options that `pregame`, `season`, `series` and `totals` share, and prints their results."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cyclopts import Parameter

from hoopcast.errors import HoopcastError
from hoopcast.reports.formatting import Section
from hoopcast.text import printable
from hoopcast_cli.output import OutputFile, plain_table, print_json, progress, results

if TYPE_CHECKING:
    from hoopcast.forecasts.backtests.backtest_report import BacktestReport


def refuse(reason: str, **options: object) -> None:
    """Raise an error for the first of `options` that was given."""
    for name, value in options.items():
        if value is not None and value is not False and value != ():
            raise HoopcastError(f"{'a match-up' if name == 'teams' else f'--{name}'} {reason}")


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Options:
    date: dt.date | None = None
    """Forecast on the morning of this day, like 2024-12-25. Today, if left out."""

    backtest: str | None = None
    """Score every method on these seasons, like 2015-16:2021-22."""

    report: OutputFile | None = None
    """Write the backtest's tables and charts to this web page."""

    json: bool = False
    """Print JSON in place of tables."""

    def __post_init__(self) -> None:
        if self.backtest is None:
            refuse("needs --backtest", report=self.report)
        else:
            refuse("does not go with --backtest", date=self.date)

    def check_benchmark(self, benchmark: Path | None) -> None:
        if self.backtest is None:
            refuse("needs --backtest", benchmark=benchmark)
        if benchmark and self.report and self.report.resolve() == benchmark.resolve():
            raise HoopcastError(f"{self.report} is the benchmark: choose another name for the report")

    def show_backtest(self, report: "BacktestReport[Any]") -> None:
        if self.report:  # This comes first, since a reader such as `head` may end the printing.
            report.save(self.report)
            progress.print(f"Wrote {self.report}.", soft_wrap=True)
        self.show(report.backtest, report.sections)

    def show(self, result: object, sections: Sequence[Section]) -> None:
        if self.json:
            print_json(result)
            return
        for section in sections:
            if section is not sections[0]:
                results.print()
            results.print(printable(section.title), style="bold")
            if section.rows:
                results.print(plain_table(section.header, section.rows, section.labels))
            if section.note:
                results.print(section.note)


NO_OPTIONS = Options()


def two_teams(teams: Sequence[str]) -> Sequence[str]:
    if len(teams) != 2:
        raise HoopcastError(
            'name two teams, the home team first, and quote a name of two words: BOS "New York"'
        )
    return teams
