import signal

from hoopcast.history.connection import connect
from tests.support.processes import eventually, log_of, serving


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
