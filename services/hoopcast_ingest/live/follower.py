"""One game, from the day's scoreboard until long after its final."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import structlog
from msgspec.structs import replace

from hoopcast.game.record import Game, Header
from hoopcast.publishing import Line, Publisher
from hoopcast.publishing.records import STALE_SECONDS
from hoopcast_ingest.live.documents import PollError
from hoopcast_ingest.live.feeds import Feed
from hoopcast_ingest.live.holdback import Holdback
from hoopcast_ingest.live.outcomes import Outcomes
from hoopcast_ingest.live.recording import Recording
from hoopcast_ingest.live.results import Results

State = Literal["scheduled", "live", "stale", "unsettled"]

_HOUR = 3600.0
_GIVE_UP_SECONDS = 24 * _HOUR

# Pauses, in intervals. After the final each is twice the one before.
_LONG_BEFORE_TIP_OFF = 150
_NOTHING_HAPPENING = 30
_FIRST_LOOK_AFTER_FINAL = 15

log = structlog.get_logger(__name__)


@dataclass(frozen=True)
class Desk:
    """What all the games share."""

    feed: Feed
    publisher: Publisher
    results: Results
    recording: Recording | None
    interval: float
    now: Callable[[], float]


class Follower:
    def __init__(self, listed: Game, desk: Desk) -> None:
        self.listed = listed
        self.line = line_of(listed)
        self._desk = desk
        self._source = desk.feed.game(listed.game_id)
        self._holdback = Holdback()
        self._outcomes = Outcomes(desk.feed.name, "game", desk.interval, game_id=listed.game_id)
        self._changed_at = self._answered_at = desk.now()
        self._back_off = 0.0
        self._news = asyncio.Event()
        if listed.status == "live":
            desk.publisher.expect(listed.game_id)

    @property
    def game(self) -> Game:
        return self._holdback.believed or self.listed

    @property
    def state(self) -> State | None:
        """None once the game is final or postponed."""
        if self._holdback.believed and self.game.status in ("final", "postponed"):
            return None
        if self._quiet_for() > _HOUR:
            return "unsettled"
        if self.game.status == "scheduled":
            return "scheduled"
        return "stale" if self._desk.now() - self._answered_at >= STALE_SECONDS else "live"

    def as_listed(self) -> Game:
        """Enough for a new follower to take over. The scores stay out, so that it seldom changes."""
        return replace(self.listed, home_score=None, away_score=None)

    def relist(self, listed: Game) -> bool:
        """Take the scoreboard's latest word, and tell whether it is news. News cuts a long pause short."""
        before, self.listed = self.listed, listed
        if self.game.status == "scheduled" or self.line is None:
            self.line = line_of(listed) or self.line
        if _headline(listed) == _headline(before):
            return False
        self._changed_at = self._desk.now()
        self._news.set()
        return True

    async def follow(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            self._news.clear()
            began = loop.time()
            pause = await self.poll()
            if pause is None and not self._news.is_set():
                return
            # Not even news cuts short the pause that a failure asks for.
            await asyncio.sleep(self._back_off)
            with suppress(TimeoutError):
                async with asyncio.timeout_at(began + (pause or 0)):
                    await self._news.wait()

    async def poll(self) -> float | None:
        """Ask the feed once. Returns the seconds until the next time, or None if that was the last."""
        self._back_off = 0.0
        try:
            if self.listed.status == "postponed" and self.game.status != "final":
                # Only the scoreboard may say so: the NBA has no file for a game that never began.
                await self._publish(self._holdback.consider(self.listed, self._desk.now()))
            else:
                await self._read()
        except PollError as error:
            self._back_off = self._outcomes.failed(error)
            # Only by asking again soon can we learn whether a step back lasts.
            usual = 0.0 if error.outcome == "older" else self._pause()
            return None if usual is None else max(self._back_off, usual)
        self._outcomes.good()
        self._answered_at = self._desk.now()
        return self._pause()

    async def _read(self) -> None:
        desk, before = self._desk, self._holdback.believed
        if before is None and self.listed.status == "scheduled":
            await self._publish(self.listed)
        replies, accepted = await self._source.fetch(), False
        fetched_at = desk.now()
        try:
            report = await self._source.translate(replies)
            require_same_game(report.game, self.listed)
            game = self._holdback.consider(report.game, fetched_at)
            if self.line is None or game.status == "scheduled":
                self.line = line_of(report.game) or self.line
            await self._publish(game, fetched_at)
            accepted = bool(game.plays)
        finally:
            if desk.recording:
                await asyncio.to_thread(desk.recording.keep, replies, to_replay=accepted)
        if game != before:
            self._changed_at = desk.now()
        if game.status == "final":
            desk.results.add(report, self._header, self.line)

    @property
    def _header(self) -> Header:
        """The scoreboard's, which knows more of the occasion than a game's own reply."""
        return replace(self.listed.header, prior=None)

    async def _publish(self, game: Game, fetched_at: float | None = None) -> None:
        final = game.status == "final"
        try:
            await asyncio.to_thread(
                self._desk.publisher.publish,
                game.game_id,
                self._header,
                game.status,
                game.plays,
                home_score=game.home_score if final else None,
                away_score=game.away_score if final else None,
                players=game.players,
                line=self.line,
                fetched_at=fetched_at,
            )
        except Exception as error:  # whatever is wrong with one game, the others go on
            raise PollError("unreadable", str(error)) from None

    def _pause(self) -> float | None:
        interval, status, quiet_for = self._desk.interval, self.game.status, self._quiet_for()
        believed = self._holdback.believed
        if status == "postponed" or quiet_for > _GIVE_UP_SECONDS:
            if self.state:
                log.warning("gave up on a game that has not changed for a day", game_id=self.listed.game_id)
            return None
        if believed and status == "final":
            return max(_FIRST_LOOK_AFTER_FINAL * interval, self._desk.now() - self._changed_at)
        if quiet_for < 0 and status == self.listed.status == "scheduled":
            return max(interval, min(-quiet_for, _LONG_BEFORE_TIP_OFF * interval))
        return interval if quiet_for < _HOUR else _NOTHING_HAPPENING * interval

    def _quiet_for(self) -> float:
        """Since the game last changed or was due to start. Negative while the start is still to come."""
        starts_at = self.listed.header.starts_at
        return self._desk.now() - max(self._changed_at, starts_at.timestamp() if starts_at else 0)


def line_of(game: Game) -> Line | None:
    prior = game.header.prior
    return Line(prior.line_margin, prior.line_total) if prior else None


def _headline(listed: Game) -> tuple[object, ...]:
    result = (listed.home_score, listed.away_score) if listed.status == "final" else None
    return listed.status, listed.header.starts_at, result


def require_same_game(told: Game, listed: Game) -> None:
    ours, theirs = (f"{g.game_id}, {g.header.away_team} at {g.header.home_team}" for g in (listed, told))
    if ours != theirs:
        raise PollError("wrong_game", f"set aside: the schedule has {ours}, and the reply is of {theirs}")
