"""How commands print: results to standard output, and progress to standard error."""

import msgspec
from rich.console import Console

# With markup off, text from a file or a feed is printed as it is.
results = Console(markup=False, highlight=False, emoji=False)
progress = Console(markup=False, highlight=False, emoji=False, stderr=True)


def print_json(value: object) -> None:
    try:
        print(msgspec.json.encode(value).decode(), flush=True)
    except BrokenPipeError:
        results.on_broken_pipe()


def printable(text: str) -> str:
    """Outside text on one line, with nothing in it that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)
