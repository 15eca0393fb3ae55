import signal

import msgspec
from msgspec.structs import replace

from hoopcast.history.connection import connect
from hoopcast.streaming.admin import admin
from hoopcast.streaming.producer import Producer
from hoopcast.streaming.topics import PLAYS, SNAPSHOTS
from tests.support.forking import forked
from tests.support.processes import eventually, log_of, serving
from tests.support.simulated import simulate_game


def test_sigterm_ends_a_service_whose_thread_is_stuck_on_a_server(kafka, settings, connection):
    with connect(settings) as holder, holder.transaction():
        holder.execute("LOCK TABLE run_games, scores")
        with serving(settings, "evaluator") as services:
            process = services["evaluator"].process
            waiting = (
                "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'"
            )
            eventually(lambda: connection.execute(waiting).rowcount)
            process.send(signal.SIGTERM)
            eventually(lambda: not process.running)
            assert "stopped" in [line["event"] for line in log_of(services["evaluator"])]


def test_a_service_stopped_in_a_backlog_commits_just_what_it_has_done(kafka, settings):
    game, sent = simulate_game(1), 1500
    with Producer(settings) as writer:
        for game_id in map(str, range(sent)):
            writer.send(PLAYS, game_id, msgspec.json.encode(replace(game, game_id=game_id)))
    with forked(settings, "snapshot-state") as services, admin(settings) as cluster:
        process = services["snapshot-state"].process
        eventually(lambda: cluster.lag("predictor", SNAPSHOTS))
        process.send(signal.SIGTERM)
        eventually(lambda: not process.running)
        done = cluster.lag("predictor", SNAPSHOTS)
        assert cluster.lag("snapshot-state", PLAYS) == sent - done > 0
