"""Starts the tasks of live ingest."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import get_args

import structlog

from hoopcast.game.prior import PriorSource
from hoopcast.messages.followed_games import FOLLOWED_GAMES_KEY
from hoopcast.publishing.publisher import IngestPublisher
from hoopcast.settings import Settings
from hoopcast.sources.polling.http import open_session
from hoopcast.streaming.topics import FOLLOWED_GAMES
from hoopcast.telemetry import metrics
from hoopcast.telemetry.health import HEALTH
from hoopcast_ingest.catch_up.daily import keep_results, keep_season_schedule
from hoopcast_ingest.live.known_games import KnownGames
from hoopcast_ingest.live.poll_context import PollContext
from hoopcast_ingest.live.scoreboard_poller import ScoreboardPoller
from hoopcast_ingest.live.status_reporter import StatusReporter

log = structlog.get_logger(__name__)


async def follow_games(settings: Settings, now: Callable[[], float] = time.time) -> None:
    """Publish the games of each day, and keep the ratings current, until cancelled."""
    metrics.start_from_zero(metrics.PRIORS, get_args(PriorSource))
    with await asyncio.to_thread(IngestPublisher, settings, now) as publisher:
        known = KnownGames(settings, partial(publisher.set_latest, FOLLOWED_GAMES, FOLLOWED_GAMES_KEY))
        await known.load()
        async with open_session(settings) as session:
            context = PollContext(settings, session, publisher, now)
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(context.injuries.run())
                poller = ScoreboardPoller(context, tasks, known)
                for name in (context.preferred, context.standby):
                    tasks.create_task(poller.keep_polling(name))
                tasks.create_task(poller.save_and_count_games())
                tasks.create_task(StatusReporter(poller, context).run())
                if settings.postgres_dsn:
                    tasks.create_task(keep_results(context.espn, publisher.refresh_priors, now))
                    tasks.create_task(keep_season_schedule(context.espn, publisher.refresh_priors, now))
                else:
                    log.warning("with no HOOPCAST_POSTGRES_DSN, the ratings stay as shipped")
                HEALTH.ready()
