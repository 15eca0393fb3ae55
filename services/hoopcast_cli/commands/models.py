"""`hoopcast models` checks, imports and compares versions, and chooses which ones run."""

import sys
from pathlib import Path

from cyclopts import App
from rich.table import Column, Table

import hoopcast
from hoopcast.game.seasons import describe_seasons
from hoopcast.models.versions import ModelVersion
from hoopcast.reports.formatting import interval
from hoopcast.text import printable
from hoopcast_cli.output import JsonFlag, print_json, progress, results

models = App(name="models")


@models.command(name="list")
def list_versions(*, json: JsonFlag = False) -> None:
    """List every version with its role, and compare each with the default on the same unseen games."""
    listed = hoopcast.list_models()
    for problem in listed.problems:
        progress.print(f"hoopcast: {printable(problem)}", soft_wrap=True)
    if json:
        print_json(listed.versions)
        return
    headings = ("Role", "Trained on", "Brier", "Against the default")
    table = Table(Column("Version", no_wrap=True), *headings, box=None, pad_edge=False)
    notes: dict[str, None] = {}
    for version in listed.versions:
        brier, gap = "", "unscored"
        if found := version.comparison:
            brier, gap = f"{found.brier:.4f}", interval(found.versus_default, "+.4f")
            note = (
                f"Scored on the same {found.games:,} games of {describe_seasons(found.seasons)}, which none "
                "trained on. Lower is better, and ± gives the 95% interval."
            )
        else:
            note = f"Unscored: {printable(version.unscored or '')}."
        notes[note] = None
        gap = "" if version.role == "default" else gap
        table.add_row(version.ref, version.role, describe_seasons(version.seasons), brier, gap)
    results.print(table, *notes, sep="\n")


@models.command
def check(model: str, /, *, train: str | None = None, json: JsonFlag = False) -> None:
    """Test that a model does not look ahead and shows good sense. Exit with 1 if it fails any check.

    Parameters
    ----------
    model
        NAME:VERSION, NAME for the version trained last, or a file that ends in .model.
    train
        First fit NAME on these seasons, without storing it.
    """
    is_file = model.endswith(".model")
    checks = hoopcast.check_model(ModelVersion.from_file(model) if is_file else model, train=train)
    if json:
        print_json({"rows": checks})
    else:
        for each in checks:
            outcome, problem = ("FAIL", f": {printable(each.problem)}") if each.problem else ("pass", "")
            results.print(f"{outcome}  It {each.name}{problem}", soft_wrap=True)
    if any(each.problem for each in checks):
        sys.exit(1)


@models.command(name="import")
def import_version(file: Path, /, *, json: JsonFlag = False) -> None:
    """Store the version in a file. It runs only once it is promoted.

    Parameters
    ----------
    file
        What `hoopcast train --output` wrote.
    """
    version = hoopcast.import_model(file)
    if json:
        print_json({"ref": version.ref, "seasons": version.seasons})
    else:
        promote = f"hoopcast models promote {version.ref}{version.league.option}"
        results.print(f"Stored {version.ref}.\nTo run it live: {promote}", soft_wrap=True)


@models.command
def promote(model: str, /, *, challenger: bool = False, force: bool = False, json: JsonFlag = False) -> None:
    """Make a version the default in games not yet started, unless it is clearly worse or unscored.

    Parameters
    ----------
    model
        NAME:VERSION, or NAME for the version trained last.
    challenger
        Run and score it beside the default instead.
    force
        Make it the default without checking it or comparing it with the default.
    """
    promotion = hoopcast.promote(model, challenger=challenger, force=force)
    if json:
        print_json(promotion)
        return
    if found := promotion.comparison:
        results.print(f"{found}: {found.verdict}.", soft_wrap=True)
    _show_roles(promotion, json=False)


@models.command
def stop(model: str, /, *, json: JsonFlag = False) -> None:
    """Stop running a challenger in games not yet started.

    Parameters
    ----------
    model
        NAME or NAME:VERSION.
    """
    _show_roles(hoopcast.stop_challenger(model), json)


@models.command
def rollback(*, json: JsonFlag = False) -> None:
    """Undo the latest `promote` or `stop`. Run it again to undo the one before."""
    _show_roles(hoopcast.rollback(), json)


def _show_roles(running: "hoopcast.Promotion", json: bool) -> None:
    if json:
        print_json({"default": running.default, "challengers": running.challengers})
    else:
        results.print(f"Default: {running.default}\nChallengers: {', '.join(running.challengers) or 'none'}")
