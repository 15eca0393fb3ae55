"""Results on the terminal, as tables or as JSON."""

from collections.abc import Sequence

from rich.table import Column, Table

from hoopcast.analysis.pregame.sections import Section
from hoopcast_cli.output import print_json, printable, results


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


def _table(section: Section) -> Table:
    columns = (
        Column(name) if place < section.labels else Column(name, justify="right", no_wrap=True)
        for place, name in enumerate(section.header)
    )
    table = Table(*columns, box=None, pad_edge=False)
    for row in section.rows:
        table.add_row(*row)
    return table
