import asyncio

import msgspec
import pytest
from aiokafka import AIOKafkaProducer

from hoopcast.streaming.topics import PLAYS
from tests.support.plays_topic import published
from tests.support.simulated import simulate_game


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
def test_a_feed_may_compress_its_records_in_any_of_kafkas_ways(kafka, settings, codec):
    game = simulate_game(1)

    async def write():
        async with AIOKafkaProducer(bootstrap_servers=kafka, compression_type=codec) as producer:
            await producer.send_and_wait(
                PLAYS.name(settings), msgspec.json.encode(game), game.game_id.encode()
            )

    asyncio.run(write())
    assert published(settings) == [game]
