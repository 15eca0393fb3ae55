"""`hoopcast chart` draws one game's win probability."""

import datetime as dt
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import hoopcast
from hoopcast.game.seasons import as_date
from hoopcast.rating.priors import PriorChoice
from hoopcast.reports.figures import require_picture
from hoopcast_cli.input_notes import print_note, report_priors
from hoopcast_cli.output import OutputFile, progress


def chart(
    game: str | None = None,
    /,
    *paths: Path,
    date: dt.date | None = None,
    team: Sequence[str] = (),
    run: str | None = None,
    output: Annotated[OutputFile | None, Parameter(alias="-o")] = None,
    model: Sequence[str] = (),
    prior: PriorChoice = "line",
) -> None:
    """Draw one game's win probability, with its biggest plays.

    Parameters
    ----------
    game
        A game's id; or its teams and date, as in `CLE GSW 2016-06-19`; or a file that holds one game.
    paths
        Files or folders to read in place of the history: plays, and any game logs and betting lines.
    date
        The game's date, in place of its id.
    team
        One of its teams, to go with the date: a code, a city or a name.
    run
        Draw the curve that this replay or demo published.
    output
        The .png, .svg or .pdf file to write. The game's id with .png, if left out.
    model
        NAME or NAME:VERSION. Repeat it for a curve from each. By default, the curve of the game's page.
    prior
        The best pregame source to use.
    """
    words = [*filter(None, [game]), *map(str, paths)]
    days = [word for word in words if re.fullmatch(r"\d{4}-\d\d?-\d\d?", word) and not Path(word).exists()]
    if date or (days and (team or len(words) > 1)):
        game, date = None, date or as_date(days[0])
        paths = tuple(Path(word) for word in words if Path(word).exists())
        team = [*team, *(word for word in words if word not in days and not Path(word).exists())]
    elif game:
        output = output or Path(f"{Path(game).stem}.png")
        if (file := Path(game)).is_file():
            game, paths = None, (file, *paths)
    if output:
        require_picture(output)

    drawn = hoopcast.chart(
        game, team=team, date=date, run=run, model=model, prior=prior, files=paths, on_note=print_note
    )
    past = drawn.game
    drawn.save(output := output or Path(f"{past.game.game_id}.png"))
    if past.pregame:
        report_priors({past.pregame.source: 1}, int(past.game.date is None), prior)
    progress.print(f"Wrote {output}.", soft_wrap=True)
