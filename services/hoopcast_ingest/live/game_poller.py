"""Polls one game, from the day's scoreboard until long after its final, on whichever feed gives it."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import structlog

from hoopcast.errors import HoopcastError
from hoopcast.game.game import Game
from hoopcast.messages.followed_games import FollowedGame
from hoopcast.publishing.conventions import STALE_SECONDS, Stopwatch
from hoopcast.sources.polling.http import PollError
from hoopcast.sources.polling.responses import Report
from hoopcast.sources.polling.source import Source, require_same_game
from hoopcast_ingest.backoff import Backoff, Outage, scaled
from hoopcast_ingest.live.game_publisher import GamePublisher
from hoopcast_ingest.live.known_games import note_listing
from hoopcast_ingest.live.pacing import Pacer
from hoopcast_ingest.live.poll_context import PollContext
from hoopcast_ingest.live.stale_filter import reaches_the_end

State = Literal["scheduled", "live", "stale", "unsettled"]

_HOUR = 3600.0
_GIVE_UP_SECONDS = 24 * _HOUR

# These pauses are at the default interval. After the final, each is twice the one before.
_BEFORE_TIP_OFF_SECONDS = 300
_UNSETTLED_SECONDS = 60
_SUSPENDED_SECONDS = 30
_AFTER_FINAL_SECONDS = 30

log = structlog.get_logger(__name__)


@dataclass
class _Endpoint:
    """Holds a game's listing on one feed, its documents there, and how their polls have gone."""

    listed: Game
    source: Source[Report]
    backoff: Backoff
    outage: Outage
    retry_after: float = 0.0


class GamePoller:
    """Follows a game on one feed at a time, and changes feeds only when that one is down."""

    def __init__(self, followed: FollowedGame, listed: Game, context: PollContext) -> None:
        self.followed = followed
        self._context, self._stopwatch = context, Stopwatch(context.now)
        self._publisher = GamePublisher(followed, context)
        self._pacer = Pacer(context.interval, context.budget)
        self._endpoints: dict[str, _Endpoint] = {}
        self._wake = {name: asyncio.Event() for name in context.feeds}  # Each cuts a pause short.
        self._has_switched = False
        self._publishing = asyncio.Lock()
        self._changed_at, self._answered_at = context.now(), self._stopwatch()
        for listing in [*followed.listings.values(), listed]:
            self.relist(listing)
        is_live = "live" in (followed.status, self.listed.status)
        context.publisher.resume(followed.game_id, is_live=is_live, has_plays=followed.started)

    @property
    def listed(self) -> Game:
        return self._endpoints[self.followed.feed].listed

    @property
    def game(self) -> Game:
        return self._publisher.filter.believed or self.listed

    @property
    def state(self) -> State | None:
        """Give the state that the metrics count, or None if the game is final or postponed."""
        if self.followed.status in ("final", "postponed"):
            return None
        if self._quiet_for() > _HOUR:
            return "unsettled"
        if self.game.status == "scheduled":
            return "scheduled"
        return "stale" if self._stopwatch() - self._answered_at >= STALE_SECONDS else "live"

    @property
    def outage(self) -> Outage:
        """Give the outage, if any, of the feed in use."""
        return self._endpoints[self.followed.feed].outage

    @property
    def may_switch(self) -> bool:
        """Tell whether the game may move to the other feed, whose scoreboard is then needed to find it."""
        return self.followed.status != "final" and bool(self.followed.moving_to or self.outage.error)

    def relist(self, listed: Game) -> bool:
        """Take the game's latest listing, and tell whether it is news. News cuts a long pause short."""
        name, context = str(listed.header.provider), self._context
        is_news = note_listing(self.followed, listed)
        endpoint = self._endpoints.get(name)
        if endpoint is None or endpoint.listed.game_id != listed.game_id:
            source = context.feeds[name].game(listed.game_id)
            backoff = Backoff(name, "game", context.interval, game_id=self.followed.game_id)
            endpoint = _Endpoint(listed, source, backoff, Outage(context.interval, self._stopwatch))
        if listed.official_score != endpoint.listed.official_score:
            self._wake[name].set()  # The plays may lack this basket, and the sooner we see that the better.
        self._endpoints[name], endpoint.listed = endpoint, listed
        self._publisher.take_line(listed)
        if is_news:
            self._changed_at = context.now()
            for wake in self._wake.values():
                wake.set()
        return is_news

    async def follow(self) -> None:
        """Poll until the game is finished. Each feed has a task, so that one cannot delay the other."""
        polling = [asyncio.create_task(self._keep_polling(name)) for name in self._context.feeds]
        try:
            done, _ = await asyncio.wait(polling, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
            self.followed.finished = True
        finally:
            for task in polling:
                task.cancel()

    async def poll(self, name: str) -> float | None:
        """Ask a feed once, and return the seconds until the next time, or None if that was the last."""
        endpoint = self._endpoints[name]
        endpoint.retry_after = 0.0
        endpoint.outage.before_poll()
        try:
            await self._read(name, endpoint)
        except Exception as problem:  # Whatever is wrong with one game, the others go on.
            error = problem if isinstance(problem, PollError) else PollError("unreadable", str(problem))
            endpoint.retry_after = endpoint.backoff.failed(error)
            if error.outcome == "older":
                # Only by asking again soon can we learn whether a step back lasts.
                endpoint.outage.end()
                return endpoint.retry_after
            if error.outcome != "no_file_yet" or self._has_begun():
                endpoint.outage.failed(error)
            usual = self._pause()
            return None if usual is None else max(endpoint.retry_after, usual)
        endpoint.backoff.succeeded()
        endpoint.outage.end()
        self._answered_at = self._stopwatch()
        return self._pause(answered=endpoint.source)

    def is_wanted(self, feed: str) -> bool:
        """Tell whether to poll a feed: the one in use, or the other while the game is to move there."""
        followed = self.followed
        if feed == followed.feed:
            return True
        # Refusals that come and go must not send a game back and forth.
        is_down = self.outage.has_lasted if self._has_switched else self.outage.is_down
        return feed in self._endpoints and self.may_switch and (is_down or feed == followed.moving_to)

    async def _keep_polling(self, name: str) -> None:
        loop = asyncio.get_running_loop()
        while True:
            if not self.is_wanted(name):
                await asyncio.sleep(self._context.interval)
                continue
            wake, began = self._wake[name], loop.time()
            wake.clear()
            pause = await self.poll(name)
            if pause is None and not wake.is_set():
                return
            # Not even news cuts short the pause that a failure asks for.
            await asyncio.sleep(self._endpoints[name].retry_after)
            with suppress(TimeoutError):
                async with asyncio.timeout_at(began + (pause or 0)):
                    await wake.wait()

    async def _read(self, name: str, endpoint: _Endpoint) -> None:
        listed, followed = endpoint.listed, self.followed
        unpublished = self._publisher.filter.believed is None and not followed.started
        not_begun = listed.status in ("scheduled", "postponed") and listed.home_score is None
        if unpublished and not_begun and name == followed.feed:
            async with self._publishing:
                await self._publisher.publish(listed, self.listed)
        try:
            await self._read_reply(name, endpoint)
        except HoopcastError as error:
            is_older = isinstance(error, PollError) and error.outcome == "older"
            if listed.status != "postponed" or followed.status == "final" or is_older:
                raise
            # Only the scoreboard may say so: the NBA has no file for a game that never began.
            await self._accept(name, listed, self._context.now())

    async def _read_reply(self, name: str, endpoint: _Endpoint) -> None:
        context = self._context
        replies, game = await endpoint.source.fetch(), None
        fetched_at = context.now()
        try:
            report = await endpoint.source.translate(replies)
            require_same_game(report.game, endpoint.listed)
            game = await self._accept(name, report.game, fetched_at)
            context.injuries.offer(report.game, replies, fetched_at, on_news=self._wake[name].set)
        finally:
            if context.recording:
                await asyncio.to_thread(context.recording.keep, replies, to_replay=bool(game and game.plays))

    async def _accept(self, name: str, reported: Game, fetched_at: float) -> Game | None:
        """Publish what is believed of a reply. It is dropped if the game is no longer to come from there."""
        async with self._publishing:
            if not self.is_wanted(name):
                return None
            before = self._publisher.filter.believed
            game = self._publisher.consider(reported, self._endpoints[name].listed)
            if name != self.followed.feed:
                self._switch_to(name)
            self._publisher.take_line(reported)
            await self._publisher.publish(game, self.listed, fetched_at)
            if game != before:
                self._changed_at = self._context.now()
            return game

    def _switch_to(self, name: str) -> None:
        followed, title = self.followed, self._context.feeds[name].title
        reason = str(self.outage.error or "HOOPCAST_FEED was changed")
        log.warning(f"the game goes on from {title}", game_id=followed.game_id, reason=reason)
        followed.feed, followed.moving_to = name, None
        self._has_switched = True
        self._publisher.reset_score()

    def _has_begun(self) -> bool:
        listed = (endpoint.listed.status for endpoint in self._endpoints.values())
        return self.followed.started or any(status in ("live", "final") for status in listed)

    def _pause(self, answered: Source[Report] | None = None) -> float | None:
        """Return the seconds until the next poll, or None if there is to be none."""
        interval, status, quiet_for = self._context.interval, self.game.status, self._quiet_for()
        believed, listed = self._publisher.filter.believed, self.listed.status
        called_off = status == listed == "postponed" and not self.followed.started
        if called_off or quiet_for > _GIVE_UP_SECONDS:
            if self.state:
                log.warning("gave up on a game that has not changed for a day", game_id=self.followed.game_id)
            return None
        if believed and status == "final" and (reaches_the_end(believed) or quiet_for > _HOUR):
            return max(scaled(_AFTER_FINAL_SECONDS, interval), self._context.now() - self._changed_at)
        if quiet_for < 0 and status in ("scheduled", "postponed") and listed == "scheduled":
            return max(interval, min(-quiet_for, scaled(_BEFORE_TIP_OFF_SECONDS, interval)))
        if status == listed == "postponed":
            return scaled(_SUSPENDED_SECONDS, interval)
        if quiet_for >= _HOUR:
            return scaled(_UNSETTLED_SECONDS, interval)
        if not answered:
            return interval
        # While the scoreboard and the game's own reply disagree, one of them is about to change.
        in_doubt = self._publisher.score.in_doubt or status != listed
        return self._pacer.pause(
            self.game,
            self._context.now(),
            quiet_for=quiet_for,
            fresh_for=answered.fresh_for,
            in_doubt=in_doubt,
        )

    def _quiet_for(self) -> float:
        """Return the seconds since the game last changed or was due to start, negative before that."""
        starts_at = self.listed.header.starts_at
        return self._context.now() - max(self._changed_at, starts_at.timestamp() if starts_at else 0)
