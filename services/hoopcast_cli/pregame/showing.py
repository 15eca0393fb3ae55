"""Results on the terminal, as JSON, and as a web page."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich.table import Column, Table

from hoopcast.analysis.pregame.sections import Section
from hoopcast.drafts import replacing
from hoopcast_cli.output import print_json, printable, progress, results

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def show(result: object, sections: Sequence[Section], json: bool) -> None:
    if json:
        print_json(result)
        return
    for section in sections:
        if section is not sections[0]:
            results.print()
        results.print(printable(section.title), style="bold")
        if section.rows:
            results.print(_table(section))
        if section.note:
            results.print(section.note)


def write_report(
    path: Path, title: str, sections: Sequence[Section], figures: Mapping[str, "Figure"]
) -> None:
    from hoopcast.analysis.page import render

    with replacing(path) as draft:
        draft.write_text(render("pregame/report.html", figures, title=title, sections=sections), "utf-8")
    progress.print(f"Wrote {path}.", soft_wrap=True)


def _table(section: Section) -> Table:
    columns = (
        Column(name) if place < section.labels else Column(name, justify="right", no_wrap=True)
        for place, name in enumerate(section.header)
    )
    table = Table(*columns, box=None, pad_edge=False)
    for row in section.rows:
        table.add_row(*row)
    return table
