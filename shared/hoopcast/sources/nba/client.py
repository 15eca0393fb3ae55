"""Fetches from a league's own feed: cdn.nba.com, or cdn.wnba.com in the same layout."""

from dataclasses import dataclass
from functools import partial
from typing import Literal
from urllib.parse import quote, urljoin

import aiohttp

from hoopcast.settings import Settings
from hoopcast.sources.nba import live_data
from hoopcast.sources.polling.http import Document
from hoopcast.sources.polling.responses import Report
from hoopcast.sources.polling.scoreboard import Scoreboard
from hoopcast.sources.polling.source import Source


@dataclass(frozen=True)
class Nba:
    session: aiohttp.ClientSession
    settings: Settings
    name: Literal["nba"] = "nba"

    @property
    def title(self) -> str:
        return f"{self.settings.league.title}.com"

    def scoreboard(self) -> Source[Scoreboard]:
        """Give today's scoreboard, which is yesterday's until late morning. No other day has one."""
        league = self.settings.league
        name = f"todaysScoreboard_{league.nba_id}.json"
        return Source(
            {name: self._document(f"scoreboard/{name}")}, partial(live_data.scoreboard, league=league)
        )

    def game(self, game_id: str) -> Source[Report]:
        names = {kind: f"{kind}_{quote(game_id, safe='')}.json" for kind in ("boxscore", "playbyplay")}
        documents = {name: self._document(f"{kind}/{name}") for kind, name in names.items()}
        league = self.settings.league
        return Source(documents, lambda boxscore, playbyplay: live_data.game(playbyplay, boxscore, league))

    def schedule(self) -> Document:
        """Give the current season's schedule, which is in a folder beside the live data's."""
        return self._document("../staticData/scheduleLeagueV2.json")

    def _document(self, path: str) -> Document:
        url = urljoin(f"{self.settings.nba_url.rstrip('/')}/", path)
        return Document(self.session, url, {"Referer": f"https://www.{self.title.lower()}/"})
