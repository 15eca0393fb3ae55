"""Builds the reports of the games in memory, in a thread, as the event loop cannot spare the time."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from weakref import WeakKeyDictionary

from msgspec.structs import asdict, replace

from hoopcast.errors import HoopcastError
from hoopcast.game.game import LIVE_RUN
from hoopcast.game.league import League
from hoopcast.messages.curve import GameStory
from hoopcast.messages.outside import ReceivedForecast, SourceCurve, source_curves
from hoopcast.messages.past import GameReport, summary_from_update
from hoopcast.messages.public import Update
from hoopcast_gateway.past.history_reader import GameRequest, HistoryReader
from hoopcast_gateway.past.lazy_queries import game_queries
from hoopcast_gateway.tonight.game_timeline import GameTimeline

_REPORTS_KEPT = 4  # of one game, for clients with different delays
_HISTORY_TIMEOUT_SECONDS = 0.25
_HISTORY_KEPT_SECONDS = 60


class GameReports:
    def __init__(self, history: HistoryReader, league: League) -> None:
        self._history, self._league = history, league
        self._thread = ThreadPoolExecutor(1)
        self._built: WeakKeyDictionary[GameTimeline, dict[tuple[float, int], asyncio.Future[GameReport]]]
        self._built = WeakKeyDictionary()
        self._stored = lru_cache(maxsize=64)(self._start_fetching)

    async def report(self, game: GameTimeline, moment: float) -> GameReport:
        latest, evaluation = game.latest(moment), game.evaluation(moment)
        report = replace(
            await self._build_once(game, latest, moment) if latest else GameReport(run=game.run),
            latest=latest,
            evaluation=evaluation,
            corrections=game.corrections(moment),
            highlights=game.highlights(moment),
        )
        if game.run == LIVE_RUN and latest and evaluation and latest.status == "final":
            return await self._with_stored_facts(report, latest)
        return report

    async def sources(
        self, game: GameTimeline, forecasts: list[ReceivedForecast], moment: float
    ) -> list[SourceCurve]:
        """Give the curves of the game's feed and outside forecasts, which may be a hundred thousand."""
        provider = latest.provider if (latest := game.latest(moment)) else None
        due = (each for each in forecasts if each.arrived_at.timestamp() <= moment)
        job = self._thread.submit(source_curves, game.published(moment), due, provider)
        return await asyncio.wrap_future(job)

    async def _build_once(self, game: GameTimeline, latest: Update, moment: float) -> GameReport:
        """Build a report once for each update, since every page that shows the game asks at the same time."""
        built, key = self._built.setdefault(game, {}), game.version(moment)
        if key not in built:
            if len(built) == _REPORTS_KEPT:
                del built[next(iter(built))]
            built[key] = asyncio.wrap_future(self._thread.submit(self._build, latest, game.story(moment)))
        return await asyncio.shield(built[key])

    def _build(self, latest: Update, story: GameStory) -> GameReport:
        # This brings in polars, whose 60 MB are not needed until someone opens a game.
        from hoopcast.analysis.credit_from_curve import game_credit

        return GameReport(
            game=summary_from_update(latest, self._league),
            status=latest.status,
            run=latest.run,
            origin=latest.origin,
            source="published",
            model=latest.model,
            pregame=latest.pregame,
            biggest_plays=story.biggest_plays,
            excitement=story.excitement,
            comeback=story.comeback,
            **asdict(game_credit(story.curve, self._league)),
        )

    async def _with_stored_facts(self, report: GameReport, latest: Update) -> GameReport:
        """Add what only the history knows of a settled game, such as who assisted, if it answers quickly."""
        fetching = self._stored(latest.game_id, latest.seq, time.monotonic() // _HISTORY_KEPT_SECONDS)
        if not fetching.done():
            await asyncio.wait([fetching], timeout=_HISTORY_TIMEOUT_SECONDS)
        stored = fetching.result() if fetching.done() else None
        if not (stored and stored.latest and stored.latest.seq == latest.seq):
            return report
        return replace(
            report, game=stored.game, players=stored.players, player_of_the_game=stored.player_of_the_game
        )

    def _start_fetching(self, game_id: str, *_cache_key: float) -> asyncio.Task[GameReport | None]:
        async def fetch() -> GameReport | None:
            with suppress(HoopcastError):
                if await self._history.has_game(game_id):
                    return await self._history.games.call(game_queries.report, GameRequest(game_id))
            return None

        return asyncio.create_task(fetch())
