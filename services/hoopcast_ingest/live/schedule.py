"""A follower for each game on the scoreboard, each in its own task, so that a slow game delays no other."""

import asyncio
import datetime as dt
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import get_args

import msgspec
import structlog

from hoopcast.drafts import replacing
from hoopcast.errors import HoopcastError
from hoopcast.game.record import Game
from hoopcast.telemetry import metrics
from hoopcast_ingest.live.documents import PollError
from hoopcast_ingest.live.follower import Desk, Follower, State
from hoopcast_ingest.live.outcomes import Outcomes
from hoopcast_ingest.live.scoreboards import EspnScoreboard, NbaScoreboard, today

# Between looks at the scoreboard, in intervals.
_WITH_GAMES_TO_COME = 10
_WITH_NONE = 150

log = structlog.get_logger(__name__)


class Schedule:
    """The file `unsettled` lists the open games, for a restart that comes after they left the scoreboard."""

    def __init__(
        self,
        scoreboard: EspnScoreboard | NbaScoreboard,
        desk: Desk,
        tasks: asyncio.TaskGroup,
        unsettled: Path,
    ) -> None:
        self._scoreboard, self._desk, self._tasks, self._unsettled = scoreboard, desk, tasks, unsettled
        self._outcomes = Outcomes(desk.feed.name, "scoreboard", desk.interval)
        self._following: dict[str, tuple[Follower, asyncio.Task[None]]] = {}
        self._announced: tuple[dt.date, int] | None = None
        self._unreadable: list[str] = []
        self._saved = b"[]"
        with suppress(OSError, msgspec.DecodeError):  # without the file there is still the scoreboard
            self._saved = unsettled.read_bytes()
            for game in msgspec.json.decode(self._saved, type=list[Game]):
                self._take(game)

    async def keep_looking(self) -> None:
        while True:
            try:
                scoreboard = await self._scoreboard.read()
            except PollError as error:
                await asyncio.sleep(self._outcomes.failed(error))
                continue
            self._outcomes.good()
            self._report_unreadable(scoreboard.unreadable)
            self._announce(scoreboard.games)
            for game in scoreboard.games:
                self._take(game)
            on_the_board = {game.game_id for game in scoreboard.games}
            for game_id, (_, task) in self._following.copy().items():
                if task.done() and game_id not in on_the_board:
                    del self._following[game_id]
            intervals = _WITH_GAMES_TO_COME if self._open() or self._unreadable else _WITH_NONE
            await asyncio.sleep(intervals * self._desk.interval)

    async def keep_account(self) -> None:
        while True:
            following = self._open()
            states = Counter(follower.state for follower in following)
            for state in get_args(State):
                metrics.GAMES.labels(state).set(states[state])
            self._save(msgspec.json.encode([follower.as_listed() for follower in following]))
            await asyncio.sleep(min(self._desk.interval, 1))

    def _take(self, listed: Game) -> None:
        if listed.game_id in self._following:
            follower, task = self._following[listed.game_id]
            if not (follower.relist(listed) and task.done()):
                return
        follower = Follower(listed, self._desk)
        self._following[listed.game_id] = follower, self._tasks.create_task(follower.follow())

    def _open(self) -> list[Follower]:
        return [follower for follower, task in self._following.values() if follower.state and not task.done()]

    def _report_unreadable(self, reasons: list[str]) -> None:
        for reason in reasons:
            metrics.FEED_POLLS.labels(self._desk.feed.name, "game", "unreadable").inc()
            if reason not in self._unreadable:
                log.warning(reason, outcome="unreadable")
        self._unreadable = reasons

    def _announce(self, listed: list[Game]) -> None:
        day = today(self._desk.now())
        games = sum(game.header.date == day or game.status in ("scheduled", "live") for game in listed)
        if (day, games) != self._announced:
            self._announced = day, games
            found = f"{games} game{'s' * (games > 1)}" if games else "no games"
            log.info(f"{found} today, {day}, on the scoreboard of {self._desk.feed.name}")

    def _save(self, unsettled: bytes) -> None:
        if unsettled == self._saved:
            return
        self._saved = unsettled
        try:
            self._unsettled.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self._unsettled) as draft:
                draft.write_bytes(unsettled)
        except (OSError, HoopcastError) as error:
            log.warning("a restart will find only the games then on the scoreboard", reason=str(error))
