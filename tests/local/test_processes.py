import os
from dataclasses import replace
from pathlib import Path

import pytest

from hoopcast.errors import HoopcastError
from hoopcast.settings import Settings
from hoopcast_cli.local.process import Process
from hoopcast_cli.local.service import environment_of
from hoopcast_cli.local.supervisor import PAUSES, SETTLED_SECONDS, Supervisor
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
    supervisor, now, starts = Supervisor(ward, started_at=0), 0.0, []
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
    supervisor = Supervisor(ward, started_at=0)
    for failures in range(1, 2 * len(PAUSES)):
        assert "is being restarted" in supervisor.check(failures * SETTLED_SECONDS)
        assert ward.launches == failures


def test_a_service_reads_the_settings_that_it_was_given(monkeypatch):
    monkeypatch.setenv("HOOPCAST_MODEL", "left-over")
    given = replace(Settings.from_environment(), model=None, demo=True, record=Path("a b"), poll_seconds=0.5)

    monkeypatch.setattr(os, "environ", environment_of(given))

    assert Settings.from_environment() == given
