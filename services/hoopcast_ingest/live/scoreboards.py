"""Reads each feed's list of games to follow, with ESPN's line for each."""

import asyncio
import datetime as dt
import math
from contextlib import suppress

from msgspec.structs import replace

from hoopcast.game.game import Game
from hoopcast.game.prior import Prior
from hoopcast.sources.feed_clients import Source
from hoopcast.sources.polling.http import PollError
from hoopcast.sources.polling.scoreboard import Scoreboard
from hoopcast_ingest.backoff import Backoff
from hoopcast_ingest.live.poll_context import PollContext

_MatchUp = tuple[dt.date | None, str, str]

_LINES_SECONDS = 300.0
_WAIT_FOR_LINES_SECONDS = 5.0


class EspnScoreboard:
    """Lists today's games, and once yesterday's, which may have run past midnight or ended unwatched."""

    def __init__(self, context: PollContext) -> None:
        self._context, self._espn, self._now = context, context.espn, context.now
        self._backoff = Backoff("espn", "scoreboard", context.interval, day="yesterday")
        self._today: tuple[dt.date, Source[Scoreboard]] | None = None
        self._yesterday_due = 0.0

    async def read(self) -> Scoreboard:
        day = self._context.today
        if self._today is None or self._today[0] != day:
            self._today, self._yesterday_due = (day, self._espn.scoreboard(day)), 0.0
        listed, earlier = await self._today[1].read(), Scoreboard([], [])
        if self._now() >= self._yesterday_due:
            try:
                earlier = await self._espn.scoreboard(day - dt.timedelta(days=1)).read()
                self._backoff.succeeded()
                self._yesterday_due = 0.0 if earlier.unreadable else math.inf
            except PollError as error:
                self._yesterday_due = self._now() + self._backoff.failed(error)
        games = {game.game_id: game for game in earlier.games + listed.games}
        return Scoreboard(list(games.values()), earlier.unreadable + listed.unreadable)


class NbaScoreboard:
    """Lists the NBA's games with ESPN's lines, since the NBA gives none."""

    def __init__(self, context: PollContext) -> None:
        self._source, self._espn, self._now = context.nba.scoreboard(), context.espn, context.now
        self._backoff = Backoff("espn", "line", context.interval)
        self._lines: dict[_MatchUp, Prior | None] = {}
        self._lines_due = 0.0

    async def read(self) -> Scoreboard:
        listed = await self._source.read()
        if self._now() >= self._lines_due:
            self._lines_due = self._now() + _LINES_SECONDS
            await self._refresh_lines(listed.games)
        games = [
            replace(game, header=replace(game.header, prior=self._lines.get(_match_up(game))))
            for game in listed.games
        ]
        return Scoreboard(games, listed.unreadable)

    async def _refresh_lines(self, listed: list[Game]) -> None:
        self._lines = {key: self._lines[key] for key in map(_match_up, listed) if key in self._lines}
        wanted = {_match_up(g) for g in listed if g.status == "scheduled" or _match_up(g) not in self._lines}
        try:
            async with asyncio.timeout(_WAIT_FOR_LINES_SECONDS):
                for day in {day for day, *_ in wanted if day}:
                    offered = (await self._espn.scoreboard(day).read()).games
                    await asyncio.gather(*(self._take_line(g) for g in offered if _match_up(g) in wanted))
                    self._backoff.succeeded()
        except TimeoutError:
            self._backoff.failed(PollError("timeout", "the feed gave no line in time"))
        except PollError as error:
            self._lines_due += self._backoff.failed(error)

    async def _take_line(self, offered: Game) -> None:
        line = offered.header.prior
        if line is None and offered.status in ("live", "final"):
            # The scoreboard drops a line at tip-off, and the game's summary keeps it.
            with suppress(PollError):
                line = (await self._espn.game(offered.game_id).read()).game.header.prior
        self._lines[_match_up(offered)] = line or self._lines.get(_match_up(offered))


def _match_up(game: Game) -> _MatchUp:
    return game.header.date, game.header.home_team, game.header.away_team
