"""`hoopcast export` writes the history as files for a warehouse."""

import datetime as dt
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import hoopcast
from hoopcast.analysis.export import Format
from hoopcast.text import count_of
from hoopcast_cli.output import JsonFlag, print_json, results


def export(
    seasons: str | None = None,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    since: dt.date | None = None,
    format: Format = "parquet",
    json: JsonFlag = False,
) -> None:
    """Write games, plays with probabilities, scores, and all that was published, a file for each.

    Parameters
    ----------
    seasons
        A season such as 2023-24, or a range such as 2019-20:2023-24. Every season, if left out.
    output
        The folder to write to. An earlier export's files in it are replaced.
    since
        Only the games of this day and later.
    format
        The files' format.
    """
    written = hoopcast.export(seasons, output, since=since, format=format)
    if json:
        print_json({"rows": written})
        return
    for file in written:
        results.print(f"Wrote {file.path}: {count_of(file.rows, 'row')}.", soft_wrap=True)
