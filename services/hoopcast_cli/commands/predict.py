"""`hoopcast predict` turns files of plays into a file of probabilities."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import hoopcast
from hoopcast.analysis.probability_table import Every
from hoopcast.models.registry import DEFAULT
from hoopcast.rating.priors import PriorChoice
from hoopcast.text import count_of
from hoopcast_cli.input_notes import print_note, report_priors
from hoopcast_cli.output import OutputFile, progress


def predict(
    paths: list[Path],
    /,
    *,
    output: Annotated[OutputFile, Parameter(alias="-o")],
    model: str = DEFAULT,
    every: Every = "play",
    prior: PriorChoice = "line",
) -> None:
    """Turn files of plays into probabilities, with no server.

    The files tell their league. Where a folder holds both, `--league` chooses.

    Parameters
    ----------
    paths
        Files or folders of play-by-play, and any game logs and betting lines that go with it.
    output
        The .csv or .parquet file to write.
    model
        NAME or NAME:VERSION. One that is not shipped is read from the history.
    every
        A row for every play, or for every second.
    prior
        The best pregame source to use. A game with no line gets the rating, and with no rating, home court.
    """
    wrote = hoopcast.predict(*paths, output=output, model=model, prior=prior, every=every, on_note=print_note)
    report_priors(wrote.priors, wrote.undated, prior)
    progress.print(f"Wrote {output}: {count_of(wrote.games, 'game')}, by {wrote.model}.", soft_wrap=True)
