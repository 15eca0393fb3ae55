"""`hoopcast dead-letters`, and the size of record that a dead letter holds."""

import asyncio
import json
import random
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import msgspec
import pytest

from hoopcast.errors import HoopcastError
from hoopcast.messages.public import DeadLetter
from hoopcast.streaming.async_producer import AsyncProducer
from hoopcast.streaming.dead_letters import dead_letters, send_dead_letter
from hoopcast.streaming.producer import Producer
from hoopcast.streaming.reader import read_to_end
from hoopcast.streaming.topics import DEAD_LETTERS, MAX_RECORD_BYTES, MEGABYTE, PLAYS
from tests.support.plays_topic import written
from tests.support.processes import hoopcast


def letter(settings, offset, value=b"{}", topic=None, game=b"g"):
    where = topic or PLAYS.name(settings), 0, offset
    return msgspec.json.encode(DeadLetter(*where, game, value, "evaluator", "bad", datetime.now(UTC)))


def store(settings, *values):
    with Producer(settings) as writer:
        for value in values:
            writer.send(DEAD_LETTERS, "g", value)


def held(settings):
    return dead_letters(settings=settings)


@pytest.fixture
def command(kafka, settings, run, monkeypatch):
    """Run `hoopcast dead-letters` in this process, and give its output."""
    monkeypatch.setenv("HOOPCAST_KAFKA_BROKERS", kafka)
    monkeypatch.setenv("HOOPCAST_TOPIC_PREFIX", settings.topic_prefix)
    return partial(run, "dead-letters")


def test_what_cannot_be_sent_again_is_named_and_stops_nothing_and_stays(kafka, settings):
    foreign = letter(settings, 6, topic="elsewhere")
    store(settings, b"not JSON", None, foreign, letter(settings, 7, None), letter(settings, 8))

    result = hoopcast(settings, "dead-letters", "--resend", "--clear", "--json")

    assert [sent["id"] for sent in json.loads(result.stdout)] == ["plays/0/8"]
    assert result.stderr.count("is not one of ours") == 3
    assert "plays/0/7 cannot be sent again" in result.stderr
    assert (list(held(settings).by_id), len(written(settings, PLAYS))) == (["plays/0/7"], 1)


def test_clearing_takes_those_chosen_and_then_all(command, settings):
    store(settings, *(letter(settings, n, game=b"%d" % (n % 2)) for n in range(5)), b"not JSON")
    before = held(settings).by_id

    assert command("--game", "none", "--clear") == "Cleared 0.\n"
    assert command("--game", "1", "--clear") == "Cleared 2.\n"
    assert held(settings).by_id == {name: before[name] for name in ("plays/0/0", "plays/0/2", "plays/0/4")}
    assert command("--clear") == "Cleared 3.\n"
    assert written(settings, DEAD_LETTERS) == []


def test_python_chooses_by_id_lists_a_repeat_once_and_refuses_an_unknown_id(kafka, settings):
    store(settings, letter(settings, 1), letter(settings, 2), letter(settings, 1), b"not JSON")
    with pytest.raises(HoopcastError, match="there is no dead letter 'plays/0/3'"):
        dead_letters("plays/0/1", "plays/0/3", clear=True, settings=settings)
    assert list(held(settings).by_id) == ["plays/0/2", "plays/0/1"]

    assert list(dead_letters("plays/0/1", clear=True, settings=settings).by_id) == ["plays/0/1"]
    left = held(settings)
    assert (list(left.by_id), len(left.unreadable)) == (["plays/0/2"], 1)


def test_a_dead_letter_that_comes_while_others_are_cleared_stays(kafka, settings, monkeypatch):
    async def read_and_add_one(*arguments):
        async for record in read_to_end(*arguments):
            yield record
        store(settings, letter(settings, 2))

    store(settings, letter(settings, 1))
    with monkeypatch.context() as patch:
        patch.setattr("hoopcast.streaming.dead_letters.read_to_end", read_and_add_one)
        dead_letters(clear=True, settings=settings)
    assert list(held(settings).by_id) == ["plays/0/2"]


@pytest.mark.parametrize(
    ("value", "kept"),
    [
        (lambda: b"x" * (MAX_RECORD_BYTES - 1), True),
        (lambda: random.Random(1).randbytes(int(7.5 * MEGABYTE)), True),
        (lambda: random.Random(1).randbytes(MAX_RECORD_BYTES - 1), False),
    ],
    ids=["text at the limit", "noise", "noise at the limit"],
)
def test_a_large_record_is_kept_whole_if_it_can_be_and_listed_anyhow(kafka, settings, value, kept):
    async def send():
        async with AsyncProducer(settings) as outbox:
            await send_dead_letter(outbox, "evaluator", (PLAYS.name(settings), 0, 0), b"g", value(), "bad")

    asyncio.run(send())
    (stored,) = held(settings).by_id.values()
    assert (stored.value == value(), stored.reason == "bad") == (kept, kept)


def test_a_broker_that_is_away_is_reported_in_one_line(settings, nowhere):
    result = hoopcast(replace(settings, kafka_brokers=nowhere), "dead-letters")
    (line,) = result.stderr.splitlines()
    assert line.startswith(f"hoopcast: cannot reach Kafka at {nowhere}")
