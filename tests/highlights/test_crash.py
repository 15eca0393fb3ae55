"""The real predictor, killed at the worst moment, with no Postgres."""

import dataclasses
import signal

import msgspec
from msgspec.structs import replace

from hoopcast.streaming.producer import Producer
from hoopcast.streaming.topics import HIGHLIGHTS, SNAPSHOTS
from tests.highlights.crashing import crash_before_the_third_state
from tests.highlights.test_rules import play_by_play, thriller
from tests.snapshot_state.outcomes import in_turn
from tests.support.forking import ForkedService, forked
from tests.support.highlights import batches_of, highlights_from
from tests.support.pipeline import NOW, decoded
from tests.support.processes import eventually


def test_a_crash_repeats_one_highlight_exactly_and_loses_none(kafka, settings, nowhere):
    settings = dataclasses.replace(settings, postgres_dsn=f"postgresql://nobody@{nowhere}/none")
    whole = thriller("live")
    batches = batches_of(in_turn(*play_by_play(whole), whole))
    with Producer(settings) as writer:
        for progress, _ in batches:
            writer.send(SNAPSHOTS, progress.game_id, msgspec.json.encode(progress))

    crashing = ForkedService("predictor", settings, settings.home / "crashing", "test")
    crashing.launch(before=crash_before_the_third_state)
    crashing.child.join(120)
    assert crashing.child.exitcode == -signal.SIGKILL
    with forked(settings, "predictor"):
        eventually(lambda: decoded(settings, HIGHLIGHTS)[-1].kind == "final", 45)

    calm = highlights_from(batches)
    assert [replace(each, published_at=NOW) for each in decoded(settings, HIGHLIGHTS)] == calm[:3] + calm[2:]
