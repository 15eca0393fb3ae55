import asyncio
import secrets
import time
from contextlib import suppress
from dataclasses import replace

import msgspec
import pytest

from hoopcast.game.game import Game
from hoopcast.history import finals, games
from hoopcast.publishing.publisher import IngestPublisher
from hoopcast.settings import Settings
from hoopcast.sources.polling.http import open_session
from hoopcast.streaming.admin import admin
from hoopcast.streaming.topics import FEED_STATUS, FOLLOWED_GAMES, PLAYS
from hoopcast_ingest.live.game_poller import GamePoller
from hoopcast_ingest.live.known_games import first_listed
from hoopcast_ingest.live.poll_context import PollContext
from hoopcast_ingest.live.startup import follow_games
from tests.support.feed_server import feed_server
from tests.support.pipeline import updates_of
from tests.support.plays_topic import published
from tests.support.processes import eventually
from tests.support.recorded_games import EspnGame, NbaGame


class Clock:
    """Stands still until a test moves it."""

    def __init__(self):
        self.now = time.time()

    def __call__(self):
        return self.now


class Watch:
    """A game followed over real HTTP onto the real broker, one poll at a time, with each pause skipped."""

    def __init__(self, game, listed, server, settings, session, run):
        self.game, self.server, self.settings, self.run = game, server, settings, run
        self.clock = Clock()
        self.publisher = IngestPublisher(settings, self.clock)
        context = PollContext(replace(settings, feed=game.feed), session, self.publisher, self.clock)
        self.feeds = context.feeds
        listing = self.listing(listed)
        self.poller = GamePoller(first_listed(listing, listing.game_id), listing, context)

    def listing(self, status, game=None):
        game = game or self.game
        game.list_on(self.server, status)
        day = [game.date] if game.feed == "espn" else []
        (listed,) = self.run(self.feeds[game.feed].scoreboard(*day).read()).games
        return listed

    def poll(self, *copies):
        """Once for each copy. Returns the pauses."""
        pauses = []
        for copy in copies:
            self.game.play_on(self.server, copy)
            pauses.append(self.run(self.poller.poll(self.game.feed)))
            self.clock.now += pauses[-1] or 0
        return pauses

    def poll_for(self, seconds, copy):
        until = self.clock.now + seconds
        while self.clock.now < until:
            self.poll(copy)

    def records(self):
        """Ends the watch."""
        self.publisher.close()
        return [record for record in published(self.settings) if isinstance(record, Game)]

    def copies(self):
        """How many different copies of the game were published."""
        return len({msgspec.json.encode((record.status, record.plays)) for record in self.records()})

    def updates(self):
        return [update for update in updates_of(self.records()) if update.kind != "heartbeat"]


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def server():
    with feed_server() as server:
        yield server


@pytest.fixture(scope="module")
def run():
    with asyncio.Runner() as runner:
        yield runner.run


@pytest.fixture(scope="module")
def session(run):
    async def opened():
        return open_session(Settings())

    session = run(opened())
    yield session
    run(session.close())


@pytest.fixture
def espn(data):
    return EspnGame(data)


@pytest.fixture
def nba(data):
    return NbaGame(data)


@pytest.fixture(params=["espn", "nba"])
def game(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def cluster(kafka):
    with admin(Settings(kafka_brokers=kafka)) as cluster:
        yield cluster


@pytest.fixture
def kafka_only(cluster, kafka, tmp_path):
    """Settings with no database, and only the topics that ingest writes, which are far quicker to make."""
    settings = replace(
        Settings.from_environment(),
        home=tmp_path / "home",
        kafka_brokers=kafka,
        topic_prefix=f"test-{secrets.token_hex(4)}",
        topic_partitions=1,
    )
    topics = {
        topic.name(settings): {
            "num_partitions": 1,
            "replication_factor": 1,
            "configs": topic.config(settings),
        }
        for topic in (PLAYS, FEED_STATUS, FOLLOWED_GAMES)
    }
    cluster.create(topics)
    yield settings
    cluster.client.delete_topics(list(topics))


@pytest.fixture
def watch(kafka_only, server, session, run):
    watches = []

    def start(game, listed="live"):
        watches.append(Watch(game, listed, server, server.as_feeds_of(kafka_only), session, run))
        return watches[-1]

    yield start
    for each in watches:
        each.publisher.close()


@pytest.fixture
def live(kafka_only, server):
    return replace(server.as_feeds_of(kafka_only), poll_seconds=0.05)


@pytest.fixture
def live_with_history(kafka, settings, server):
    return replace(server.as_feeds_of(settings), poll_seconds=0.05)


@pytest.fixture
def follow_until(run, clock):
    """Run ingest in this process until `probe` gives something, and return that."""

    async def follow(settings, probe):
        ingest = asyncio.create_task(follow_games(settings, clock))
        try:
            return await asyncio.to_thread(eventually, lambda: ingest.done() or probe())
        finally:
            ingest.cancel()
            with suppress(asyncio.CancelledError):
                await ingest

    return lambda settings, probe: run(follow(settings, probe))


def history_after(settings, connection):
    """The history once the evaluator's writer has had every record so far."""
    for record in published(settings):
        if isinstance(record, Game):
            (finals.add_final if record.status == "final" else finals.reopen)(connection, record)
    return games.load(connection)


def copies(settings, status):
    return [record for record in published(settings) if isinstance(record, Game) and record.status == status]
