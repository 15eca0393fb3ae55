"""Prints results to standard output and progress to standard error, and checks output files."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import msgspec
from cyclopts import Parameter
from rich.console import Console
from rich.table import Column, Table

from hoopcast.atomic_write import require_writable

# With markup off, text from a file or a feed is printed as it is.
results = Console(markup=False, highlight=False, emoji=False)
progress = Console(markup=False, highlight=False, emoji=False, stderr=True)

# A file that a command will write. One that cannot be is refused before any work is done.
OutputFile = Annotated[Path, Parameter(validator=lambda _, path: path and require_writable(path))]

JsonFlag = Annotated[bool, Parameter(help="Report in JSON.")]


def plain_table(header: Sequence[str | Column], rows: Iterable[Iterable[str]], labels: int) -> Table:
    """Make a table with no rules. The first `labels` columns hold words, and the rest hold numbers."""
    numbers = (Column(str(name), justify="right", no_wrap=True) for name in header[labels:])
    table = Table(*header[:labels], *numbers, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    return table


def print_json(value: object) -> None:
    try:
        print(msgspec.json.encode(value).decode(), flush=True)
    except BrokenPipeError:
        results.on_broken_pipe()
