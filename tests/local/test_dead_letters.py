"""`hoopcast dead-letters` on what it cannot list or send. The processors' tests cover the rest."""

import json
from datetime import UTC, datetime

import msgspec

from hoopcast.streaming.messages import DeadLetter
from hoopcast.streaming.topics import DEAD_LETTERS, PLAYS
from hoopcast.streaming.writer import Writer
from tests.support.processes import hoopcast


def test_what_cannot_be_sent_again_is_named_and_stops_nothing(kafka, settings):
    def letter(offset, value, topic=None):
        where = topic or PLAYS.name(settings), 0, offset
        return msgspec.json.encode(DeadLetter(*where, b"g", value, "evaluator", "bad", datetime.now(UTC)))

    with Writer(settings) as writer:
        for value in (b"not JSON", None, letter(6, b"{}", "elsewhere"), letter(7, None), letter(8, b"{}")):
            writer.send(DEAD_LETTERS, "g", value)

    result = hoopcast(settings, "dead-letters", "--resend", "--json")

    assert [sent["id"] for sent in json.loads(result.stdout)] == ["plays/0/8"]
    assert result.stderr.count("is not one of ours") == 3
    assert "plays/0/7 cannot be sent again" in result.stderr
