import asyncio
import json
import threading
from contextlib import ExitStack, suppress
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

import pytest

from hoopcast.streaming.writer import Writer
from hoopcast_gateway import service
from tests.gateway.records import on_the_wire
from tests.support.processes import eventually


class Gateway:
    """The real service on the real broker, in a thread, so that a test can lower its limits."""

    def __init__(self, settings, stack):
        self.settings, self._stack = settings, stack
        self.writer = stack.enter_context(Writer(settings))
        self.url = f"http://127.0.0.1:{settings.gateway_port}"

    def start(self):
        loop = asyncio.new_event_loop()
        self._task = loop.create_task(service.run(self.settings))

        def serve():
            with suppress(asyncio.CancelledError), asyncio.Runner(loop_factory=lambda: loop):
                loop.run_until_complete(self._task)

        self._thread = threading.Thread(target=serve)
        self._thread.start()
        eventually(self._is_ready)

    def stop(self):
        if self._thread.is_alive():
            self._task.get_loop().call_soon_threadsafe(self._task.cancel)
            self._thread.join()

    def send(self, *records):
        for record in records:
            self.writer.send(*on_the_wire(record))
        self.writer.flush()

    def open(self, path, **headers):
        try:
            return self._stack.enter_context(urlopen(Request(self.url + path, headers=headers), timeout=60))
        except HTTPError as reply:
            return self._stack.enter_context(reply)

    def get(self, path):
        return json.load(self.open(path))

    def holds(self, seq, game_id="g"):
        """Wait until the game has reached `seq`."""
        eventually(lambda: (self.get(f"/api/games/{game_id}?run=demo").get("latest") or {}).get("seq") == seq)

    def _is_ready(self):
        with suppress(URLError):
            return self.open("/api/runs").status == 200


@pytest.fixture
def gateway(settings, kafka):
    with ExitStack() as stack:
        gateway = Gateway(settings, stack)
        gateway.start()
        stack.callback(gateway.stop)
        yield gateway
