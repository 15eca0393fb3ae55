"""`hoopcast dead-letters`: what could not be handled, and a second try for it."""

import asyncio
from typing import Annotated

import msgspec
from cyclopts import Parameter
from rich.table import Table

from hoopcast.errors import HoopcastError
from hoopcast.settings import Settings
from hoopcast.streaming.messages import DeadLetter
from hoopcast.streaming.reader import read_to_end
from hoopcast.streaming.topics import CATALOGUE, DEAD_LETTERS
from hoopcast.streaming.writer import Writer
from hoopcast_cli.output import print_json, printable, results


def dead_letters(
    *ids: str,
    game: str | None = None,
    resend: bool = False,
    as_json: Annotated[bool, Parameter("--json")] = False,
) -> None:
    """List the records that could not be handled, or send them again.

    Parameters
    ----------
    ids
        Only these, as the list names them.
    game
        Only those with this game id as their key.
    resend
        Write their bytes back to the topics they came from. One that fails again makes a new dead letter.
    as_json
        Print JSON, with each record's key and value in base64.
    """
    settings = Settings.from_environment()
    letters = asyncio.run(_read(settings))
    if unknown := set(ids) - letters.keys():
        raise HoopcastError(f"there is no dead letter {min(unknown)!r}: `hoopcast dead-letters` lists them")
    letters = {
        name: letter
        for name, letter in letters.items()
        if (not ids or name in ids) and (game is None or letter.key == game.encode())
    }
    if resend:
        letters = {name: letter for name, letter in letters.items() if letter.value is not None}
        _resend(settings, letters)
    if as_json:
        print_json([{"id": name, **msgspec.structs.asdict(letter)} for name, letter in letters.items()])
    elif resend:
        results.print(f"Sent {len(letters)} again.")
    else:
        results.print(_table(letters) if letters else "No dead letters.")


async def _read(settings: Settings) -> dict[str, DeadLetter]:
    """By where each came from, oldest first. A crash can bury one record twice, and it is listed once."""
    letters = [
        msgspec.json.decode(r.value, type=DeadLetter) async for r in read_to_end(settings, DEAD_LETTERS)
    ]
    letters.sort(key=lambda letter: letter.failed_at)
    return {f"{letter.topic.split('.')[-2]}/{letter.partition}/{letter.offset}": letter for letter in letters}


def _resend(settings: Settings, letters: dict[str, DeadLetter]) -> None:
    topics = {topic.name(settings): topic for topic in CATALOGUE}
    with Writer(settings) as writer:
        for letter in letters.values():
            writer.send(topics[letter.topic], letter.key, letter.value)


def _table(letters: dict[str, DeadLetter]) -> Table:
    table = Table("id", "failed at (UTC)", "key", "reason", box=None)
    for name, letter in letters.items():
        key = (letter.key or b"")[:64].decode(errors="replace")
        table.add_row(name, f"{letter.failed_at:%Y-%m-%d %H:%M:%S}", printable(key), printable(letter.reason))
    return table
