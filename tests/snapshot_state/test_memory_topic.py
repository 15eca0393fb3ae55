import asyncio
from dataclasses import replace

import msgspec

from hoopcast.streaming.outbox import Outbox
from hoopcast.streaming.topics import GAME_STATE
from hoopcast.streaming.writer import Writer
from hoopcast_snapshot_state.advance import advance
from hoopcast_snapshot_state.memory import Memory
from tests.support.servers import own_topics
from tests.support.simulated import simulate_game, so_far


def test_the_newest_state_is_recalled_and_a_deleted_or_faulty_one_stops_no_other_game(kafka, settings):
    settings = replace(settings, topic_prefix=f"{settings.topic_prefix}-one", topic_partitions=1)
    older, newer = (advance(None, so_far(simulate_game(1), plays)).state for plays in (10, 20))
    history = {b"overtaken": [newer, older], b"deleted": [newer, None], b"begun again": [newer, None, older]}

    async def recall():
        async with Outbox(settings) as outbox:
            memory = Memory(settings, outbox)
            return [await memory.recall(0, key) for key in history]

    with own_topics(settings):
        with Writer(settings) as writer:
            writer.send(GAME_STATE, b"faulty", b'{"as_of": 1}')
            for key, states in history.items():
                for state in states:
                    writer.send(GAME_STATE, key, state and msgspec.json.encode(state))
        assert asyncio.run(recall()) == [newer, None, older]
