"""`hoopcast dead-letters` lists what could not be handled, sends it again, or clears it."""

import msgspec
from rich.table import Table

from hoopcast.messages.public import DeadLetter
from hoopcast.streaming import dead_letters as library
from hoopcast.text import printable
from hoopcast_cli.output import print_json, progress, results


def dead_letters(
    *ids: str, game: str | None = None, resend: bool = False, clear: bool = False, json: bool = False
) -> None:
    """List the records that could not be handled, send them again, or clear them.

    Parameters
    ----------
    ids
        Only these, as the list names them.
    game
        Only those with this game id as their key.
    resend
        Write their bytes back to the topics they came from. One that fails again makes a new dead letter.
    clear
        Delete them for good. With --resend, only those that were sent.
    json
        Print JSON, with each record's key and value in base64.
    """
    letters, not_resent, unreadable = library.dead_letters(*ids, game=game, resend=resend, clear=clear)
    for partition, offset in unreadable:
        progress.print(f"Offset {offset} of partition {partition} is not one of ours.")
    for letter_id in not_resent:
        progress.print(f"{letter_id} cannot be sent again: its dead letter holds no value.")
    if json:
        print_json([{"id": name, **msgspec.structs.asdict(letter)} for name, letter in letters.items()])
    elif done := [f"Sent {len(letters)} again."] * resend + [f"Cleared {len(letters)}."] * clear:
        results.print(" ".join(done))
    else:
        results.print(_table(letters) if letters else "No dead letters.")


def _table(letters: dict[str, DeadLetter]) -> Table:
    table = Table("id", "failed at (UTC)", "key", "reason", box=None)
    for name, letter in letters.items():
        key = (letter.key or b"")[:64].decode(errors="replace")
        table.add_row(name, f"{letter.failed_at:%Y-%m-%d %H:%M:%S}", printable(key), printable(letter.reason))
    return table
