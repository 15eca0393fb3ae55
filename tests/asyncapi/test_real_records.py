import json
import re
from pathlib import Path

import msgspec
import pytest
from jsonschema import Draft7Validator
from msgspec.structs import replace

import hoopcast
from hoopcast.game.game import Tick
from hoopcast.game.prior import Series
from hoopcast.streaming.asyncapi import asyncapi
from hoopcast.streaming.producer import Producer
from hoopcast.streaming.topics import CATALOGUE, DEAD_LETTERS, EVALUATIONS, HIGHLIGHTS, PLAYS, PROBABILITIES
from tests.support.forking import forked
from tests.support.pipeline import PROCESSORS, send
from tests.support.plays_topic import written
from tests.support.processes import eventually
from tests.support.simulated import simulate_game, so_far

DOCUMENT = asyncapi()


def validator(topic):
    """AsyncAPI's schemas are of draft 7, and a record must be exactly one of its channel's messages."""
    payloads = [message["payload"] for message in DOCUMENT["channels"][topic.stem]["messages"].values()]
    return Draft7Validator({"oneOf": payloads, "components": DOCUMENT["components"]})


def test_what_the_pipeline_writes_fits_the_document(settings, kafka):
    game = simulate_game(1)
    prior = replace(game.header.prior, line_margin=3.5, line_total=221.5, series=Series(2, 1, 0.9, 0.5))
    game = replace(game, header=replace(game.header, prior=prior))
    scheduled, tick = replace(so_far(game, 0), status="scheduled"), Tick(game_id=game.game_id, run=game.run)
    send(settings, [scheduled, so_far(game, 50), tick, game])
    with Producer(settings) as writer:
        writer.send(PLAYS, "broken", b"{")
    hoopcast.publish_forecasts([hoopcast.OutsideForecast(game.game_id, "market", 0.6)], settings)
    with forked(settings, *PROCESSORS):
        eventually(lambda: written(settings, EVALUATIONS) and written(settings, DEAD_LETTERS))
        eventually(lambda: written(settings, HIGHLIGHTS))

    for topic in (topic for topic in CATALOGUE if topic.public):
        values, check = [record.value for record in written(settings, topic)], validator(topic)
        assert values
        for value in set(values) - {b"{"}:
            check.validate(json.loads(value))


def test_a_broken_game_does_not_pass_for_a_tick():
    game = msgspec.to_builtins(so_far(simulate_game(1), 3))
    assert validator(PLAYS).is_valid(game)
    assert not validator(PLAYS).is_valid(game | {"status": "over"})


@pytest.mark.parametrize(("place", "topic"), [(0, PROBABILITIES), (1, EVALUATIONS)])
def test_the_examples_for_consumers_fit_the_document(place, topic):
    page = (Path(__file__).parents[2] / "docs/reference/topics.md").read_text()
    validator(topic).validate(json.loads(re.findall(r"```json\n(.*?)```", page, re.DOTALL)[place]))
