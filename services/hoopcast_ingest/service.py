"""The ingest service sends a planned replay, simulated nights, or the games of the live feed.

Each is imported only if it is run, since a planned replay needs none of the ratings' large libraries.
"""

import asyncio
import threading
from collections.abc import Iterator
from dataclasses import replace

from hoopcast.settings import Settings
from hoopcast.streaming.producer import Producer
from hoopcast.telemetry.health import HEALTH
from hoopcast_ingest.replay.plan import Plan, require_own_topics
from hoopcast_ingest.replay.sending import send

_BETWEEN_NIGHTS_SECONDS = 15


async def run(settings: Settings) -> None:
    if not (settings.replay or settings.demo):
        from hoopcast_ingest.live.startup import follow_games

        return await follow_games(settings)
    stop = threading.Event()
    plan = Plan.open(settings.replay) if settings.replay else None
    try:
        await asyncio.to_thread(_send_all, settings, plan, stop)
        # Whoever runs the service would take an exit for a crash.
        await asyncio.Future()
    finally:
        stop.set()


def _send_all(settings: Settings, planned: Plan | None, stop: threading.Event) -> None:
    require_own_topics(settings)
    # At full speed each game is sent once, so compressing would cost more than it saves.
    with Producer(settings, compressed=not planned or planned.pace is not None) as producer:
        HEALTH.ready()
        for plan in [planned] if planned else _nights(settings, stop):
            send(plan, producer, stop)


def _nights(settings: Settings, stop: threading.Event) -> Iterator[Plan]:
    """Yield the night that a restart cut short, if there is one, and then new ones."""
    from hoopcast_ingest.replay.planning import plan_demo

    folder = settings.home / "replays" / f"demo{settings.league.suffix}"
    while True:
        plan = Plan.open(folder) if Plan.is_in(folder) else plan_demo(replace(settings, replay=folder))
        yield plan
        if stop.wait(_BETWEEN_NIGHTS_SECONDS):
            return
        plan.discard()
