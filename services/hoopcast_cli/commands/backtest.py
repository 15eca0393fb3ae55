"""`hoopcast backtest` scores models on seasons that they have not seen."""

import datetime as dt
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.progress import BarColumn, MofNCompleteColumn, Progress
from rich.table import Column, Table

import hoopcast
from hoopcast.analysis.backtesting.backtest import BacktestSummary
from hoopcast.analysis.backtesting.comparisons import Comparison
from hoopcast.analysis.backtesting.outside_scores import SourceResult, describe_left_out
from hoopcast.analysis.datasets import OnProgress
from hoopcast.analysis.scorecards import DEFINITIONS, MEASURES
from hoopcast.atomic_write import atomic_write
from hoopcast.game.seasons import describe_seasons
from hoopcast.models.registry import DEFAULT
from hoopcast.rating.priors import PriorChoice
from hoopcast.reports.formatting import bounds, describe_priors
from hoopcast.scoring import Interval
from hoopcast_cli.output import JsonFlag, OutputFile, print_json, progress, results


def backtest(
    *,
    test: str | None = None,
    train: str | None = None,
    model: Sequence[str] = (DEFAULT,),
    prior: PriorChoice = "line",
    until: dt.date | None = None,
    playoffs: bool = False,
    season_end_pie: bool = False,
    forecasts: Sequence[Path] = (),
    from_period: int = 1,
    each_game: bool = False,
    report: OutputFile | None = None,
    json: JsonFlag = False,
) -> None:
    """Score models at every second of held-out seasons, and other people's forecasts beside them.

    Parameters
    ----------
    test
        The seasons to score: one, like 2016-17, or a range, like 2021-22:2024-25 or the WNBA's 2021:2023.
        With --forecasts it may be left out.
    train
        The seasons to fit on. If left out, stored or shipped versions are scored.
    model
        NAME, NAME:VERSION, or NAME with options, like snapshot,neighbours=2. Repeat it to compare models.
    prior
        The best pregame source to use. A game with no line gets the rating, and with no rating, home court.
    until
        Score no game after this date, written like 2020-03-11.
    playoffs
        Score the playoffs, play-in and Cup final too.
    season_end_pie
        Give snapshot-strength the end-of-season PIE of its paper, which looks ahead.
    forecasts
        A CSV or Parquet file of someone else's probabilities, to score beside the models on the same rows.
        It has game_id and p_home, with play_id, time, or period and clock. Repeat it for several.
    from_period
        Score those forecasts only from this period on.
    each_game
        Print each game's Brier too.
    report
        Write a web page of charts and analyses to this file.
    """
    with _progress_bar("Reading seasons") as on_season:
        outcome = hoopcast.backtest(
            test=test,
            train=train,
            model=model,
            prior=prior,
            until=until,
            playoffs=playoffs,
            season_end_pie=season_end_pie,
            forecasts=list(forecasts),
            from_period=from_period,
            on_season=on_season,
        )
    if report and outcome.fitted:
        with _progress_bar("Refitting") as on_fit:
            outcome.study(on_fit)
    summary = outcome.summary(each_game=each_game)
    if json:
        print_json(summary)
    else:
        _print_tables(summary)
    if report:
        with atomic_write(report) as draft:
            draft.write_text(outcome.report(), encoding="utf-8")
        progress.print(f"Wrote {report}.", soft_wrap=True)


@contextmanager
def _progress_bar(title: str) -> Iterator[OnProgress]:
    columns = title, BarColumn(), MofNCompleteColumn()
    with Progress(*columns, console=progress, transient=True, disable=not progress.is_terminal) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _print_tables(summary: BacktestSummary) -> None:
    first = summary.models[0]
    if first.game_briers:
        for game_id in first.game_briers:
            briers = (result.game_briers[game_id] for result in summary.models if result.game_briers)
            results.print(game_id, *(f"{brier:.6f}" for brier in briers))
    results.print(f"{summary.describe_games()}. {describe_priors(summary.priors)}")
    for result in summary.models:
        table = Table("", "Score", "95% interval", box=None)
        for measure, estimate in result.scores.items():
            table.add_row(MEASURES[measure], *_cells(estimate, ".4f"))
        name = result.ref if result.ref.startswith(result.model) else f"{result.ref} ({result.model})"
        results.print(f"\n{name}, trained on {describe_seasons(result.seasons)}", table)
    results.print(f"\nLower is better. Brier: {DEFINITIONS['brier']}")
    if summary.comparisons:
        _print_comparisons(summary.comparisons, summary.verdict)
    for source in summary.forecasts:
        _print_source(source)
    for note in summary.notes:
        results.print(f"\n{note}")


def _print_source(source: SourceResult) -> None:
    table = Table(_names(""), "Brier", "95% interval", "Log loss", box=None)
    for name, scores in source.scores.items():
        table.add_row(name, *_cells(scores["brier"], ".4f"), f"{scores['log_loss'].mean:.4f}")
    rows = f"{source.rows:,} forecasts in {source.games:,} games, matched by {source.matched_by} and pooled"
    results.print(f"\n{source.source}: {rows}. {describe_left_out(source.left_out)}".rstrip(), table)
    _print_comparisons(source.comparisons, source.verdict)


def _print_comparisons(comparisons: Sequence[Comparison], verdict: str | None) -> None:
    results.print()
    if comparisons[1:]:
        table = Table(_names("Better"), _names("Worse"), "Brier gap", "95% interval", "Real?", box=None)
        for each in comparisons:
            gap = _cells(each.differences["brier"], "+.4f")
            table.add_row(each.better, each.worse, *gap, "yes" if each.is_real else "unclear")
        results.print(table, "")
    results.print(verdict)


def _names(heading: str) -> Column:
    """Make a column whose long names wrap, so that no figure is cut short."""
    return Column(heading, overflow="fold", max_width=max((results.width - 42) // 2, 8))


def _cells(estimate: Interval, form: str) -> tuple[str, str]:
    return f"{estimate.mean:{form}}", bounds(estimate, form)
