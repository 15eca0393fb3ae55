"""`hoopcast dead-letters`: what could not be handled, and a second try for it."""

import asyncio

import msgspec
from rich.table import Table

from hoopcast.errors import HoopcastError
from hoopcast.settings import Settings
from hoopcast.streaming.messages import DeadLetter
from hoopcast.streaming.reader import read_to_end
from hoopcast.streaming.topics import CATALOGUE, DEAD_LETTERS, Topic
from hoopcast.streaming.writer import Writer
from hoopcast_cli.output import print_json, printable, progress, results


def dead_letters(*ids: str, game: str | None = None, resend: bool = False, json: bool = False) -> None:
    """List the records that could not be handled, or send them again.

    Parameters
    ----------
    ids
        Only these, as the list names them.
    game
        Only those with this game id as their key.
    resend
        Write their bytes back to the topics they came from. One that fails again makes a new dead letter.
    json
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
        letters = _resend(settings, letters)
    if json:
        print_json([{"id": name, **msgspec.structs.asdict(letter)} for name, letter in letters.items()])
    elif resend:
        results.print(f"Sent {len(letters)} again.")
    else:
        results.print(_table(letters) if letters else "No dead letters.")


async def _read(settings: Settings) -> dict[str, DeadLetter]:
    """By where each came from, oldest first. A crash can bury one record twice, and it is listed once."""
    topics, letters = _topics_by_name(settings), {}
    async for record in read_to_end(settings, DEAD_LETTERS):
        try:
            letter = msgspec.json.decode(record.value, type=DeadLetter)
            letters[f"{topics[letter.topic].stem}/{letter.partition}/{letter.offset}"] = letter
        except (ValueError, KeyError):
            progress.print(f"Offset {record.offset} of partition {record.partition} is not one of ours.")
    return dict(sorted(letters.items(), key=lambda named: named[1].failed_at))


def _resend(settings: Settings, letters: dict[str, DeadLetter]) -> dict[str, DeadLetter]:
    """Those that were sent."""
    topics, sent = _topics_by_name(settings), {}
    with Writer(settings) as writer:
        for name, letter in letters.items():
            if letter.value is None:
                progress.print(f"{name} cannot be sent again: its dead letter holds no value.")
            else:
                writer.send(topics[letter.topic], letter.key, letter.value)
                sent[name] = letter
    return sent


def _topics_by_name(settings: Settings) -> dict[str, Topic]:
    return {topic.name(settings): topic for topic in CATALOGUE}


def _table(letters: dict[str, DeadLetter]) -> Table:
    table = Table("id", "failed at (UTC)", "key", "reason", box=None)
    for name, letter in letters.items():
        key = (letter.key or b"")[:64].decode(errors="replace")
        table.add_row(name, f"{letter.failed_at:%Y-%m-%d %H:%M:%S}", printable(key), printable(letter.reason))
    return table
