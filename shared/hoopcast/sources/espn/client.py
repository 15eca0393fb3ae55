"""Fetches scoreboards and summaries from ESPN's site API."""

import datetime as dt
from dataclasses import dataclass
from functools import partial
from typing import Literal
from urllib.parse import quote

import aiohttp
import msgspec

from hoopcast.game.seasons import Calendar
from hoopcast.settings import Settings
from hoopcast.sources.espn import site_api
from hoopcast.sources.espn.summary_plays import SummaryPlays
from hoopcast.sources.polling.http import Document
from hoopcast.sources.polling.responses import Report
from hoopcast.sources.polling.scoreboard import Scoreboard
from hoopcast.sources.polling.source import Source


class _League(msgspec.Struct):
    calendar: list[str] = []


class _Leagues(msgspec.Struct):
    leagues: list[_League] = []


def _days_with_games(reply: bytes, calendar: Calendar) -> list[dt.date]:
    leagues = msgspec.json.decode(reply, type=_Leagues).leagues
    return [
        calendar.game_date(dt.datetime.fromisoformat(day)) for league in leagues for day in league.calendar
    ]


@dataclass(frozen=True)
class Espn:
    session: aiohttp.ClientSession
    settings: Settings
    name: Literal["espn"] = "espn"
    title: str = "ESPN"

    def scoreboard(self, day: dt.date) -> Source[Scoreboard]:
        return Source(self._scoreboard(day), partial(site_api.scoreboard, league=self.settings.league))

    def calendar(self, day: dt.date) -> Source[list[dt.date]]:
        """Give the days with games in the season of `day`, which its scoreboard lists."""
        return Source(
            self._scoreboard(day), partial(_days_with_games, calendar=self.settings.league.calendar)
        )

    def game(self, game_id: str) -> Source[Report]:
        event = quote(game_id, safe="")
        return Source(
            {f"summary_{event}.json": self._document(f"summary?event={event}")},
            partial(site_api.summary, league=self.settings.league, polled=SummaryPlays()),
        )

    def _scoreboard(self, day: dt.date) -> dict[str, Document]:
        return {f"scoreboard_{day}.json": self._document(f"scoreboard?dates={day:%Y%m%d}")}

    def _document(self, path: str) -> Document:
        return Document(self.session, f"{self.settings.espn_url.rstrip('/')}/{path}", {})
