"""The gateway: the public topics, served to browsers."""

import asyncio

from hoopcast.settings import Settings
from hoopcast.telemetry.health import HEALTH


async def run(settings: Settings) -> None:
    HEALTH.waiting_for.discard("its input")
    await asyncio.Event().wait()
