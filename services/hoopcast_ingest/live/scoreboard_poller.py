"""Polls the scoreboards. Each listed game gets a task of its own, so that a slow one delays no other."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from typing import get_args

import structlog

from hoopcast.game.game import Game
from hoopcast.messages.followed_games import FollowedGame
from hoopcast.publishing.conventions import Stopwatch
from hoopcast.sources.polling.http import PollError
from hoopcast.sources.polling.scoreboard import Scoreboard
from hoopcast.telemetry import metrics
from hoopcast_ingest.backoff import Backoff, Outage, scaled
from hoopcast_ingest.live.game_poller import GamePoller, State
from hoopcast_ingest.live.known_games import KnownGames, note_listing
from hoopcast_ingest.live.poll_context import PollContext
from hoopcast_ingest.live.scoreboards import EspnScoreboard, NbaScoreboard

# The pauses between polls of a scoreboard, at the default interval. During a game its score is a check
# on the plays, but ESPN caches it for 6 s.
_GAMES_LIVE_SECONDS = 6
_GAMES_TO_COME_SECONDS = 20
_NO_GAMES_SECONDS = 300

log = structlog.get_logger(__name__)


@dataclass
class Listings:
    """Holds what one feed's scoreboard last listed, and whether it is failing."""

    source: EspnScoreboard | NbaScoreboard
    outage: Outage
    latest: Scoreboard | None = None


class ScoreboardPoller:
    """Takes games from the preferred feed's scoreboard, and from the other's while that is down."""

    def __init__(self, context: PollContext, tasks: asyncio.TaskGroup, known: KnownGames) -> None:
        self._context, self._tasks, self._known = context, tasks, known
        self.listings = {
            "espn": Listings(EspnScoreboard(context), Outage(context.interval, Stopwatch(context.now))),
            "nba": Listings(NbaScoreboard(context), Outage(context.interval, Stopwatch(context.now))),
        }
        self._pollers: dict[str, GamePoller] = {}
        for game in known.games.values():
            if not game.finished:
                self._follow(game, game.listings[game.feed])

    @property
    def open_games(self) -> list[GamePoller]:
        return [each for each in self._pollers.values() if each.state and not each.followed.finished]

    @property
    def feed_of_new_games(self) -> str:
        context = self._context
        return context.standby if self.listings[context.preferred].outage.is_down else context.preferred

    async def keep_polling(self, name: str) -> None:
        interval, listings = self._context.interval, self.listings[name]
        backoff, loop = Backoff(name, "scoreboard", interval), asyncio.get_running_loop()
        while True:
            if not self._is_wanted(name):
                listings.latest = None
                listings.outage.end()
                await asyncio.sleep(interval)
                continue
            listings.outage.before_poll()
            try:
                scoreboard = await listings.source.read()
            except PollError as error:
                listings.outage.failed(error)
                await asyncio.sleep(backoff.failed(error))
                continue
            backoff.succeeded()
            listings.outage.end()
            self._follow_listed(name, scoreboard)
            polled_at = loop.time()
            # The pause is judged anew as it passes, since a game may tip off meanwhile.
            while (left := polled_at + scaled(self._pause(name), interval) - loop.time()) > 0:  # noqa: ASYNC110
                await asyncio.sleep(min(left, interval))

    async def save_and_count_games(self) -> None:
        while True:
            self._pollers = {key: each for key, each in self._pollers.items() if not each.followed.finished}
            states = Counter(poller.state for poller in self.open_games)
            for state in get_args(State):
                metrics.GAMES.labels(state).set(states[state])
            self._known.save(self._context.today)
            await asyncio.sleep(min(self._context.interval, 1))

    def _is_wanted(self, name: str) -> bool:
        if name in (self._context.preferred, self.feed_of_new_games):
            return True
        pollers = [each for each in self._pollers.values() if each.followed.status != "final"]
        return any(each.followed.feed == name or each.may_switch for each in pollers)

    def _pause(self, name: str) -> int:
        games, latest = self.open_games, self.listings[name].latest
        if any(each.state == "live" and each.followed.feed == name for each in games):
            return _GAMES_LIVE_SECONDS
        waiting = any(each.followed.status != "final" for each in self._pollers.values())
        return _GAMES_TO_COME_SECONDS if waiting or (latest and latest.unreadable) else _NO_GAMES_SECONDS

    def _follow_listed(self, name: str, scoreboard: Scoreboard) -> None:
        listings = self.listings[name]
        for reason in scoreboard.unreadable:
            metrics.FEED_POLLS.labels(name, "game", "unreadable").inc()
            if not listings.latest or reason not in listings.latest.unreadable:
                log.warning(reason, outcome="unreadable")
        listings.latest = scoreboard
        for listed in scoreboard.games:
            game = self._known.find(listed)
            if game is None:
                if name == self.feed_of_new_games:
                    self._follow(self._known.add(listed), listed)
            elif not game.finished:
                self._pollers[game.game_id].relist(listed)
            elif note_listing(game, listed):
                game.finished = False
                self._follow(game, listed)
        # A game's id is saved before anything is published under it.
        self._known.save(self._context.today)

    def _follow(self, game: FollowedGame, listed: Game) -> None:
        poller = self._pollers[game.game_id] = GamePoller(game, listed, self._context)
        self._tasks.create_task(poller.follow())
