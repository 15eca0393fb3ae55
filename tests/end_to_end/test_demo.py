"""`hoopcast up --demo` as a newcomer runs it: on servers that it starts itself."""

import re
import signal
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from hoopcast.servers.process import Process
from hoopcast_cli.service_names import SERVICES
from tests.support.processes import eventually

README = Path(__file__).parents[2] / "README.md"
SLOW_DEMO = ("--demo", "--games", 2, "--speed", 5)


def first_line_from_the_readmes_consumer(settings):
    code = re.search(r"```python\n(.*?)```", README.read_text(), re.DOTALL)[1]
    assert len(code.splitlines()) <= 10
    code = code.replace("127.0.0.1:9092", settings.brokers[0])
    assert settings.brokers[0] in code
    with subprocess.Popen([sys.executable, "-u", "-c", code], stdout=subprocess.PIPE, text=True) as consumer:
        try:
            return consumer.stdout.readline()
        finally:
            consumer.kill()


def check_the_page_and_the_readmes_consumer(demo):
    settings = demo.settings
    page = f"http://127.0.0.1:{settings.gateway_port}"
    assert settings.brokers[0] in demo.printed
    assert page in demo.printed
    assert re.fullmatch(r"simulated: .* \d+\.\d%\n", first_line_from_the_readmes_consumer(settings))

    def listening():
        sockets = [each for process in demo.left_running() for each in process.net_connections()]
        return [each.laddr for each in sockets if each.status == psutil.CONN_LISTEN]

    eventually(lambda: settings.gateway_port in [address.port for address in listening()])
    assert {address.ip for address in listening()} == {"127.0.0.1"}
    assert b"<html" in build_opener(ProxyHandler({})).open(page).read()


def check_that_the_other_league_shares_the_servers_and_takes_the_next_port(demo, up):
    settings = demo.settings
    kafka = Process("kafka", settings.home / "kafka").pid
    wnba = up(
        settings, "--league", "wnba", "--demo", "--games", 1, "--speed", "max", "--exit-when-done", "--json"
    )
    assert wnba.summary()["games"] == 1
    assert f"{settings.brokers[0]}, topic hoopcast-wnba." in wnba.printed
    assert f"http://127.0.0.1:{settings.gateway_port + 1}" in wnba.printed
    assert Process("kafka", settings.home / "kafka").pid == kafka
    assert all(demo.service(name).running for name in SERVICES)
    assert Process("postgres", settings.home / "postgres").running
    assert "restarted" not in demo.printed


def check_that_a_run_outlives_its_servers(demo):
    demo.wait_for("\nQ2 ")
    for name in ("kafka", "postgres"):
        # `kill` would wait for the server to be gone, and `up` may have restarted it before it looks.
        Process(name, demo.settings.home / name).send(signal.SIGKILL, children=True)
        demo.wait_for(f"{name} stopped, and is being restarted")
    demo.wait_for("stay up until Ctrl-C")
    _, since = demo.printed.split("postgres stopped", 1)
    assert re.search(r": 3 scored, 0 not scored\.\n  Brier 0\.(?!0000)\d{4}  hoopcast", since)


def check_that_exit_when_done_as_the_last_user_stops_the_servers(settings, up):
    servers = [Process(name, settings.home / name) for name in ("kafka", "postgres")]
    last = up(settings, "--demo", "--games", 1, "--speed", "max", "--exit-when-done", "--json")
    last.wait_for("Logs   ")
    assert {server.pid for server in servers} < {process.pid for process in last.left_running()}

    assert last.summary()["games"] == 1
    assert last.left_running() == []
    assert not any(server.running for server in servers)
    assert list((settings.home / "replays").iterdir()) == []


def test_a_demo_is_read_shared_killed_and_taken_over_and_ctrl_c_leaves_nothing(
    up, no_servers_named, run, monkeypatch
):
    """It is one story, since each start of the servers and the services takes seconds."""
    settings = no_servers_named
    first = up(settings, *SLOW_DEMO)
    first.wait_for("to win (simulated)")
    check_the_page_and_the_readmes_consumer(first)

    monkeypatch.setenv("HOOPCAST_HOME", str(settings.home))
    with pytest.raises(SystemExit, match="another `hoopcast up` is running"):
        run("up", "--demo")
    assert "hoopcast:" in run("models", "list")
    check_that_the_other_league_shares_the_servers_and_takes_the_next_port(first, up)

    first.popen.kill()
    assert len(first.left_running()) > len(SERVICES)
    again = up(settings, "--demo", "--games", 3, "--speed", 300)
    check_that_a_run_outlives_its_servers(again)

    restarts = again.printed.count("restarted")
    again.popen.send_signal(signal.SIGINT)
    eventually(lambda: not again.service("ingest").running)
    again.popen.send_signal(signal.SIGINT)  # An impatient second one.
    again.popen.wait(60)
    assert first.left_running() == again.left_running() == []
    assert again.printed.count("restarted") == restarts
    assert list((settings.home / "replays").iterdir()) == []
    check_that_exit_when_done_as_the_last_user_stops_the_servers(settings, up)


@pytest.mark.parametrize("way", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_while_starting_leaves_nothing(up, no_servers_named, way):
    starting = up(no_servers_named, *SLOW_DEMO)
    eventually(lambda: Process("postgres", no_servers_named.home / "postgres").running, seconds=240)
    starting.note_processes()
    assert starting.left_running()

    starting.popen.send_signal(way)

    assert starting.popen.wait(60) == 0
    assert starting.left_running() == []
