"""Games that name a version which the predictor has not loaded, on the real broker and database."""

from contextlib import ExitStack, contextmanager
from dataclasses import replace as with_fields

import msgspec
import psycopg
import pytest
from aiokafka.partitioner import DefaultPartitioner
from msgspec.structs import replace

from hoopcast.history import model_versions
from hoopcast.models.versions import shipped
from hoopcast.streaming.admin import admin
from hoopcast.streaming.producer import Producer
from hoopcast.streaming.topics import DEAD_LETTERS, PROBABILITIES, SNAPSHOTS
from tests.support.forking import forked
from tests.support.pipeline import decoded
from tests.support.plays_topic import progress_of
from tests.support.processes import eventually, get, log_of
from tests.support.simulated import simulate_game, so_far

STORED = with_fields(shipped("leader"), seasons=("1999-00",))


@contextmanager
def refusing_connections(postgres, connection):
    statement = f'ALTER DATABASE "{connection.info.dbname}" ALLOW_CONNECTIONS'
    with psycopg.connect(postgres, autocommit=True) as server:
        server.execute(f"{statement} false")
        try:
            yield
        finally:
            server.execute(f"{statement} true")


def snapshots(game_id, *refs):
    game = simulate_game(5)
    game = replace(game, game_id=game_id, header=replace(game.header, models=refs))
    return progress_of([so_far(game, plays) for plays in range(1, 5)])


def send(settings, *records):
    with Producer(settings) as writer:
        for record in records:
            writer.send(SNAPSHOTS, record.game_id, msgspec.json.encode(record))


def seqs(settings, game_id):
    return [update.seq for update in decoded(settings, PROBABILITIES) if update.game_id == game_id]


def keys_of_one_partition(count):
    names = (f"game-{number}" for number in range(100))
    return [name for name in names if DefaultPartitioner()(name.encode(), [0, 1], [0, 1]) == 0][:count]


@pytest.mark.usefixtures("kafka")
def test_a_game_waits_alone_for_its_default_through_a_kill_and_a_rebalance(settings, postgres, connection):
    model_versions.save(connection, STORED)
    waits, flows, unknown = keys_of_one_partition(3)
    waiting, flowing = snapshots(waits, STORED.ref), snapshots(flows, "hoopcast", STORED.ref)

    def lag():
        with admin(settings) as cluster:
            return cluster.lag("predictor", SNAPSHOTS)

    with ExitStack() as stack:
        with refusing_connections(postgres, connection):
            send(settings, waiting[0], flowing[0], snapshots(unknown, "leader:0")[0], waiting[1], flowing[1])
            predictor = stack.enter_context(forked(settings, "predictor"))["predictor"]
            eventually(lambda: seqs(settings, flows) == [1, 2])
            eventually(lambda: 'games_waiting{topic="snapshots"} 2.0' in get(predictor, "/metrics")[1])
            eventually(lambda: STORED.ref in get(predictor, "/health/ready")[1])
            assert get(predictor, "/health/live")[0] == 200
            assert 'skipped_total{reason="missing"} 2.0' in get(predictor, "/metrics")[1]

            predictor.process.kill()
            predictor.launch()
            send(settings, waiting[2], flowing[2])
            eventually(lambda: 3 in seqs(settings, flows))

            second = stack.enter_context(forked(settings, "predictor", instance="second"))["predictor"]
            eventually(lambda: any(line.get("partitions") == 1 for line in log_of(second)))
            send(settings, waiting[3], flowing[3])
            eventually(lambda: 4 in seqs(settings, flows))
            assert (seqs(settings, waits), lag()) == ([], 9)

        eventually(lambda: lag() == 0)
        assert seqs(settings, waits) == [1, 2, 3, 4]
        assert [letter.key.decode() for letter in decoded(settings, DEAD_LETTERS)] == [unknown]
        for service in (predictor, second):
            eventually(lambda service=service: get(service, "/health/ready")[0] == 200)
