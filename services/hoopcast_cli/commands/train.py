"""`hoopcast train` fits a model on the history, and keeps it as a version."""

from typing import Annotated

from cyclopts import Parameter

import hoopcast
from hoopcast.game.seasons import describe_seasons
from hoopcast.models.registry import DEFAULT
from hoopcast.rating.priors import PriorChoice
from hoopcast_cli.output import JsonFlag, OutputFile, print_json, results


def train(
    *,
    seasons: str,
    model: str = DEFAULT,
    prior: PriorChoice = "line",
    output: Annotated[OutputFile | None, Parameter(alias="-o")] = None,
    json: JsonFlag = False,
) -> None:
    """Fit a model on the history's regular-season games, and store it as a version.

    Parameters
    ----------
    seasons
        One season, like 2016-17, or a range, like 2000-01:2015-16 or the WNBA's 2011:2023.
    model
        NAME, with any options after commas, like snapshot,neighbours=2.
    prior
        The best pregame source to train with.
    output
        Write the version to this file in place of storing it.
    """
    trained = hoopcast.train(seasons=seasons, model=model, prior=prior, output=output)
    version, used, left_out = trained.version, trained.games, trained.left_out
    if json:
        about = {"ref": version.ref, "seasons": version.seasons, "options": version.options}
        print_json(about | {"games": used, "left_out": left_out, "scores": version.scores})
        return
    lines = [f"Trained {version.ref} on {used:,} games of {describe_seasons(version.seasons)}."]
    if left_out:
        lines.append(f"Games left out because their plays are missing, cut short or wrong: {left_out:,}.")
    if version.scores:
        scores = ", ".join(f"{measure} {value:.4f}" for measure, value in version.scores.items())
        lines.append(f"With {version.seasons[-1]} held out: {scores}.")
    promote = f"hoopcast models promote {version.ref}{version.league.option}"
    lines.append(f"Wrote {output}." if output else f"To run it live: {promote}")
    results.print(*lines, sep="\n", soft_wrap=True)
