"""A run holds its games, and its latest records for the event stream."""

from collections import OrderedDict
from datetime import UTC, datetime, timedelta
from heapq import nlargest
from typing import Annotated

from msgspec import Meta, Struct

from hoopcast.game.game import LIVE_RUN, Origin
from hoopcast.messages.outside import ReceivedForecast
from hoopcast.messages.public import Highlight, Update
from hoopcast_gateway.delay import NOW
from hoopcast_gateway.tonight.accuracy import Scores
from hoopcast_gateway.tonight.event_log import EventLog
from hoopcast_gateway.tonight.game_timeline import GameRecord, GameTimeline, time_of
from hoopcast_gateway.tonight.outside_forecasts import Outside

MAX_TONIGHT = 48
_OVER = ("final", "postponed")


class RunSummary(Struct):
    """A run is the live games, or one replay or demo."""

    run: str
    origin: Origin
    games: int
    active_at: datetime
    started_at: Annotated[datetime, Meta(description="Of the first record that the gateway holds")]
    title: Annotated[str, Meta(description="A name to show, such as `Replay of CLE at GSW, 19 Jun 2016`")]


class Run:
    def __init__(self, name: str, origin: Origin, started_at: datetime) -> None:
        self.name = name
        self.origin = origin
        self.started_at = self.active_at = started_at
        self.games: OrderedDict[str, GameTimeline] = OrderedDict()  # the longest unheard of first
        self.events: EventLog[GameRecord | Outside] = EventLog()
        self._earliest: Update | None = None  # of the game with the earliest date

    def take(self, record: GameRecord) -> bool:
        """Keep the record, and tell whether it told anything new."""
        game = self.games.get(record.game_id) or self.games.setdefault(
            record.game_id, GameTimeline(self.name)
        )
        if (time := game.take(record)) is None:
            return False
        if isinstance(record, Update):
            earliest = self._earliest
            # Until its first update, a run may be dated by an evaluation that came long after its game.
            self.active_at = max(self.active_at, record.published_at) if earliest else record.published_at
            self.started_at = min(self.started_at, record.published_at)
            if not earliest or (record.date and earliest.date and record.date < earliest.date):
                self._earliest = record
        self.games.move_to_end(record.game_id)
        self.events.append(record, time)
        return True

    def announce(self, forecast: ReceivedForecast) -> None:
        """Tell the clients of an outside forecast, if its game is to come or under way."""
        game = self.games.get(forecast.game_id)
        if game and (ours := game.latest()) and ours.status not in _OVER:
            event = Outside(
                ours.game_id,
                self.name,
                forecast.source,
                forecast.p_home,
                ours.seq,
                ours.elapsed,
                forecast.arrived_at,
            )
            self.events.append(event, max(forecast.arrived_at.timestamp(), time_of(ours)))

    def latest_updates(self, moment: float = NOW) -> list[Update]:
        return [update for game in self.games.values() if (update := game.latest(moment))]

    def tonight(self, moment: float = NOW) -> list[Update]:
        """List the games to come and under way, then those just ended, as of the run's last activity."""
        updates = self.latest_updates(moment)
        active_at = max((update.published_at for update in updates), default=self.active_at)
        recent = (
            update
            for update in updates
            if active_at - update.published_at < timedelta(hours=12 if update.status in _OVER else 36)
        )
        return nlargest(MAX_TONIGHT, recent, key=lambda u: (u.status not in _OVER, u.published_at))

    def highlights(self, games: list[Update], moment: float = NOW) -> list[Highlight]:
        """List the highlights that stand in these games, the earliest first."""
        found = (each for game in games for each in self.games[game.game_id].highlights(moment))
        return sorted(found, key=lambda each: each.published_at)

    def scores(self, moment: float = NOW) -> Scores:
        return Scores.from_evaluations(
            [each for game in reversed(self.games.values()) if (each := game.evaluation(moment))]
        )

    def summary(self) -> RunSummary:
        return RunSummary(
            self.name, self.origin, len(self.games), self.active_at, self.started_at, self._title()
        )

    @property
    def size(self) -> int:
        return sum(game.size for game in self.games.values())

    def _title(self) -> str:
        if self.name == LIVE_RUN:
            return "Live games"
        first, started = self._earliest, self.started_at.astimezone(UTC)
        what = f"{len(self.games):,} games"
        if first and len(self.games) == 1:
            what = f"{first.away_team} at {first.home_team}"
        if self.origin == "replay" and first and first.date:
            what += f"{',' if len(self.games) == 1 else ' from'} {first.date.day} {first.date:%b %Y}"
        kind = {"live": f"{self.name}:", "replay": "Replay of", "simulated": "Simulation of"}[self.origin]
        return f"{kind} {what} (started {started.day} {started:%b, %H:%M} UTC)"
