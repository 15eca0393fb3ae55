import os
from dataclasses import replace
from pathlib import Path

import pytest

from hoopcast.errors import HoopcastError
from hoopcast.servers.process import Process
from hoopcast.settings import Settings
from hoopcast_cli.up.notices import Notices
from hoopcast_cli.up.pipeline import Pipeline
from hoopcast_cli.up.supervisor import PAUSES, SETTLED_SECONDS, Supervisor, environment_of
from tests.support.processes import eventually


class Failing:
    def __init__(self, folder):
        self.process = Process("failing", folder)
        self.launches = 0

    def launch(self):
        self.launches += 1
        self.process.start(["sh", "-c", "echo out of luck; exit 1"])
        eventually(lambda: not self.process.running)


def test_another_command_can_find_and_stop_a_process(tmp_path):
    started = Process("sleeper", tmp_path)
    started.start(["sleep", "60"])

    found = Process("sleeper", tmp_path)
    assert found.running
    found.stop()

    eventually(lambda: not started.running, seconds=10)


def test_a_running_process_has_its_log_rotated_and_goes_on_writing(tmp_path, monkeypatch):
    monkeypatch.setattr("hoopcast.servers.process.MAX_LOG_BYTES", 1000)
    ward = Failing(tmp_path)
    script = "for n in 1 2; do seq ${n}000 ${n}999; until [ -e go$n ]; do sleep 0.02; done; done; echo end"
    ward.process.start(["sh", "-c", f"{script}; sleep 60"], cwd=tmp_path)
    log, old = ward.process.log, tmp_path / "failing.log.old"
    pipeline = Pipeline(Settings(), None, tmp_path, [Supervisor(ward.process, ward.launch, 0)], Notices([]))
    try:
        for n in (1, 2):
            eventually(lambda n=n: log.read_text().endswith(f"{n}999\n"))
            assert list(pipeline.supervise()) == []
            assert old.read_text().split() == [str(line) for line in range(n * 1000, n * 1000 + 1000)]
            (tmp_path / f"go{n}").touch()
        assert eventually(log.read_text) == "end\n"
        assert {path.stat().st_mode & 0o777 for path in (log, old)} == {0o600}
    finally:
        ward.process.kill()


def test_a_reused_pid_is_not_taken_for_the_process(tmp_path):
    (tmp_path / "gone.pid").write_text(str(os.getpid()))
    assert not Process("gone", tmp_path).running


def test_a_process_that_dies_while_starting_is_reported_with_its_last_words(tmp_path):
    ward = Failing(tmp_path)
    ward.launch()
    with pytest.raises(HoopcastError, match=r"(?s)failing stopped while starting.*out of luck"):
        ward.process.wait_until(lambda: False)


def test_restarts_slow_down_and_then_give_up_with_the_cause(tmp_path):
    ward = Failing(tmp_path)
    supervisor, now, starts = Supervisor(ward.process, ward.launch, started_at=0), 0.0, []
    while len(starts) < len(PAUSES):
        supervisor.check(now)
        if ward.launches > len(starts):
            starts.append(now)
        now += 0.5

    assert starts == [0, 1, 2.5, 5, 9.5, 18]
    with pytest.raises(HoopcastError, match=r"(?s)keeps stopping.*out of luck"):
        supervisor.check(now)


def test_a_process_that_fails_only_now_and_then_is_always_restarted_at_once(tmp_path):
    ward = Failing(tmp_path)
    supervisor = Supervisor(ward.process, ward.launch, started_at=0)
    for failures in range(1, 2 * len(PAUSES)):
        assert "is being restarted" in supervisor.check(failures * SETTLED_SECONDS)
        assert ward.launches == failures


def test_a_service_reads_the_settings_that_it_was_given(monkeypatch):
    monkeypatch.setenv("HOOPCAST_MODEL", "left-over")
    given = replace(Settings.from_environment(), model=None, demo=True, record=Path("a b"), poll_seconds=0.5)

    monkeypatch.setattr(os, "environ", environment_of(given))

    assert Settings.from_environment() == given
