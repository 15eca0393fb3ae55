"""Makes dead letters, lists them, sends their records again, and clears them."""

import asyncio
import gzip
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
from kafka import TopicPartition
from msgspec.structs import replace

from hoopcast.blocking import run_blocking
from hoopcast.errors import HoopcastError
from hoopcast.messages.public import DeadLetter
from hoopcast.settings import Settings
from hoopcast.streaming.admin import admin
from hoopcast.streaming.async_producer import AsyncProducer
from hoopcast.streaming.producer import Producer
from hoopcast.streaming.reader import Record, read_to_end
from hoopcast.streaming.topics import CATALOGUE, DEAD_LETTERS, MAX_RECORD_BYTES, Topic

_KEY_BYTES = 256
_ROOM = MAX_RECORD_BYTES - 4096  # less the key and Kafka's own framing


async def send_dead_letter(
    producer: AsyncProducer,
    service: str,
    where: tuple[str, int, int],
    key: bytes | None,
    value: bytes | None,
    reason: str,
) -> None:
    """Store the record at that topic, partition and offset, with its bytes if they fit."""
    letter = DeadLetter(*where, key, value, service, reason, datetime.now(UTC))
    short_key = key and key[:_KEY_BYTES]
    # A broker's limit counts compressed bytes, so a record can unpack to any size.
    if len(key or b"") + len(value or b"") > MAX_RECORD_BYTES or not await asyncio.to_thread(_fits, letter):
        letter = replace(letter, key=short_key, value=None, reason=f"{reason} (too large to keep here)")
    await producer.send(DEAD_LETTERS, short_key or b"", [letter])


def _fits(letter: DeadLetter) -> bool:
    encoded = msgspec.json.encode(letter)
    return len(encoded) <= _ROOM or len(gzip.compress(encoded)) <= _ROOM


class DeadLetters(NamedTuple):
    """Holds the dead letters that were listed, sent again or cleared, and those that were passed over."""

    by_id: dict[str, DeadLetter]  # oldest first. An id names where a record came from, as in `plays/0/17`
    not_resent: list[str]  # the ids of those that hold no value to send
    unreadable: list[tuple[int, int]]  # the partition and offset of each record that is not one of ours


def dead_letters(
    *ids: str,
    game: str | None = None,
    resend: bool = False,
    clear: bool = False,
    settings: Settings | None = None,
) -> DeadLetters:
    """List the records that could not be handled: all, or only those with these ids, or only this game's.

    `resend` writes their bytes back to the topics they came from. `clear` deletes them for good, and with
    `resend` only those that were sent.
    """
    settings = settings or Settings.from_environment()
    topics = {topic.name(settings): topic for topic in CATALOGUE}
    records, letters = run_blocking(_read(settings, topics))
    if unknown := set(ids) - letters.keys():
        raise HoopcastError(f"there is no dead letter {min(unknown)!r}: `hoopcast dead-letters` lists them")
    chosen = {
        letter_id: letter
        for letter_id, letter in sorted(letters.items(), key=lambda named: named[1].failed_at)
        if (not ids or letter_id in ids) and (game is None or letter.key == game.encode())
    }
    not_resent = sorted(letter_id for letter_id in chosen if resend and chosen[letter_id].value is None)
    for letter_id in not_resent:
        del chosen[letter_id]
    if resend:
        with Producer(settings) as producer:
            for letter in chosen.values():
                producer.send(topics[letter.topic], letter.key, letter.value)
    if clear:
        clears_all = not (ids or resend) and game is None  # The unreadable then go too.
        cleared = {record for record, letter_id in records.items() if clears_all or letter_id in chosen}
        run_blocking(_delete(settings, records, cleared))
    unreadable = [(record.partition, record.offset) for record in records if not records[record]]
    return DeadLetters(chosen, not_resent, unreadable)


async def _read(
    settings: Settings, topics: dict[str, Topic]
) -> tuple[dict[Record, str | None], dict[str, DeadLetter]]:
    """Give each record's id, if it is readable, and each id's letter. A crash can store a letter twice."""
    records: dict[Record, str | None] = {}
    letters = {}
    async for record in read_to_end(settings, DEAD_LETTERS):
        records[record] = None
        with suppress(ValueError, KeyError):
            letter = msgspec.json.decode(record.value, type=DeadLetter)
            records[record] = letter_id = f"{topics[letter.topic].stem}/{letter.partition}/{letter.offset}"
            letters[letter_id] = letter
    return records, letters


async def _delete(settings: Settings, records: Collection[Record], cleared: set[Record]) -> None:
    """Delete some of the records that were read. Any that have come since then stay.

    Kafka can only cut a partition's start, so the others before the cut are first written again.
    """
    cuts = {record.partition: record.offset + 1 for record in records if record in cleared}
    async with AsyncProducer(settings) as producer:
        for record in records:
            if record not in cleared and record.offset < cuts.get(record.partition, 0):
                copy = msgspec.Raw(record.value)
                await producer.send(DEAD_LETTERS, record.key or b"", [copy], record.partition)
    with admin(settings) as cluster:
        # One at a time, since the client keeps a refusal's kind only if there is just one.
        for partition, offset in cuts.items():
            cluster.client.delete_records({TopicPartition(DEAD_LETTERS.name(settings), partition): offset})
