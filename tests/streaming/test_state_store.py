import asyncio
import time
from dataclasses import replace
from types import SimpleNamespace

import msgspec

from hoopcast.game.game import Tick
from hoopcast.messages.internal import decode_state
from hoopcast.streaming import state_store
from hoopcast.streaming.async_producer import AsyncProducer
from hoopcast.streaming.producer import Producer
from hoopcast.streaming.reader import Record
from hoopcast.streaming.state_store import StateStore
from hoopcast.streaming.topics import GAME_STATE, PLAYS, SNAPSHOTS
from hoopcast_snapshot_state.advance import advance
from tests.support.servers import own_topics
from tests.support.simulated import simulate_game, so_far


def record_at(timestamp):
    return Record(PLAYS, 0, 0, None, b"", timestamp)


def test_the_newest_state_is_recalled_and_a_deleted_or_faulty_one_stops_no_other_game(kafka, settings):
    settings = replace(settings, topic_prefix=f"{settings.topic_prefix}-one", topic_partitions=1)
    older = advance(None, so_far(simulate_game(1), 10)).state
    newer = advance(older, so_far(simulate_game(1), 20)).state
    history = {"overtaken": [newer, older], "deleted": [newer, None], "begun-again": [newer, None, older]}

    async def get():
        async with AsyncProducer(settings) as producer:
            states = StateStore(settings, producer, GAME_STATE, decode_state)
            return [await states.get(record_at(0), Tick(game_id=game_id)) for game_id in history]

    with own_topics(settings):
        with Producer(settings) as writer:
            writer.send(GAME_STATE, "live/faulty", b'{"as_of": 1}')
            for game_id, states in history.items():
                for state in states:
                    writer.send(GAME_STATE, f"live/{game_id}", state and msgspec.json.encode(state))
        assert asyncio.run(get()) == [newer, None, older]


def test_a_state_is_deleted_once_records_are_sixty_days_younger_but_not_by_one_from_the_future(
    kafka, settings, monkeypatch
):
    settings = replace(settings, topic_prefix=f"{settings.topic_prefix}-one", topic_partitions=1)
    game = simulate_game(1)
    state, start = advance(None, game).state, time.time()

    async def is_kept(producer, record_days, clock_days):
        monkeypatch.setattr(state_store, "time", SimpleNamespace(time=lambda: start + clock_days * 86_400))
        first = StateStore(settings, producer, GAME_STATE, decode_state)
        record = record_at(start + record_days * 86_400)
        await first.get(record, game)
        await first.publish(record, game, SNAPSHOTS, [], None)
        recalled = [
            await each.get(record, game)
            for each in (first, StateStore(settings, producer, GAME_STATE, decode_state))
        ]
        assert recalled[0] == recalled[1]
        return recalled[0] == state

    async def follow():
        async with AsyncProducer(settings) as producer:
            states = StateStore(settings, producer, GAME_STATE, decode_state)
            await states.publish(record_at(start), game, SNAPSHOTS, [], state)
            return [await is_kept(producer, *days) for days in [(59, 99), (999, 1), (61, 61)]]

    with own_topics(settings):
        assert asyncio.run(follow()) == [True, True, False]
