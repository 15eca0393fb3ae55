"""Prints what `predict` and `chart` both say of the files that they read and the priors that they used."""

from hoopcast.rating.priors import PriorChoice
from hoopcast.reports.formatting import describe_priors
from hoopcast.text import printable
from hoopcast_cli.output import progress


def print_note(note: str) -> None:
    progress.print(printable(note), soft_wrap=True)


def report_priors(used: dict[str, int], undated: int, wanted: PriorChoice) -> None:
    """Say which priors the games really got, and what to give for better ones."""
    print_note(describe_priors(used))
    if wanted != "none" and undated:
        print_note(
            f"Games with no date, and so no line or rating: {undated:,}. Add their game log or box score."
        )
