"""`hoopcast history`: fill the history tables, and show what they hold."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from cyclopts import App
from rich.progress import BarColumn, DownloadColumn, Progress
from rich.table import Column, Table

from hoopcast.game.seasons import parse_seasons
from hoopcast.history.connection import Connection
from hoopcast.history.downloads import download_season
from hoopcast.history.imports import Imported, import_files
from hoopcast.history.seasons import Holdings, holdings, without_result
from hoopcast.settings import Settings
from hoopcast_cli.local.database import database
from hoopcast_cli.output import print_json, printable, progress, results

history = App(name="history")

_IDS_SHOWN = 10


@history.command(name="import")
def import_paths(paths: list[Path], /, *, json: bool = False) -> None:
    """Add files or folders of plays, game logs, lines and feed replies. It is safe to repeat.

    Parameters
    ----------
    paths
        Files or folders, in any order. The format is told from the contents.
    json
        Report in JSON.
    """
    with database(Settings.from_environment()) as connection:
        _import(connection, import_files(connection, paths), json)


@history.command
def pull(seasons: str, /, *, json: bool = False) -> None:
    """Download and add ESPN's plays, box scores and lines. Run it again to refresh a season in play.

    Parameters
    ----------
    seasons
        One season, 2023-24, or a range, 2019-20:2023-24.
    json
        Report in JSON.
    """
    settings, wanted = Settings.from_environment(), parse_seasons(seasons)
    with database(settings) as connection:
        each_season = (import_files(connection, _download(settings, season)) for season in wanted)
        _import(connection, chain.from_iterable(each_season), json)


@history.command
def status(*, json: bool = False) -> None:
    """Show each season's finished games, and how many have a date, plays, stints, a box score and a line.

    Parameters
    ----------
    json
        Report in JSON.
    """
    with database(Settings.from_environment()) as connection:
        seasons, unsettled = holdings(connection), without_result(connection)
    if json:
        print_json(_totals(seasons, "games", "plays") | {"seasons": seasons, "without_result": unsettled})
    elif seasons or unsettled:
        results.print(_seasons_table(seasons))
        _print_gaps(seasons, unsettled)
    else:
        results.print(
            "The history is empty: fill it with `hoopcast history import` or `hoopcast history pull`.",
            soft_wrap=True,
        )


def _download(settings: Settings, season: str) -> list[Path]:
    with Progress(
        "{task.description}", BarColumn(), DownloadColumn(), console=progress, transient=True
    ) as bar:
        task = bar.add_task(season, total=None)
        return download_season(
            settings,
            season,
            lambda name, done, size: bar.update(task, description=name, completed=done, total=size),
        )


def _import(connection: Connection, pending: Iterator[Imported], json: bool) -> None:
    files = []
    for file in pending:
        progress.print(
            f"{printable(file.path)}: {_contents([file]) if file.format else 'set aside'}", soft_wrap=True
        )
        files.append(file)
    seasons, unsettled = holdings(connection), without_result(connection)
    if json:
        missing = [game_id for season in seasons for game_id in season.missing_plays]
        changes = _totals(files, "games_changed", "lines_changed")
        gaps = {
            "missing_plays": missing,
            "missing_stints": _missing_stints(seasons),
            "without_result": unsettled,
        }
        print_json(_totals(seasons, "games", "plays") | changes | gaps | {"files": files})
        return
    for file in files:
        if file.notes:
            results.print("\n  ".join(map(printable, [file.path, *file.notes])), soft_wrap=True)
    _print_gaps(seasons, unsettled)
    taken = [file for file in files if file.format]
    results.print(f"\nTook {len(taken):,} of {len(files):,} files: {_contents(taken)}.", soft_wrap=True)
    results.print(
        "The history holds {games:,} games and {plays:,} plays.".format(**_totals(seasons, "games", "plays"))
    )


def _contents(files: list[Imported]) -> str:
    held = (f"{count:,} {name}" for name, count in _totals(files, "games", "plays", "lines").items() if count)
    changed = sum(_totals(files, "games_changed", "lines_changed").values())
    return f"{', '.join(held) or 'no games'}; {f'{changed:,} new or changed' if changed else 'nothing new'}"


def _totals(rows: Sequence[Imported | Holdings], *names: str) -> dict[str, int]:
    return {name: sum(getattr(row, name) for row in rows) for name in names}


def _seasons_table(seasons: list[Holdings]) -> Table:
    headings = ("Games", "Dated", "With plays", "Stints", "Box score", "Line", "Plays")
    table = Table(
        "Season",
        *(Column(heading, justify="right") for heading in headings),
        "Last game",
        box=None,
        pad_edge=False,
    )
    for held in seasons:
        counts = (
            held.games,
            held.dated,
            held.with_plays,
            held.with_stints,
            held.with_box_score,
            held.with_line,
            held.plays,
        )
        table.add_row(held.season, *(f"{count:,}" for count in counts), str(held.last_game or ""))
    return table


def _missing_stints(seasons: list[Holdings]) -> list[str]:
    return [game_id for season in seasons for game_id in season.missing_stints]


def _print_gaps(seasons: list[Holdings], unsettled: list[str]) -> None:
    gaps = {f"{held.season}: the plays are missing for": held.missing_plays for held in seasons}
    gaps["Rated at team level only, as their line-ups could not be rebuilt:"] = _missing_stints(seasons)
    gaps["Not counted until a log or a final gives the result:"] = unsettled
    for gap, game_ids in gaps.items():
        if game_ids:
            more = f" and {len(game_ids) - _IDS_SHOWN:,} more" if len(game_ids) > _IDS_SHOWN else ""
            results.print(printable(f"{gap} {', '.join(game_ids[:_IDS_SHOWN])}{more}"), soft_wrap=True)
