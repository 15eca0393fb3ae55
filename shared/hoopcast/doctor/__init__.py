"""Checks whether this machine can follow live games, and says what to do if not."""

import asyncio
import threading
import time
from collections.abc import Callable
from itertools import chain
from typing import get_args

from hoopcast.doctor.diagnosis import Check, Diagnosis, Name
from hoopcast.doctor.feeds import check_internet
from hoopcast.doctor.servers import check_history, check_kafka
from hoopcast.servers.cleanup import sure_cleanup
from hoopcast.servers.sharing import with_local_servers
from hoopcast.settings import Settings

__all__ = ["Check", "Diagnosis", "diagnose"]

_DEADLINE_SECONDS = 8
_PROBES: dict[tuple[Name, ...], Callable[[Settings], list[Check]]] = {
    ("espn", "nba", "archives", "clock"): lambda settings: asyncio.run(check_internet(settings)),
    ("kafka",): check_kafka,
    ("postgres", "ratings"): check_history,
}


def diagnose(settings: Settings | None = None) -> Diagnosis:
    """Check the feeds, the archives, Kafka, Postgres, the clock and the ratings' age, and change nothing.

    A server that the settings do not name is the local one, and it is no fault if that is not running.
    """
    with sure_cleanup() as cleanup:
        checks = _run_probes(with_local_servers(settings or Settings.from_environment(), cleanup))
    return Diagnosis(all(check.state != "failed" for check in checks), checks)


def _run_probes(settings: Settings) -> list[Check]:
    # Each probe has failed until it says otherwise.
    found = {names: _failed(names, f"The check got no answer in {_DEADLINE_SECONDS} s.") for names in _PROBES}

    def run(names: tuple[Name, ...]) -> None:
        try:
            found[names] = _PROBES[names](settings)
        except Exception as error:  # Only the type is told, as a library's message may quote a password.
            found[names] = _failed(names, f"The check broke off ({type(error).__name__}).")

    # They are daemons, since a pool's thread that hangs would keep the program from ending.
    threads = [threading.Thread(target=run, args=[names], daemon=True) for names in _PROBES]
    deadline = time.monotonic() + _DEADLINE_SECONDS
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    return sorted(chain(*found.values()), key=lambda check: get_args(Name).index(check.name))


def _failed(names: tuple[Name, ...], finding: str) -> list[Check]:
    advice = "Check the network and the HOOPCAST_* variables."
    return [Check(name, "failed", finding, advice) for name in names]
