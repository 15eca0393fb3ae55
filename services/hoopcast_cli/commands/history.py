"""`hoopcast history` fills, shows, corrects and backs up the history."""

from functools import partial
from pathlib import Path

from cyclopts import App
from rich.progress import BarColumn, DownloadColumn, Progress
from rich.table import Column, Table

from hoopcast.database import open_history
from hoopcast.history.coverage import SeasonCoverage, Status
from hoopcast.history.imports import Imported
from hoopcast.history.undo import find_change
from hoopcast.text import printable
from hoopcast_cli.confirming import DryRun, Yes, confirm_and_make, named
from hoopcast_cli.output import JsonFlag, print_json, progress, results
from hoopcast_cli.suggestions import in_this_league

history = App(name="history")

_IDS_SHOWN = 10
_CHANGED = ("games_changed", "lines_changed", "injury_reports_changed")
_COUNTS = {
    "games": "Games",
    "dated": "Dated",
    "with_plays": "With plays",
    "with_stints": "Stints",
    "with_box_score": "Box score",
    "with_line": "Line",
    "plays": "Plays",
}


@history.command(name="import")
def import_paths(paths: list[Path], /, *, json: JsonFlag = False) -> None:
    """Add files or folders of plays, game logs, lines, injury reports and feed replies. It is safe to repeat.

    Parameters
    ----------
    paths
        Files or folders, in any order. The format is told from the contents.
    """
    with open_history() as stored:
        files = stored.import_files(*paths, on_file=_print_file)
        _print_import(files, stored.status(), json)


@history.command
def pull(seasons: str, /, *, json: JsonFlag = False) -> None:
    """Download and add ESPN's plays, box scores and lines. Run it again to fetch what has changed.

    Parameters
    ----------
    seasons
        One season, 2023-24, or a range, 2019-20:2023-24. The WNBA's are written 2024.
    """
    bar = Progress("{task.description}", BarColumn(), DownloadColumn(), console=progress, transient=True)
    task = bar.add_task("", total=None)

    def show(name: str, done: int, size: int | None) -> None:
        bar.update(task, description=name, completed=done, total=size)

    with open_history() as stored:
        with bar:
            files = stored.pull(seasons, on_file=_print_file, on_progress=show)
        _print_import(files, stored.status(), json)


@history.command
def status(*, json: JsonFlag = False) -> None:
    """Show each season's finished games, and how many have a date, plays, stints, a box score and a line."""
    with open_history() as stored:
        held = stored.status()
    if json:
        print_json(held)
        return
    if held.seasons or held.without_result:
        results.print(_seasons_table(held.seasons))
        _print_gaps(held)
    elif not held.injuries:
        empty = "The history is empty: fill it with `hoopcast history import` or `hoopcast history pull`."
        results.print(in_this_league(empty), soft_wrap=True)
    for each in held.injuries:
        results.print(f"{each.season}: {each.reports:,} injury reports, for {each.games:,} finished games")
    _print_ids("Removed, and kept out until you import them or undo the removal:", held.removed)
    for remedy in dict.fromkeys(game.remedy for game in held.wrongly_stored):
        results.print(f"\nThese fail the check of a finished game. {remedy}", soft_wrap=True)
        for game in held.wrongly_stored:
            if game.remedy == remedy:
                results.print(printable(f"  {named(game)}: {game.reason}"), soft_wrap=True)


@history.command
def remove(games: list[str], /, *, yes: Yes = False, dry_run: DryRun = False, json: JsonFlag = False) -> None:
    """Take games out, with their scores. Feeds and pulls do not bring them back; an import or undo does.

    Parameters
    ----------
    games
        Game ids, of any provider.
    """
    with open_history() as stored:
        confirm_and_make(partial(stored.remove, *games), "Removing", {}, yes, dry_run, json)


@history.command
def undo(
    number: int | None = None, /, *, yes: Yes = False, dry_run: DryRun = False, json: JsonFlag = False
) -> None:
    """Take back an import, a pull or a removal.

    Parameters
    ----------
    number
        Its number in `hoopcast history log`. The default is the latest.
    """
    with open_history() as stored:
        change = find_change(stored.connection, number)
        heading = f"Undoing {change.kind} {change.number} ({change.subject})"
        confirm_and_make(
            partial(stored.undo, change.number), heading, {"undoing": change}, yes, dry_run, json
        )


@history.command
def log(*, json: JsonFlag = False) -> None:
    """List the imports, pulls and removals that can be undone, newest first."""
    with open_history() as stored:
        rows = stored.log()
    if json:
        print_json({"rows": rows})
    elif rows:
        table = Table("Number", "When (UTC)", "Kind", Column("Of", overflow="fold"), box=None, pad_edge=False)
        for row in rows:
            table.add_row(str(row.number), f"{row.made_at:%Y-%m-%d %H:%M}", row.kind, printable(row.subject))
        results.print(table)
    else:
        results.print("There is nothing to undo.")


@history.command
def backup(file: Path, /, *, replace: bool = False) -> None:
    """Save games, models, predictions and scores to one file. The services may go on running.

    Parameters
    ----------
    file
        The file to write.
    replace
        Overwrite the file if it exists.
    """
    with open_history() as stored:
        stored.backup(file, replace=replace)
    results.print(printable(f"Saved the history to {file}."), soft_wrap=True)


@history.command
def restore(file: Path, /, *, replace: bool = False) -> None:
    """Fill the database from a backup, all or nothing.

    Parameters
    ----------
    file
        What `hoopcast history backup` wrote.
    replace
        Discard what the database holds. Without this, only an empty one is filled.
    """
    with open_history() as stored:
        stored.restore(file, replace=replace)
        _print_totals(stored.status())


def _print_file(file: Imported) -> None:
    contents = _contents([file]) if file.format else "set aside"
    progress.print(f"{printable(file.path)}: {contents}", soft_wrap=True)


def _print_import(files: list[Imported], held: Status, json: bool) -> None:
    if json:
        gaps = {
            "missing_plays": [game_id for season in held.seasons for game_id in season.missing_plays],
            "missing_stints": _missing_stints(held),
            "without_result": held.without_result,
        }
        changed = _totals(files, *_CHANGED)
        print_json({"games": held.games, "plays": held.plays} | changed | gaps | {"files": files})
        return
    for file in files:
        if file.notes:
            results.print("\n  ".join(map(printable, [file.path, *file.notes])), soft_wrap=True)
    _print_gaps(held)
    taken = [file for file in files if file.format]
    results.print(f"\nTook {len(taken):,} of {len(files):,} files: {_contents(taken)}.", soft_wrap=True)
    _print_totals(held)


def _print_totals(held: Status) -> None:
    results.print(f"The history holds {held.games:,} games and {held.plays:,} plays.")


def _contents(files: list[Imported]) -> str:
    counts = _totals(files, "games", "plays", "lines", "injury_reports")
    held = (f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items() if count)
    changed = sum(_totals(files, *_CHANGED).values())
    return f"{', '.join(held) or 'no games'}; {f'{changed:,} new or changed' if changed else 'nothing new'}"


def _totals(files: list[Imported], *names: str) -> dict[str, int]:
    return {name: sum(getattr(file, name) for file in files) for name in names}


def _seasons_table(seasons: list[SeasonCoverage]) -> Table:
    counts = (Column(heading, justify="right") for heading in _COUNTS.values())
    table = Table("Season", *counts, "Last game", box=None, pad_edge=False)
    for row in seasons:
        table.add_row(row.season, *(f"{getattr(row, name):,}" for name in _COUNTS), str(row.last_game or ""))
    return table


def _missing_stints(held: Status) -> list[str]:
    return [game_id for season in held.seasons for game_id in season.missing_stints]


def _print_gaps(held: Status) -> None:
    for season in held.seasons:
        _print_ids(f"{season.season}: the plays are missing for", season.missing_plays)
    _print_ids("Rated at team level only, as their line-ups could not be rebuilt:", _missing_stints(held))
    _print_ids("Not counted until a log or a final gives the result:", held.without_result)


def _print_ids(heading: str, game_ids: list[str]) -> None:
    if game_ids:
        more = f" and {len(game_ids) - _IDS_SHOWN:,} more" if len(game_ids) > _IDS_SHOWN else ""
        results.print(printable(f"{heading} {', '.join(game_ids[:_IDS_SHOWN])}{more}"), soft_wrap=True)
