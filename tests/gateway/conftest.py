import asyncio
import json
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import sync_playwright

from hoopcast.servers.kafka import Kafka
from hoopcast.servers.ports import free_port
from hoopcast.settings import Settings
from hoopcast.streaming.admin import admin, create_topics
from hoopcast.streaming.producer import Producer
from hoopcast_gateway import service
from hoopcast_gateway.past import history_reader
from hoopcast_gateway.tonight.store import TOPICS
from tests.gateway.browser import OFFLINE, opened
from tests.gateway.records import on_the_wire
from tests.support.processes import eventually


class Gateway:
    """The real service on the real broker, in a thread, so that a test can lower its limits."""

    def __init__(self, settings, stack):
        self.settings, self._stack = settings, stack
        self.writer = stack.enter_context(Producer(settings))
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

    def restart(self, **changes):
        """Start again with other settings, and with empty topics if those name others."""
        self.stop()
        before, self.settings = self.settings, replace(self.settings, **changes)
        if self.settings.topic_prefix != before.topic_prefix:
            self._stack.enter_context(_its_topics(self.settings))
            self._stack.callback(self.stop)
            self.writer = self._stack.enter_context(Producer(self.settings))
        self.start()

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
        if self._task.done():
            self._task.result()
        with suppress(URLError):
            return self.open("/api/runs").status == 200


@contextmanager
def _its_topics(settings):
    """Only those that the gateway reads, since topics are most of what a test costs the broker."""
    options = {"num_partitions": settings.topic_partitions, "replication_factor": 1}
    topics = {topic.name(settings): options | {"configs": topic.config(settings)} for topic in TOPICS}
    with admin(settings) as cluster:
        cluster.create(topics)
        yield
        cluster.client.delete_topics(list(topics))


@contextmanager
def _started(settings):
    with ExitStack() as stack:
        gateway = Gateway(settings, stack)
        gateway.start()
        stack.callback(gateway.stop)
        yield gateway


@pytest.fixture
def gateway(settings, request):
    # With `kafka` among the arguments, `settings` would make every topic.
    settings = replace(settings, kafka_brokers=request.getfixturevalue("kafka"))
    with _its_topics(settings), _started(settings) as gateway:
        yield gateway


@pytest.fixture
def workers_in_threads(monkeypatch):
    """The history is read in this process, which has imported the analysis already."""
    monkeypatch.setattr(history_reader, "_process", lambda *_, **__: ThreadPoolExecutor(1))


@pytest.fixture
def gateway_and_its_own_kafka(tmp_path):
    kafka = Kafka(tmp_path, free_port())
    settings = Settings(kafka_brokers=kafka.address, topic_partitions=1, gateway_port=free_port())
    with ExitStack() as stack:
        stack.callback(kafka.process.kill)
        kafka.start()
        create_topics(settings)
        yield stack.enter_context(_started(settings)), kafka


@pytest.fixture(scope="module")
def browser():
    # The shell draws no window of its own, and opens a page for a third of the work.
    found = map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser"))
    if not (chromium := next(filter(None, found), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def page(browser, gateway):
    with opened(browser, gateway, 1280) as page:
        yield page


@pytest.fixture
def phone(browser, gateway):
    with opened(browser, gateway, 390) as page:
        yield page
