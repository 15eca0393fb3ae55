import asyncio
import time
from dataclasses import replace

import msgspec
import pytest

from hoopcast.game.record import Game
from hoopcast.publishing import Publisher
from hoopcast_ingest.live.documents import open_session
from hoopcast_ingest.live.feeds import Espn, Nba
from hoopcast_ingest.live.follower import Desk, Follower
from hoopcast_ingest.live.results import Results
from tests.support.feed_server import feed_server
from tests.support.pipeline import updates_of
from tests.support.plays_topic import published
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
        self.publisher = Publisher(replace(settings, postgres_dsn=None), self.clock)
        self.feed = {"espn": Espn, "nba": Nba}[game.feed](session, settings)
        desk = Desk(self.feed, self.publisher, Results(), None, settings.poll_seconds, self.clock)
        self.follower = Follower(self.listing(listed), desk)

    def listing(self, status):
        self.game.list_on(self.server, status)
        day = [self.game.date] if self.game.feed == "espn" else []
        (listed,) = self.run(self.feed.scoreboard(*day).read()).games
        return listed

    def poll(self, *copies):
        """Once for each copy. Returns the pauses."""
        pauses = []
        for copy in copies:
            self.game.play_on(self.server, copy)
            pauses.append(self.run(self.follower.poll()))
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


@pytest.fixture
def run():
    with asyncio.Runner() as runner:
        yield runner.run


@pytest.fixture
def session(run):
    async def opened():
        return open_session()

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


@pytest.fixture
def watch(kafka, settings, server, session, run):
    watches = []

    def start(game, listed="live"):
        watches.append(Watch(game, listed, server, server.as_feeds_of(settings), session, run))
        return watches[-1]

    yield start
    for each in watches:
        each.publisher.close()
