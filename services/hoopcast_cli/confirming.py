"""Says what a change to the history will do, and asks before it is made."""

import sys
from collections.abc import Callable
from typing import Annotated

from cyclopts import Parameter
from rich.prompt import Confirm

from hoopcast.errors import HoopcastError
from hoopcast.history import undo
from hoopcast.history.coverage import WronglyStored
from hoopcast.text import printable
from hoopcast_cli.output import print_json, progress, results

Yes = Annotated[bool, Parameter(help="Do not ask first.")]
DryRun = Annotated[bool, Parameter(help="Only say what would change.")]

_GAMES_SHOWN = 10


def confirm_and_make(
    make: Callable[..., undo.Effects],
    heading: str,
    about: dict[str, object],
    yes: bool,
    dry_run: bool,
    json: bool,
) -> None:
    """Say what `make` will change and, on a terminal, ask. No lock is held while the user thinks."""
    effects = make(dry_run=True)
    for line in _in_words(heading, effects):
        (progress if json else results).print(printable(line), soft_wrap=True)
    if sys.stdin.isatty() and not (yes or dry_run or _confirmed()):
        raise HoopcastError("nothing was changed")
    if not dry_run:
        effects = make()
    if json:
        print_json(about | vars(effects) | {"dry_run": dry_run})
    else:
        results.print("Nothing was changed, as this is a dry run." if dry_run else "Done.")


def _confirmed() -> bool:
    try:
        return Confirm.ask("Go on?", console=progress, default=False)
    except EOFError:
        return False


def _in_words(heading: str, effects: undo.Effects) -> list[str]:
    lines = []
    for effect in dict.fromkeys(row.effect for row in effects.rows):
        rows = [row for row in effects.rows if row.effect == effect]
        lines.append(f"  games {effect}: {len(rows):,}")
        for row in rows[:_GAMES_SHOWN]:
            result = "no result" if row.home_score is None else f"{row.away_score}-{row.home_score}"
            lines.append(f"    {named(row)}, {result}")
        if len(rows) > _GAMES_SHOWN:
            lines.append(f"    and {len(rows) - _GAMES_SHOWN:,} more")
    for name in ("lines_changed", "scores_deleted", "scores_restored", "injury_reports_deleted"):
        if count := getattr(effects, name):
            lines.append(f"  {name.replace('_', ' ')}: {count:,}")
    if not lines:
        return [f"{heading} changes no game or line: what it held came from elsewhere too, or is gone."]
    return [f"{heading} has these effects:", *lines]


def named(game: undo.GameEffect | WronglyStored) -> str:
    """Write a game's id, teams and date."""
    return f"{game.game_id}, {game.away_team} at {game.home_team}" + (f" on {game.date}" if game.date else "")
